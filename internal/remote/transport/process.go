package transport

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"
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
		process := &Process{Stdin: terminalEnd{master}, Stdout: terminalEnd{master}, Stderr: strings.NewReader("")}
		return supervise(command, process, master), nil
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
	command.Stdin = theirs[0]
	command.Stdout = theirs[1]
	command.Stderr = theirs[2]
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
