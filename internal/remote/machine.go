package remote

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
	"fixpoint/internal/remote/agentbin"
	"fixpoint/internal/remote/transport"
)

// A machine is the connection to one host, and the agents on it.
type machine struct {
	pool      *Pool
	host      *host
	target    Target
	early     bool         // it may be connected to ahead of its tasks
	working   atomic.Int32 // see occupy
	roundTrip atomic.Int64
	timed     atomic.Bool // as root's agent has said, since no other can read sudoers

	mu        sync.Mutex // also guards the leases
	link      *attempt[*link]
	agents    map[Become]*attempt[*agent]
	used      time.Time // when a lease was last given back
	noAgent   map[Become]error
	sentAgent *agentbin.Agent // through a Plugin
}

// A link is one connection.
type link struct {
	transport.Conn
	lease
	session uint64 // the wire.Greeting.Session of its first agent
	last    bool   // a new connection could not be made, so this one is kept
}

type tracer func(format string, args ...any)

const defaultShell = "/bin/sh"

// HasOwnShell reports whether commands run in another shell than /bin/sh.
func (t Target) HasOwnShell() bool { return t.Executable != "" && t.Executable != defaultShell }

func (m *machine) shell() string { return cmp.Or(m.target.Executable, defaultShell) }

// command returns a script to be run on the machine as some user.
func (m *machine) command(line string, become Become) transport.Command {
	t := m.target
	return transport.Command{
		Line: line, Shell: m.shell(), Become: become, Timeout: t.Timeout,
		Login: transport.Login{Passwords: &m.pool.dialer.Passwords, Host: t.Host, Port: t.Port, User: t.User},
	}
}

// ownScript is command for a script in the language of sh, which the machine's shell may not speak.
func (m *machine) ownScript(script string, become Become) transport.Command {
	if _, likeSh := shlex.Shell(m.shell()); !likeSh {
		script = "exec " + defaultShell + " -c " + shlex.Quote(script)
	}
	return m.command(script, become)
}

func (m *machine) dial(trace tracer) (*link, error) {
	t, ctx, world := m.target, m.pool.ctx, m.pool.world
	if t.View != nil {
		conn := viewConn{view: t.View, user: t.User}
		if t.Connection == "local" {
			conn.dir = world.WorkDir
		}
		return &link{Conn: conn, lease: lease{close: func() {}}}, nil
	}
	began := time.Now()
	trace("connecting by %s to %s", t.Connection, cmp.Or(t.Host, "this machine"))
	var conn transport.Conn
	kind, err := Connection(t.Connection)
	switch kind {
	case "ssh":
		conn, err = m.pool.dialer.Connect(ctx, t.SSH(), func(step string) { trace("%s", step) })
	case "local":
		conn = transport.Local(world, m.shell())
	case "chroot":
		conn, err = transport.Chroot(world, t.Host, m.shell())
	case "kubectl", "lxd", "incus":
		conn, err = transport.Instance{Name: t.Host, Launcher: t.Launcher, Inside: t.Inside, Shell: m.shell(), Timeout: t.Timeout}.Connect(ctx, world)
	case "docker", "podman":
		container := transport.Container{
			Engine: kind, Name: t.Host, User: t.User, ExtraArgs: t.ContainerExtraArgs, Shell: m.shell(), Timeout: t.Timeout,
		}
		conn, err = container.Connect(ctx, world)
	}
	if err != nil {
		return nil, err
	}
	trace("connected in %s", since(began))
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	files := int64(conn.Files())
	m.pool.files.held.Add(files)
	hangUp := func() {
		stop()
		conn.Close()
		m.pool.files.held.Add(-files)
	}
	return &link{Conn: conn, lease: lease{close: hangUp}}, nil
}

func since(began time.Time) time.Duration { return time.Since(began).Round(10 * time.Microsecond) }

// A host whose connections end as soon as they are made is given up after this many.
const maxReopens = 3

var errKeepsEnding = &UnreachableError{Err: errors.New("the connection to the host keeps ending")}

// connection returns a live connection, leased.
func (m *machine) connection(ctx context.Context, trace tracer) (*link, error) {
	for range maxReopens {
		asked := time.Now()
		m.mu.Lock()
		if !m.link.usable() {
			m.link = begin(func() (*link, error) { return m.dial(trace) })
		}
		current := m.link
		m.mu.Unlock()
		l, err := current.wait(ctx)
		if err != nil {
			if ctx.Err() == nil && asked.Sub(current.began) > freshAttempt {
				continue
			}
			return nil, err
		}
		alive := l.Alive(ctx)
		m.mu.Lock()
		if alive && !l.retired {
			l.users++
			m.mu.Unlock()
			return l, nil
		}
		if m.link == current {
			m.link = nil
		}
		l.retire()
		m.mu.Unlock()
	}
	return nil, errKeepsEnding
}

func (m *machine) release(l *lease) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used = time.Now()
	l.release()
}

// hold takes one more lease on something that is leased.
func (m *machine) hold(l *lease) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l.users++
}

// isOld reports whether an agent's greeting shows that a new connection would differ from l. sshd
// settles the login user's groups, limits and environment once for each connection.
func (m *machine) isOld(l *link, become Become, greeting wire.Greeting) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l.session == 0 {
		l.session = greeting.Session
		return false
	}
	differs := greeting.Session != l.session || greeting.OldGroups
	return differs && become == Become{} && m.target.Connection == "ssh" && m.target.View == nil && !l.last
}

// reconnect puts a new connection in the place of old. If the play has shut that way in, old is
// kept, as Ansible's would be.
func (m *machine) reconnect(old *link, trace tracer) bool {
	trace("logging in anew, since groups, limits or the environment have changed")
	next := begin(func() (*link, error) { return m.dialAndTry(trace) })
	<-next.done
	m.mu.Lock()
	defer m.mu.Unlock()
	if next.err != nil {
		trace("keeping the old connection: %v", next.err)
		old.last = true
		return false
	}
	if !m.link.succeeded() || m.link.opened != old { // it has been reset meanwhile
		next.opened.retire()
		return true
	}
	m.link = next
	for become, starting := range m.agents {
		if starting.succeeded() && starting.opened.link == old {
			starting.opened.retire()
			delete(m.agents, become)
		}
	}
	old.retire()
	return true
}

// dialAndTry also runs a command, since sshd lets in an account whose password has expired, and then runs none.
func (m *machine) dialAndTry(trace tracer) (*link, error) {
	l, err := m.dial(trace)
	if err != nil {
		return nil, err
	}
	if _, err := transport.Run(m.pool.ctx, l.Conn, m.command(":", Become{})); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (m *machine) reset() {
	m.mu.Lock()
	current, agents := m.link, m.agents
	m.link = nil
	m.agents = nil
	m.mu.Unlock()
	retire := func(l *lease) {
		m.mu.Lock()
		defer m.mu.Unlock()
		l.retire()
	}
	for _, starting := range agents {
		starting.then(func(a *agent) { retire(&a.lease) })
	}
	current.then(func(l *link) { retire(&l.lease) })
}
