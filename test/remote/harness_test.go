//go:build lab

// Package remote tests the way to hosts against a real sshd, sudo, su and doas.
package remote

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote"
	"fixpoint/test/lab"
)

func root() remote.Become { return remote.Become{Method: "sudo"} }

// A rig is a pool, and the lab that it reaches.
type rig struct {
	*testing.T
	*remote.Pool
	lab  *lab.Lab
	home string

	mu    sync.Mutex
	steps []string
}

func newRig(t *testing.T, hosts *lab.Lab, environ ...string) *rig {
	r := &rig{T: t, lab: hosts, home: t.TempDir()}
	r.Pool = remote.NewPool(remote.Options{
		Environ: append(append(os.Environ(), "HOME="+r.home), environ...), WorkDir: r.home,
		Trace: func(_, step string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.steps = append(r.steps, step)
		},
	})
	t.Cleanup(func() { r.Close() })
	return r
}

// on returns a way to run subtests on hosts, each with a pool of its own.
func on(t *testing.T, hosts *lab.Lab) func(string, func(*rig)) {
	return func(name string, test func(*rig)) { t.Run(name, func(t *testing.T) { test(newRig(t, hosts)) }) }
}

func (r *rig) traced(phrase string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(strings.Join(r.steps, "\n"), phrase)
}

func (r *rig) target(user string) remote.Target {
	return remote.Target{
		Name: r.lab.Host(1), Host: r.lab.Address(r, 1), User: user, PrivateKeyFile: r.lab.Key(), HostKeyChecking: true,
		SSHArgs: "-C -o ControlMaster=auto -o ControlPersist=60s", SSHCommonArgs: "-o UserKnownHostsFile=" + r.lab.File("known_hosts"),
	}
}

func (r *rig) sh(script string) string { r.Helper(); return r.lab.Sh(r, 1, script) }

// with changes the host for the length of a subtest.
func (r *rig) with(change, undo string) {
	r.Helper()
	r.sh(change)
	r.Cleanup(func() { r.sh(undo) })
}

// withSSHD does the same for sshd's settings.
func (r *rig) withSSHD(change, undo string) {
	r.Helper()
	r.lab.Reconfigure(r, 1, change)
	r.Cleanup(func() { r.lab.Reconfigure(r, 1, undo) })
}

func (r *rig) local(argv ...string) string {
	r.Helper()
	output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		r.Fatalf("%v: %v\n%s", argv, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (r *rig) write(name, content string) string {
	r.Helper()
	path := filepath.Join(r.home, name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		r.Fatal(err)
	}
	return path
}

func shell(script string) *wire.Request {
	return &wire.Request{Module: "shell", Args: value.NewDict("cmd", script)}
}

func (r *rig) try(session *remote.Session, request *wire.Request) (*value.Dict, error) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	reply, err := session.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	return reply.Result, nil
}

// expect runs a script through the agent and checks its output.
func (r *rig) expect(session *remote.Session, script, want string) {
	r.Helper()
	result, err := r.try(session, shell(script))
	if err != nil || result.Is("failed") || result.Text("stdout") != want {
		r.Fatalf("%s: want %.100q, got %.500s, %v", script, want, value.Repr(result), err)
	}
}

const (
	unreachable = true
	failed      = false
)

func (r *rig) expectError(session *remote.Session, script string, lost bool, phrase string) {
	r.Helper()
	_, err := r.try(session, shell(script))
	if _, isLost := errors.AsType[*remote.UnreachableError](err); err == nil || isLost != lost || !strings.Contains(err.Error(), phrase) {
		r.Fatalf("want %q (unreachable: %t), got %v (%T)", phrase, lost, err, err)
	}
}

// await waits until a script succeeds on the host.
func (r *rig) await(script string) {
	r.Helper()
	r.lab.Await(r, 1, script)
}
