package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote/transport"
)

// By default sshd allows ten sessions on a connection (MaxSessions), and frees each a little late.
const maxAgents = 7

// A machine is the connection to one host, and the agents on it.
type machine struct {
	pool    *Pool
	target  Target
	early   bool         // it may be connected to ahead of its tasks
	working atomic.Int32 // see occupy

	mu      sync.Mutex // also guards the leases
	link    *attempt[*link]
	agents  map[Become]*attempt[*agent]
	login   uint64 // as last reported; see wire.Reply.Login
	noAgent error
}

// A link is one connection.
type link struct {
	transport.Conn
	lease
}

// An agent is one running agent process.
type agent struct {
	lease
	id     uint64
	link   *link
	client *wire.Client
	login  uint64 // when it started
	used   time.Time
}

type tracer func(format string, args ...any)

func (m *machine) shell() string { return cmp.Or(m.target.Executable, "/bin/sh") }

// command returns a script to be run on the machine as some user.
func (m *machine) command(line string, become Become) transport.Command {
	t := m.target
	return transport.Command{
		Line: line, Shell: m.shell(), Become: become, Timeout: t.Timeout,
		Login: transport.Login{Passwords: &m.pool.dialer.Passwords, Host: t.Host, Port: t.Port, User: t.User},
	}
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
	case "docker", "podman":
		container := transport.Container{Engine: kind, Name: t.Host, User: t.User, ExtraArgs: t.ContainerExtraArgs, Shell: m.shell(), Timeout: t.Timeout}
		conn, err = container.Connect(ctx, world)
	}
	if err != nil {
		return nil, err
	}
	trace("connected in %s", since(began))
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	files := int64(conn.Files())
	m.pool.files.held.Add(files)
	return &link{Conn: conn, lease: lease{close: func() { stop(); conn.Close(); m.pool.files.held.Add(-files) }}}, nil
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
	l.release()
}

// starting returns the agent of a user, which may still be starting.
func (m *machine) starting(become Become, trace tracer) *attempt[*agent] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.agents[become].usable() {
		m.makeRoom()
		if m.agents == nil {
			m.agents = map[Become]*attempt[*agent]{}
		}
		m.agents[become] = begin(func() (*agent, error) { return m.start(become, trace) })
	}
	return m.agents[become]
}

// makeRoom retires the agent that has gone unused the longest, if there are too many.
func (m *machine) makeRoom() {
	running := slices.DeleteFunc(slices.Collect(maps.Keys(m.agents)), func(b Become) bool { return !m.agents[b].succeeded() })
	if len(running) < maxAgents {
		return
	}
	oldest := slices.MinFunc(running, func(a, b Become) int { return m.agents[a].opened.used.Compare(m.agents[b].opened.used) })
	m.agents[oldest].opened.retire()
	delete(m.agents, oldest)
}

// agent returns a live agent that has not gone stale, leased.
func (m *machine) agent(ctx context.Context, become Become, trace tracer) (*agent, error) {
	for range maxReopens + 1 {
		asked := time.Now()
		current := m.starting(become, trace)
		a, err := current.wait(ctx)
		if err != nil {
			if ctx.Err() == nil && asked.Sub(current.began) > freshAttempt {
				continue
			}
			return nil, err
		}
		alive := !a.client.Ended() && a.link.Alive(ctx)
		m.mu.Lock()
		stale := become != Become{} && a.login != m.login && current.began.Before(asked)
		if alive && !stale && !a.retired {
			a.users++
			a.used = time.Now()
			m.mu.Unlock()
			return a, nil
		}
		if m.agents[become] == current {
			delete(m.agents, become)
		}
		a.retire()
		m.mu.Unlock()
		if stale {
			trace("restarting the agent, since accounts, limits or the environment have changed")
		}
	}
	return nil, errKeepsEnding
}

func (m *machine) start(become Become, trace tracer) (*agent, error) {
	m.mu.Lock()
	err := cmp.Or(context.Cause(m.pool.ctx), m.noAgent, become.Check())
	m.mu.Unlock()
	if err != nil {
		return nil, err
	}
	l, err := m.connection(m.pool.ctx, trace)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	started, err := (&bootstrap{machine: m, conn: l.Conn, become: become, trace: trace}).run(m.pool.ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		if _, unsupported := errors.AsType[*NoAgentError](err); unsupported {
			m.noAgent = err
		}
		l.release()
		return nil, err
	}
	m.login = started.login
	m.pool.noteAccounts(m.target.Host, started.login)
	a := &agent{id: m.pool.lastAgent.Add(1), link: l, login: started.login, used: time.Now()}
	stop := context.AfterFunc(m.pool.ctx, started.Close)
	a.close = func() { stop(); started.Close(); l.release() }
	a.client = wire.NewClient(started.output, started.Stdin, started.explain)
	trace("agent %d started in %s", a.id, since(began))
	return a, nil
}

// explain says why an agent's stream ended: the host was lost, or only the agent.
func (s *startedAgent) explain(cause error) error {
	defer s.Close()
	if errors.Is(cause, wire.ErrMalformed) {
		return fmt.Errorf("the agent on the host sent a %w", cause)
	}
	outcome := make(chan error, 1)
	go func() {
		status, err := s.Wait()
		said := strings.TrimSpace(s.Errors())
		if err != nil {
			outcome <- &UnreachableError{Err: errors.New(strings.TrimSpace(err.Error() + " " + said))}
		} else {
			outcome <- errors.New(strings.TrimSpace(fmt.Sprintf("the agent on the host ended unexpectedly with status %d\n%s", status, said)))
		}
	}()
	select {
	case err := <-outcome:
		return err
	case <-time.After(2 * time.Second):
		return &UnreachableError{Err: fmt.Errorf("the connection to the agent was lost: %w", cmp.Or(cause, io.EOF))}
	}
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
