package transport

import (
	"context"
	"errors"
	"fmt"
	"os"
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
			// The default keys for detaching occur in ordinary data.
			argv = append(argv, "-t", "--detach-keys", "ctrl-@,ctrl-^,ctrl-],ctrl-_,ctrl-^,ctrl-@,ctrl-_,ctrl-]")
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
