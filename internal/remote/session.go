package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/remote/transport"
)

// A Session is the way to one host as one user. It is safe for concurrent use.
type Session struct {
	name    string
	machine *machine
	become  Become

	mu       sync.Mutex
	last     *Pending // sent, and not yet waited for
	promised func()   // keeps the machine occupied from Connect to the next request
}

// A Pending is a request on its way. It must be waited for.
type Pending struct {
	session *Session
	agent   *agent
	call    *wire.Call
	done    func()
	module  string
	sent    time.Time
	settle  sync.Once
}

func (s *Session) trace(format string, args ...any) {
	if trace := s.machine.pool.options.Trace; trace != nil {
		trace(s.name, fmt.Sprintf(format, args...))
	}
}

// Warm connects and starts the agent in the background. A failure is left for a task to meet.
func (s *Session) Warm(ctx context.Context) {
	if ctx.Err() == nil && s.machine.early {
		s.machine.starting(s.become, s.trace)
	}
}

// Connect makes sure of a live agent, and returns a number for it: it is the one that the next request meets.
func (s *Session) Connect(ctx context.Context) (uint64, error) {
	s.promise(s.machine.occupy())
	a, err := s.machine.agent(ctx, s.become, s.trace)
	if err != nil {
		return 0, err
	}
	s.machine.release(&a.lease)
	return a.id, nil
}

func (s *Session) promise(next func()) {
	s.mu.Lock()
	previous := s.promised
	s.promised = next
	s.mu.Unlock()
	if previous != nil {
		previous()
	}
}

// Send passes a request to the agent without waiting for the reply. ctx bounds only the connecting.
// A connection found dead beforehand is reopened; a request is never sent twice.
func (s *Session) Send(ctx context.Context, request *wire.Request) (*Pending, error) {
	defer s.machine.occupy()()
	s.promise(nil)
	for range maxReopens {
		a, after, err := s.choose(ctx, request)
		if err != nil {
			return nil, err
		}
		call, err := a.client.Send(request, after)
		if err == nil {
			s.trace("request %s to agent %d", request.Module, a.id)
			pending := &Pending{session: s, agent: a, call: call, done: s.machine.occupy(), module: request.Module, sent: time.Now()}
			s.mu.Lock()
			s.last = pending
			s.mu.Unlock()
			return pending, nil
		}
		s.machine.release(&a.lease)
		if !errors.Is(err, wire.ErrNotSent) {
			return nil, err
		}
		if after != nil { // the earlier requests' fate is unknown, so this one must not run
			if _, err := after.Wait(ctx); err != nil {
				return nil, err
			}
			s.mu.Lock()
			s.last = nil
			s.mu.Unlock()
		}
	}
	return nil, errKeepsEnding
}

// choose returns the agent for a request, leased. A window stays on the agent where it began.
func (s *Session) choose(ctx context.Context, request *wire.Request) (*agent, *wire.Call, error) {
	s.mu.Lock()
	if last := s.last; request.After && last != nil {
		defer s.mu.Unlock()
		s.machine.mu.Lock()
		defer s.machine.mu.Unlock()
		last.agent.users++
		return last.agent, last.call, nil
	}
	s.mu.Unlock()
	a, err := s.machine.agent(ctx, s.become, s.trace)
	return a, nil, err
}

// Wait returns the reply. If ctx ends first, the request is cancelled on the host.
func (p *Pending) Wait(ctx context.Context) (*wire.Reply, error) {
	reply, err := p.call.Wait(ctx)
	p.settle.Do(func() {
		s, m := p.session, p.session.machine
		s.mu.Lock()
		if s.last == p {
			s.last = nil
		}
		s.mu.Unlock()
		m.mu.Lock()
		if err == nil {
			m.login = reply.Login
			m.pool.noteAccounts(m.target.Host, reply.Login)
		}
		p.agent.release()
		m.mu.Unlock()
		p.done()
		if err == nil {
			s.trace("reply to %s after %s", p.module, since(p.sent))
		}
	})
	return reply, err
}

// Run sends a request and waits for its reply.
func (s *Session) Run(ctx context.Context, request *wire.Request) (*wire.Reply, error) {
	pending, err := s.Send(ctx, request)
	if err != nil {
		return nil, err
	}
	return pending.Wait(ctx)
}

// Exec runs a shell command without an agent, as the raw module does: over SSH on a terminal, so
// that errors arrive among the output and lines end in \r\n.
func (s *Session) Exec(ctx context.Context, command string) (ExecResult, error) {
	raw := s.machine.command(command, s.become)
	raw.Terminal = s.machine.target.Connection == "ssh"
	if s.become == (Become{}) {
		raw.Shell = "" // the login shell may be no POSIX one
	}
	return s.exec(ctx, raw)
}

// Feed runs a shell command without an agent, giving it input. The command must not count on seeing
// the input's end, since becoming another user may take a terminal.
func (s *Session) Feed(ctx context.Context, command string, input []byte) (ExecResult, error) {
	fed := s.machine.command(command, s.become)
	fed.Input = input
	return s.exec(ctx, fed)
}

func (s *Session) exec(ctx context.Context, command transport.Command) (ExecResult, error) {
	m := s.machine
	defer m.occupy()()
	l, err := m.connection(ctx, s.trace)
	if err != nil {
		return ExecResult{}, err
	}
	defer m.release(&l.lease)
	began := time.Now()
	result, err := transport.Run(ctx, l.Conn, command)
	s.trace("command without the agent took %s", since(began))
	if privileged := s.become != (Become{}) || m.target.User == "root"; privileged && err == nil {
		m.pool.dialer.Passwords.Forget(m.target.Host) // it may have set one
	}
	m.mu.Lock()
	m.login = 0 // it may have changed anything
	m.mu.Unlock()
	return result, err
}
