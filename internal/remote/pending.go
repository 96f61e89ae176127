package remote

import (
	"context"
	"errors"
	"slices"
	"time"

	"fixpoint/internal/core/wire"
)

// If the files behind a login never stop changing, a request runs anyway after this many refusals.
const maxRefusals = 3

// A Pending is a request on its way. It must be waited for.
//
// An agent that is no longer what a new login would be refuses requests without running them. The
// first Wait to learn of that starts another agent and sends them all again, in their order.
type Pending struct {
	session *Session
	request *wire.Request
	done    func()
	sent    time.Time
	reply   *wire.Reply // all that is set, where a Plugin has brought it already

	// Guarded by the session's mu.
	after    *Pending // the request that it must follow, until that has been waited for
	agent    *agent   // leased
	call     *wire.Call
	err      error // from sending it again
	refusals int
}

// mayBeRefused is false in a plan, whose pending changes are held by the agent that Connect named.
// Any agent can write a line to the log.
func (p *Pending) mayBeRefused() bool {
	return p.request.Mode != wire.Plan && !p.request.LogOnly && p.refusals < maxRefusals
}

// sendTo passes the request to an agent, whose lease it takes over. The caller holds the session's mu.
func (p *Pending) sendTo(a *agent) error {
	s := p.session
	terms := wire.Terms{UnlessOutdated: p.mayBeRefused(), Outdates: a.opaque}
	if p.after != nil {
		terms.After = p.after.call
	}
	if s.crowded() {
		terms.Vacate = s.vacate
	}
	request := *p.request
	if request.Pythons != nil {
		request.LoginPath = a.loginPath
	}
	call, err := a.client.SendOn(terms, &request)
	if err != nil {
		s.machine.release(&a.lease)
		return err
	}
	if p.agent != nil {
		s.machine.release(&p.agent.lease)
	}
	p.agent = a
	p.call = call
	s.trace("request %s to agent %d", p.request.Module, a.id)
	return nil
}

// Wait returns the reply. If ctx ends first, the request is cancelled on the host.
func (p *Pending) Wait(ctx context.Context) (*wire.Reply, error) {
	if p.reply != nil {
		return p.reply, nil
	}
	s := p.session
	for {
		s.mu.Lock()
		call, err := p.call, p.err
		s.mu.Unlock()
		var reply *wire.Reply
		if err == nil {
			reply, err = call.Wait(ctx)
		}
		if !errors.Is(err, wire.ErrOutdated) {
			p.settle(reply)
			return reply, err
		}
		s.resend(ctx, p, call)
	}
}

func (p *Pending) settle(reply *wire.Reply) {
	s, m := p.session, p.session.machine
	s.mu.Lock()
	at := slices.Index(s.open, p)
	if at < 0 {
		s.mu.Unlock()
		return
	}
	s.open = slices.Delete(s.open, at, at+1)
	p.after = nil
	s.mu.Unlock()
	m.release(&p.agent.lease)
	p.done()
	if reply == nil {
		return
	}
	m.noteRoundTrip(time.Since(p.sent))
	m.notePasswords(reply.Passwords)
	if wire.Acted(p.request, reply) {
		m.host.noteChange()
		p.agent.ownChanges.Add(1)
	}
	s.trace("reply to %s after %s", p.request.Module, since(p.sent))
}

// resend replaces the agent that has refused a call of first.
func (s *Session) resend(ctx context.Context, first *Pending, refusedCall *wire.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first.call != refusedCall || first.err != nil { // another Wait has done it
		return
	}
	old := first.agent
	s.trace("replacing agent %d, since a new login would differ from it", old.id)
	s.machine.discard(s.become, old)
	first.refusals++
	var refused []*Pending
	for _, p := range s.open {
		willBe := p.mayBeRefused() && slices.Contains(refused, p.after)
		is := p.call.Refused() || willBe
		if p.agent == old && is {
			refused = append(refused, p)
		}
	}
	a, err := s.machine.agent(ctx, s.become, s.trace)
	if err == nil {
		defer s.machine.release(&a.lease)
	}
	for _, p := range refused {
		if err == nil {
			s.machine.hold(&a.lease)
			err = p.sendTo(a)
		}
		if errors.Is(err, wire.ErrNotSent) {
			err = errKeepsEnding
		}
		p.err = err
	}
}
