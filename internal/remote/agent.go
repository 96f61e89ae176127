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
	"sync/atomic"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/lib/shlex"
)

// By default sshd allows ten sessions on a connection (MaxSessions), and frees each a little late.
const maxAgents = 7

// An agent is one running agent process.
type agent struct {
	lease
	id      uint64
	link    *link
	client  *wire.Client
	uid     int
	leaving bool // it has been asked to exit
	used    time.Time

	loginPath string // see wire.Request

	opaque     bool   // there is no telling what its start depends on, or how long it may run
	changes    uint64 // the host's count when it started
	ownChanges atomic.Uint64
}

// isStale reports whether the host has changed in a way that the agent cannot check for itself.
func (a *agent) isStale(become Become, changes uint64) bool {
	switch {
	case a.opaque:
		return changes > a.changes
	case become != Become{} && a.uid != 0: // it can read neither sudoers nor the account of the login user
		return changes > a.changes+a.ownChanges.Load()
	}
	return false
}

// isOpaque reports whether an agent's start ran code of the host's own: a profile, or a shell that may be a wrapper.
func (m *machine) isOpaque(become Become, greeting wire.Greeting) bool {
	seesLogin := m.target.Connection == "ssh" && (greeting.Fleeting || greeting.Opaque && become.KeepsEnvironment())
	words, likeSh := shlex.Shell(m.shell())
	plainShell := likeSh && words[0] == m.shell() // with -c alone, these read no start-up file
	return become.ReadsProfile() || !plainShell || seesLogin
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
	changes := m.host.changeCount() // later ones are other tasks', and may as well come after this one
	for failures := 0; failures <= maxReopens; {
		asked := time.Now()
		current := m.starting(become, trace)
		a, err := current.wait(ctx)
		if err != nil {
			if ctx.Err() == nil && asked.Sub(current.began) > freshAttempt {
				failures++
				continue
			}
			return nil, err
		}
		alive := !a.client.Ended() && a.link.Alive(ctx)
		stale := a.isStale(become, changes)
		m.mu.Lock()
		replaced := a.retired || a.leaving
		if alive && !stale && !replaced {
			a.users++
			a.used = time.Now()
			m.mu.Unlock()
			return a, nil
		}
		m.mu.Unlock()
		m.discard(become, a)
		if stale {
			trace("replacing agent %d, since the host has changed", a.id)
		} else if !replaced {
			failures++
		}
	}
	return nil, errKeepsEnding
}

// discard lets an agent finish what it has, and gives it no more.
func (m *machine) discard(become Become, a *agent) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if current := m.agents[become]; current.succeeded() && current.opened == a {
		delete(m.agents, become)
	}
	if !a.leaving {
		a.retire()
	}
}

func (m *machine) start(become Become, trace tracer) (*agent, error) {
	m.mu.Lock()
	err := cmp.Or(context.Cause(m.pool.ctx), m.noAgent[become], become.Check())
	m.mu.Unlock()
	if err != nil {
		return nil, err
	}
	l, err := m.connection(m.pool.ctx, trace)
	if err != nil {
		return nil, err
	}
	began, changes := time.Now(), m.host.changeCount()
	started, err := (&bootstrap{machine: m, conn: l.Conn, become: become, trace: trace}).run(m.pool.ctx)
	if err != nil {
		m.noteFailure(become, err)
		m.release(&l.lease)
		return nil, err
	}
	if timed, ok := l.Conn.(interface{ RoundTrip() time.Duration }); ok {
		m.noteRoundTrip(timed.RoundTrip())
	}
	m.notePasswords(started.greeting.Passwords)
	if m.isOld(l, become, started.greeting) && m.reconnect(l, trace) {
		started.Close()
		m.release(&l.lease)
		return m.start(become, trace)
	}
	a := &agent{id: m.pool.lastAgent.Add(1), link: l, uid: started.greeting.UID, changes: changes, used: time.Now()}
	a.loginPath = started.LoginPath()
	if started.greeting.Timed {
		m.timed.Store(true)
	}
	a.opaque = m.isOpaque(become, started.greeting) || become != Become{} && m.timed.Load()
	stop := context.AfterFunc(m.pool.ctx, started.Close)
	a.close = func() {
		stop()
		started.Close()
		l.release()
	}
	a.client = wire.NewClient(started.output, started.Stdin, started.explain)
	trace("agent %d started in %s", a.id, since(began))
	return a, nil
}

// noteFailure remembers that a user can have no agent.
func (m *machine) noteFailure(become Become, err error) {
	if _, never := errors.AsType[*NoAgentError](err); !never {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.noAgent == nil {
		m.noAgent = map[Become]error{}
	}
	m.noAgent[become] = err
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
			text := fmt.Sprintf("the agent on the host ended unexpectedly with status %d\n%s", status, said)
			outcome <- errors.New(strings.TrimSpace(text))
		}
	}()
	select {
	case err := <-outcome:
		return err
	case <-time.After(2 * time.Second):
		return &UnreachableError{Err: fmt.Errorf("the connection to the agent was lost: %w", cmp.Or(cause, io.EOF))}
	}
}
