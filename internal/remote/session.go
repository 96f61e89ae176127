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
	open     []*Pending // sent, and not yet waited for; oldest first
	promised func()     // keeps the machine occupied from Connect to the next request
}

func (s *Session) trace(format string, args ...any) {
	if trace := s.machine.pool.options.Trace; trace != nil {
		trace(s.name, fmt.Sprintf(format, args...))
	}
}

// Warm connects and starts the agent in the background. A failure is left for a task to meet.
func (s *Session) Warm(ctx context.Context) {
	if ctx.Err() == nil && s.machine.early && s.machine.target.Plugin == nil {
		s.machine.starting(s.become, s.trace)
	}
}

// Connect makes sure of a live agent, and returns a number for it: it is the one that the next request meets.
func (s *Session) Connect(ctx context.Context) (uint64, error) {
	if s.machine.target.Plugin != nil {
		return s.machine.pool.lastAgent.Add(1), nil
	}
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
	if s.machine.target.Plugin != nil {
		reply, err := s.runOnce(ctx, request)
		return &Pending{reply: reply}, err
	}
	defer s.machine.occupy()()
	s.promise(nil)
	for range maxReopens {
		p := &Pending{session: s, request: request}
		err := s.send(ctx, p)
		if err == nil {
			return p, nil
		}
		if !errors.Is(err, wire.ErrNotSent) {
			return nil, err
		}
		if p.call != nil { // the earlier requests' fate is unknown, so this one must not run
			if _, err := p.call.Wait(ctx); errors.Is(err, wire.ErrOutdated) {
				return nil, errKeepsEnding
			} else if err != nil {
				return nil, err
			}
		}
	}
	return nil, errKeepsEnding
}

// send picks an agent. A window stays on the one where it began; if that has ended, p.call is left
// as the window's last call.
func (s *Session) send(ctx context.Context, p *Pending) error {
	m := s.machine
	s.mu.Lock()
	defer s.mu.Unlock()
	var a *agent
	if p.request.After && len(s.open) > 0 {
		last := s.open[len(s.open)-1]
		if last.err != nil {
			return last.err
		}
		if !last.agent.client.Ended() || !last.call.Answered() {
			p.after = last
			p.call = last.call
			a = last.agent
			m.hold(&a.lease)
		}
	}
	if a == nil {
		s.mu.Unlock()
		var err error
		a, err = m.agent(ctx, s.become, s.trace)
		s.mu.Lock()
		if err != nil {
			return err
		}
	}
	if err := p.sendTo(a); err != nil {
		return err
	}
	p.done = m.occupy()
	p.sent = time.Now()
	s.open = append(s.open, p)
	return nil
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
	raw.Terminal = s.machine.target.HasTerminal()
	if s.become == (Become{}) {
		raw.Shell = "" // the login shell may be no POSIX one
	}
	return s.exec(ctx, raw)
}

// Feed runs a shell command without an agent, giving it input. The command must not count on seeing
// the input's end, since becoming another user may take a terminal.
func (s *Session) Feed(ctx context.Context, command string, input []byte) (ExecResult, error) {
	fed := s.machine.ownScript(command, s.become)
	fed.Input = input
	return s.exec(ctx, fed)
}

// LoginPath asks the login user for its PATH, where no agent stays that would know. It is "" without become.
func (s *Session) LoginPath(ctx context.Context) (string, error) {
	if s.become == (Become{}) {
		return "", nil
	}
	login := &Session{name: s.name, machine: s.machine}
	result, err := login.Feed(ctx, transport.TellPath, nil)
	path, _ := transport.CutPath(result.Stdout)
	return path, err
}

func (s *Session) exec(ctx context.Context, command transport.Command) (ExecResult, error) {
	m := s.machine
	if m.target.Plugin != nil {
		return m.target.Plugin.Run(ctx, command.Line, command.Input, s.become)
	}
	defer m.occupy()()
	l, err := m.connection(ctx, s.trace)
	if err != nil {
		return ExecResult{}, err
	}
	defer m.release(&l.lease)
	s.vacate()
	began := time.Now()
	result, err := transport.Run(ctx, l.Conn, command)
	s.trace("command without the agent took %s", since(began))
	privileged := s.become != (Become{}) || m.target.User == "root"
	if privileged && err == nil {
		m.pool.dialer.Passwords.Forget(m.target.Host) // it may have set one
	}
	m.host.noteChange()
	return result, err
}
