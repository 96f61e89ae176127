package transport

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// sshFailed is the status with which ssh reports its own failure.
const sshFailed = 255

// systemSSH runs the system's ssh for each command.
type systemSSH struct {
	gate    gate
	world   World
	argv    []string
	host    string
	scratch string // holds the program that answers ssh's password prompt
}

func newSystemSSH(world World, target SSHTarget, logins gate, reason error) (Conn, error) {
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
	world.WorkDir = ""
	first := []string{program, "-o", "ControlMaster=no", "-o", "ControlPath=none", "-e", "none"}
	last := []string{"-o", fmt.Sprint("ServerAliveInterval=", defaultAliveInterval.Seconds()), "-o", "NumberOfPasswordPrompts=1"}
	conn := &systemSSH{gate: logins, world: world, argv: slices.Concat(first, args, last), host: target.Host}
	if target.Password == "" {
		return conn, nil
	}
	conn.scratch, err = os.MkdirTemp(world.Getenv("TMPDIR"), "fixpoint-")
	if err != nil {
		return nil, err
	}
	askpass := filepath.Join(conn.scratch, "askpass")
	const script = "#!/bin/sh\ncase $1 in *yes/no*) echo no ;; *) printf '%s\\n' \"$FIXPOINT_SSH_PASSWORD\" ;; esac\n"
	conn.world.Environ = append(slices.Clone(world.Environ),
		"SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force", "FIXPOINT_SSH_PASSWORD="+target.Password)
	return conn, os.WriteFile(askpass, []byte(script), 0o700)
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
