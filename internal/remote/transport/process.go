package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"fixpoint/internal/lib/shlex"
)

// LookPath finds a program on the world's PATH.
func (w World) LookPath(name string) (string, error) {
	if strings.Contains(name, "/") {
		return exec.LookPath(name)
	}
	for _, dir := range filepath.SplitList(w.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s was not found on the controller's PATH", name)
}

// Spawn starts a program on the controller.
func (w World) Spawn(argv []string, terminal bool) (*Process, error) {
	path, err := w.LookPath(argv[0])
	if err != nil {
		return nil, err
	}
	command := &exec.Cmd{Path: path, Args: argv, Dir: w.WorkDir, Env: append([]string{}, w.Environ...)}
	if terminal {
		master, err := pty.Start(command)
		if err != nil {
			return nil, err
		}
		return supervise(command, &Process{Stdin: terminalEnd{master}, Stdout: terminalEnd{master}, Stderr: strings.NewReader("")}, master), nil
	}
	// Unlike exec's own pipes, these stay readable after the program has been waited for.
	var ours, theirs [3]*os.File
	defer func() { closeAll(theirs[:]) }()
	for i := range ours {
		ours[i], theirs[i], err = os.Pipe()
		if err != nil {
			closeAll(ours[:])
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	command.Stdin, command.Stdout, command.Stderr = theirs[0], theirs[1], theirs[2]
	if err := command.Start(); err != nil {
		closeAll(ours[:])
		return nil, err
	}
	return supervise(command, &Process{Stdin: ours[0], Stdout: ours[1], Stderr: ours[2]}, ours[:]...), nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func supervise(command *exec.Cmd, process *Process, files ...*os.File) *Process {
	process.Wait = sync.OnceValues(func() (int, error) {
		if err := command.Wait(); command.ProcessState == nil {
			return 0, err
		}
		if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal()), nil
		}
		return command.ProcessState.ExitCode(), nil
	})
	process.Close = sync.OnceFunc(func() {
		closeAll(files)
		_ = command.Process.Signal(syscall.SIGHUP) // it may have ended, or belong to root
		go func() { _, _ = process.Wait() }()
	})
	return process
}

// A terminalEnd is our side of a terminal.
type terminalEnd struct{ io.ReadWriter }

// Close does nothing, since a terminal cannot be half closed.
func (terminalEnd) Close() error { return nil }

// Read ends where Linux reports EIO: when the other side has closed.
func (t terminalEnd) Read(p []byte) (int, error) {
	n, err := t.ReadWriter.Read(p)
	if errors.Is(err, syscall.EIO) {
		err = io.EOF
	}
	return n, err
}

// A launcher reaches a host by starting a program on the controller for each command.
type launcher struct {
	world World
	argv  func(command string, terminal bool) []string
}

func (l launcher) Start(_ context.Context, command string, terminal bool) (*Process, error) {
	return l.world.Spawn(l.argv(command, terminal), terminal)
}

func (launcher) Alive(context.Context) bool { return true }
func (launcher) Files() int                 { return SpawnedFiles }
func (launcher) Close() error               { return nil }

// Local is the controller itself.
func Local(world World, shell string) Conn {
	return launcher{world, func(command string, _ bool) []string { return []string{shell, "-c", command} }}
}

// Chroot is the folder root on the controller.
func Chroot(world World, root, shell string) (Conn, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("chroot connection requires running as root")
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", root)
	}
	program, err := world.LookPath("chroot")
	if err != nil {
		return nil, err
	}
	return launcher{world, func(command string, _ bool) []string { return []string{program, "--", root, shell, "-c", command} }}, nil
}

// A Container is a running container of docker or podman.
type Container struct {
	Engine    string // the program
	Name      string
	User      string
	ExtraArgs string // for the engine, before exec
	Shell     string
	Timeout   time.Duration
}

// Connect checks that the container can be entered.
func (c Container) Connect(ctx context.Context, world World) (Conn, error) {
	extra, err := shlex.Split(c.ExtraArgs)
	if err != nil {
		return nil, fmt.Errorf("extra arguments of %s: %w", c.Engine, err)
	}
	if strings.HasPrefix(c.Name, "-") {
		return nil, fmt.Errorf("%q is not the name of a container", c.Name)
	}
	conn := launcher{world, func(command string, terminal bool) []string {
		argv := append(append([]string{c.Engine}, extra...), "exec", "-i")
		if terminal {
			argv = append(argv, "-t", "--detach-keys", "ctrl-@,ctrl-^,ctrl-],ctrl-_,ctrl-^,ctrl-@,ctrl-_,ctrl-]") // the default pair occurs in data
		}
		if c.User != "" {
			argv = append(argv, "-u", c.User)
		}
		return append(argv, c.Name, c.Shell, "-c", command)
	}}
	if _, err := world.LookPath(c.Engine); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout+startAllowance)
	defer cancel()
	result, err := Run(ctx, conn, Command{Line: ":"})
	if err == nil && result.Status != 0 {
		err = errors.New(strings.TrimSpace(result.Stderr))
	}
	if err != nil {
		return nil, unreachable("Failed to enter container %s: %w", c.Name, err)
	}
	return conn, nil
}
