package transport

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// sshFailed is the status with which ssh reports its own failure.
	sshFailed = 255
	// A first login may wait for the user to type an answer or touch a key.
	userAllowance = 2 * time.Minute
	// A socket's path may have about 100 bytes, and ssh adds to it.
	maxScratchParent = 55
)

// askpassScript answers ssh's prompts. Asked for the password a second time it ends ssh, which would
// otherwise go on to try it by another method, or try an empty one.
const askpassScript = `#!/bin/sh
case $1 in
*yes/no*) echo no; exit ;;
*passphrase*) ;;
*) mkdir "$0.$PPID" 2>/dev/null || { echo "Permission denied (password)." >&2; kill $PPID; exit 1; } ;;
esac
printf '%s\n' "$FIXPOINT_SSH_PASSWORD"
`

// systemSSH runs the system's ssh for each command. Unless the user has turned ControlMaster off, the
// commands share one login, which ends a minute after the last.
type systemSSH struct {
	gate    gate
	world   World
	argv    []string
	host    string
	scratch string // holds the master's socket, and the program that answers ssh's prompts
}

// connectSystem logs in through the system's ssh.
func (d *Dialer) connectSystem(ctx context.Context, target SSHTarget, reason *BeyondError) (conn Conn, err error) {
	err = d.Passwords.try(ctx, target.Host, target.credential(), func(password string) error {
		target.Password = password
		system, err := newSystemSSH(d.world, target, d.systemGate(&target), reason)
		if err != nil {
			return err
		}
		if err := system.logIn(ctx, target); err != nil {
			system.Close()
			return err
		}
		conn = system
		return nil
	})
	return conn, err
}

func newSystemSSH(world World, target SSHTarget, logins gate, reason *BeyondError) (*systemSSH, error) {
	args, err := target.args()
	if err != nil {
		return nil, err
	}
	if target.PrivateKey != "" {
		return nil, unreachable("%w, and the system's ssh cannot take ansible_private_key: use a key file or ssh-agent", reason)
	}
	program, err := world.LookPath(cmp.Or(target.Executable, "ssh"))
	if err != nil {
		return nil, unreachable("%w, and %w", reason, err)
	}
	parent := world.Getenv("TMPDIR")
	if parent == "" || len(parent) > maxScratchParent {
		parent = "/tmp"
	}
	scratch, err := os.MkdirTemp(parent, "fixpoint-")
	if err != nil {
		return nil, err
	}
	// Of two values for a setting, ssh takes the first.
	first := []string{program, "-e", "none"}
	if !reason.master {
		first = append(first, "-o", "ControlPath="+strconv.Quote(filepath.Join(scratch, "s")), "-o", "ControlPersist=60")
	}
	last := []string{
		"-o", "ControlMaster=auto", "-o", "NumberOfPasswordPrompts=1",
		"-o", fmt.Sprint("ServerAliveInterval=", defaultAliveInterval.Seconds()),
	}
	world.WorkDir = ""
	conn := &systemSSH{gate: logins, world: world, argv: slices.Concat(first, args, last), host: target.Host, scratch: scratch}
	if target.Password == "" {
		return conn, nil
	}
	askpass := filepath.Join(scratch, "askpass")
	conn.world.Environ = append(slices.Clone(world.Environ),
		"SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force", "FIXPOINT_SSH_PASSWORD="+target.Password)
	if err := os.WriteFile(askpass, []byte(askpassScript), 0o700); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// logIn makes the first login alone, so that a password is tried, or a key touched, only once.
func (s *systemSSH) logIn(ctx context.Context, target SSHTarget) error {
	leave, err := s.gate.admit(ctx)
	if err != nil {
		return err
	}
	defer leave()
	limit := cmp.Or(target.Timeout, DefaultTimeout) + userAllowance
	ctx, cancel := context.WithTimeoutCause(ctx, limit, unreachable("Timeout (%s) waiting for ssh to log in", limit))
	defer cancel()
	result, err := Run(ctx, s, Command{Line: "exit"})
	if err == nil && result.Status == 128+int(syscall.SIGTERM) {
		err = unreachable("Failed to connect to the host via ssh: %s", strings.TrimSpace(result.Stderr))
	}
	switch {
	case err == nil || !containsAny(err.Error(), "Permission denied (", "Too many authentication failures"):
		return err
	case target.Password == "":
		return &UnreachableError{Err: missingError{err}}
	}
	return &UnreachableError{Err: refusedError{err}}
}

func (s *systemSSH) Start(_ context.Context, command string, terminal bool) (*Process, error) {
	flag := "-T"
	if terminal {
		flag = "-tt"
	}
	process, err := s.world.Spawn(slices.Concat(s.argv, []string{flag, s.host, command}), false)
	if err != nil {
		return nil, err
	}
	wait := process.Wait
	process.Wait = func() (int, error) {
		status, err := wait()
		if status == sshFailed {
			return 0, unreachable("Failed to connect to the host via ssh:")
		}
		return status, err
	}
	return process, nil
}

func (*systemSSH) Alive(context.Context) bool { return true }

func (*systemSSH) Files() int { return SpawnedFiles }

func (s *systemSSH) Close() error { return os.RemoveAll(s.scratch) }
