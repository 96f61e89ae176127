package transport

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/lib/shlex"
)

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
	return launcher{world, func(command string, _ bool) []string { return shellCommand(shell, command) }}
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
	return launcher{world, func(command string, _ bool) []string {
		return append([]string{program, "--", root}, shellCommand(shell, command)...)
	}}, nil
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
			// The default keys for detaching occur in ordinary data.
			argv = append(argv, "-t", "--detach-keys", "ctrl-@,ctrl-^,ctrl-],ctrl-_,ctrl-^,ctrl-@,ctrl-_,ctrl-]")
		}
		if c.User != "" {
			argv = append(argv, "-u", c.User)
		}
		return slices.Concat(argv, []string{c.Name}, shellCommand(c.Shell, command))
	}}
	return conn.enter(ctx, c.Engine, c.Name, c.Timeout)
}

// An Instance is a pod of Kubernetes, or an instance of LXD or Incus.
type Instance struct {
	Name     string
	Launcher string // the quoted command that enters it, up to its --
	Inside   string // if set, the quoted command there that takes the shell's line as one word
	Shell    string
	Timeout  time.Duration
}

// Connect checks that the instance can be entered.
func (i Instance) Connect(ctx context.Context, world World) (Conn, error) {
	words, err := shlex.Split(i.Launcher)
	if err != nil {
		return nil, err
	}
	inside, err := shlex.Split(i.Inside)
	if err != nil {
		return nil, err
	}
	conn := launcher{world, func(command string, terminal bool) []string {
		argv, line := slices.Clone(words), shellCommand(i.Shell, command)
		if terminal {
			argv = append(argv, "-t")
		}
		if len(inside) > 0 {
			line = []string{shlex.Join(line)}
		}
		return slices.Concat(argv, []string{"--"}, inside, line)
	}}
	return conn.enter(ctx, words[0], i.Name, i.Timeout)
}

// enter returns the launcher once it has run a command.
func (l launcher) enter(ctx context.Context, program, name string, timeout time.Duration) (Conn, error) {
	if _, err := l.world.LookPath(program); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout+startAllowance)
	defer cancel()
	result, err := Run(ctx, l, Command{Line: ":"})
	if err == nil && result.Status != 0 {
		err = errors.New(strings.TrimSpace(result.Stderr))
	}
	if err != nil {
		return nil, unreachable("Failed to enter container %s: %w", name, err)
	}
	return l, nil
}
