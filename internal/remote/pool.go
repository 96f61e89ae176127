// Package remote is the engine's way to hosts: it keeps one connection per host and one agent per
// user, and opens them when they are needed.
//
// A playbook must not be able to tell that agents stay. So an agent is replaced when a new login
// would differ from it (pending.go), and idle agents of other accounts are ended before a task
// starts a program (host.go).
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/remote/agentbin"
	"fixpoint/internal/remote/transport"
)

// Options are the world of one run.
type Options struct {
	Environ []string
	WorkDir string // where modules start on a local connection
	// Trace, if set, is told each step: connection, agent, request, reply, time.
	Trace         func(host, step string)
	AskPassphrase func(prompt string) (string, error) // without showing what is typed; may be nil
	Confirm       func(prompt string) (string, error) // showing it; by default AskPassphrase
	Warn          func(string)                        // may be nil
}

func (o Options) ask(prompt string, echo bool) (string, error) {
	switch {
	case echo && o.Confirm != nil:
		return o.Confirm(prompt)
	case o.AskPassphrase != nil:
		return o.AskPassphrase(prompt)
	}
	return "", errors.New("there is no terminal")
}

// A Target is a host and how to reach it. Targets that differ only in Name share a connection.
type Target struct {
	Name, Connection, Host                              string
	Port                                                int
	User, Password                                      string
	PrivateKeyFile, PrivateKey, PrivateKeyPassphrase    string
	SSHArgs, SSHCommonArgs, SSHExtraArgs, SSHExecutable string
	HostKeyChecking                                     bool
	Timeout                                             time.Duration
	Retries                                             int
	RemoteTmp                                           string // empty unless the user set it
	TempDirs                                            string // folders to use in place of /var/tmp and /tmp, divided by newlines
	NoTerminal                                          bool   // raw and script get none
	ContainerExtraArgs                                  string
	// Launcher is the quoted command that enters a pod or an instance, up to its --. Inside, if set, takes the shell's line there.
	Launcher, Inside string
	Plugin           Plugin // set where Connection is not native
	Executable       string // ansible_shell_executable
	View             *View  // if set, it is reached in place of the host
}

// HasTerminal reports whether raw and script run on a terminal.
func (t Target) HasTerminal() bool { return t.Connection == "ssh" && !t.NoTerminal }

// Become says how to act as another user. The zero value is no become.
type Become = transport.Become

// An UnreachableError makes a host UNREACHABLE. Any other error fails the task.
type UnreachableError = transport.UnreachableError

// A NoAgentError means that the host's platform has no agent, or that the user has no folder where
// one may run. Exec and Feed still work there.
type NoAgentError struct{ error }

// An ExecResult is the outcome of Session.Exec.
type ExecResult = transport.Result

var errClosed = errors.New("the run has ended")

// Connection returns the plain name of a connection type: ssh, local, docker, podman, chroot, kubectl, lxd or incus.
func Connection(name string) (string, error) {
	switch strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.") {
	case "", "ssh", "smart", "paramiko", "paramiko_ssh":
		return "ssh", nil
	case "local":
		return "local", nil
	case "docker", "community.docker.docker", "community.general.docker":
		return "docker", nil
	case "podman", "containers.podman.podman":
		return "podman", nil
	case "chroot", "community.general.chroot":
		return "chroot", nil
	case "kubectl", "kubernetes.core.kubectl", "community.kubernetes.kubectl":
		return "kubectl", nil
	case "lxd", "community.general.lxd":
		return "lxd", nil
	case "incus", "community.general.incus":
		return "incus", nil
	case "winrm", "psrp":
		return "", fmt.Errorf("connection %q is not supported, since it is for Windows hosts: run this play with Ansible", name)
	}
	return "", fmt.Errorf("connection %q is not supported: %w", name, ErrNotNative)
}

// ErrNotNative is the cause of an error about a connection that only a plugin could make.
var ErrNotNative = errors.New("it is not built in, and no plugin of that name was found")

// machine drops from a target what makes no difference to its connection.
func (t Target) machine() Target {
	if t.Plugin != nil {
		return t
	}
	if kind, err := Connection(t.Connection); err == nil {
		t.Connection = kind
	}
	if t.Connection == "local" {
		return Target{Connection: "local", Timeout: t.Timeout, RemoteTmp: t.RemoteTmp, TempDirs: t.TempDirs, Executable: t.Executable, View: t.View}
	}
	t.Name, t.Host = "", cmp.Or(t.Host, t.Name)
	return t
}

// SSH is the target as the SSH dialer takes it.
func (t Target) SSH() transport.SSHTarget {
	return transport.SSHTarget{
		Host: cmp.Or(t.Host, t.Name), Port: t.Port, User: t.User, Password: t.Password,
		PrivateKeyFile: t.PrivateKeyFile, PrivateKey: t.PrivateKey, PrivateKeyPassphrase: t.PrivateKeyPassphrase,
		Args: t.SSHArgs, CommonArgs: t.SSHCommonArgs, ExtraArgs: t.SSHExtraArgs, Executable: t.SSHExecutable,
		HostKeyChecking: t.HostKeyChecking, Timeout: t.Timeout, Retries: t.Retries,
	}
}

// A Pool holds the connections of one run.
type Pool struct {
	options   Options
	world     transport.World
	dialer    *transport.Dialer
	agents    *agentbin.Store
	files     *allowance
	ctx       context.Context // ends with the pool; connecting is shared, so no caller's may end it
	cancel    context.CancelCauseFunc
	lastAgent atomic.Uint64
	told      sync.WaitGroup
	warnSlow  func()

	mu       sync.Mutex
	hosts    map[hostKey]*host
	machines map[Target]*machine
	sessions map[sessionKey]*Session
}

type sessionKey struct {
	name    string
	machine *machine
	become  Become
}

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	world := transport.World{Environ: options.Environ, WorkDir: options.WorkDir}
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Pool{
		options: options, world: world, ctx: ctx, cancel: cancel,
		dialer: transport.NewDialer(world, options.ask, options.Warn),
		agents: agentbin.NewStore(options.Environ, options.Warn),
		files:  newAllowance(options.Warn),
		warnSlow: sync.OnceFunc(func() {
			options.Warn("Some hosts have no folder where the agent may run, so their tasks go through Python. " +
				"Set remote_tmp to one for a faster run.")
		}),
		hosts: map[hostKey]*host{}, machines: map[Target]*machine{}, sessions: map[sessionKey]*Session{},
	}
}

// Dialer makes SSH connections that share the pool's keys and jump hosts.
func (p *Pool) Dialer() *transport.Dialer { return p.dialer }

// Session returns the way to a host as one user. It connects on first use.
func (p *Pool) Session(target Target, become Become) *Session {
	where := target.machine()
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.machines[where]
	if m == nil {
		place := hostKey{where.Connection, where.Host, where.Port, where.View}
		if p.hosts[place] == nil {
			p.hosts[place] = new(host)
		}
		m = &machine{pool: p, host: p.hosts[place], target: where, early: p.files.covers(len(p.machines) + 1)}
		m.host.add(m)
		p.machines[where] = m
	}
	key := sessionKey{target.Name, m, become}
	if p.sessions[key] == nil {
		p.sessions[key] = &Session{name: target.Name, machine: m, become: become}
	}
	return p.sessions[key]
}

// Reset makes the next task on a host log in anew. Requests on their way are left to finish.
func (p *Pool) Reset(target Target) {
	p.mu.Lock()
	m := p.machines[target.machine()]
	p.mu.Unlock()
	p.dialer.Passwords.Forget(target.machine().Host)
	if target.Plugin != nil {
		target.Plugin.Reset()
	}
	if m != nil {
		m.reset()
	}
}

// Close hangs up on every host without waiting. Their agents cancel what still runs, and exit.
func (p *Pool) Close() error {
	p.awaitTold()
	p.cancel(errClosed)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.machines {
		m.reset() // what is still in use ends with the context
	}
	p.dialer.Close()
	return nil
}
