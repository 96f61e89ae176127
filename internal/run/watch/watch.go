// Package watch is the layer that observes a machine around each step that does not declare what
// it changes: a command, a request to an API, a Python module.
//
// An agent of its own, root's if it can be, looks at the machine before such a step and again after
// it (see package observe), and what differs joins the step's changes. A look is slow, so the one
// after a step serves as the one before the next if nothing has run in between. Whatever moves
// between two looks with no step to explain it is noise, and is not blamed on any.
package watch

import (
	"context"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/run/task"
)

// Options say how machines are observed.
type Options struct {
	Ignore []string // folders and patterns
	// Confirm waits after each step, to leave out what goes on changing by itself.
	Confirm bool
	// LearnNoise takes what moves while no step runs for noise, and leaves it out from then on.
	LearnNoise bool
	// Contacts also finds out which services a step has talked to.
	Contacts bool
	// Whole also counts what is removed from logs and caches, and lists many more changes.
	Whole bool
	// Narrow walks only /etc and what a step names, which is quick, and safe from a busy host's other work.
	Narrow bool
}

// look returns the request for a look around a step.
func (o Options) look(s *task.Step) wire.Observe {
	look := wire.Observe{Ignore: o.Ignore, Contacts: o.Contacts, Whole: o.Whole}
	if o.Narrow {
		look.Only = append(change.PathsIn(secret.Texts(s.Args)...), "/etc")
	}
	return look
}

// A Layer watches one run.
type Layer struct {
	task.Transparent
	options  Options
	machines *Machines
	watched  sync.Map // the steps that are being watched
}

// New returns a layer that goes on from what machines has seen.
func New(machines *Machines, options Options) *Layer {
	return &Layer{options: options, machines: machines}
}

// Admit keeps the items of a loop apart where each must be watched.
func (l *Layer) Admit(s *task.Step) error {
	s.Alone = s.Alone || s.Module.Opaque
	return nil
}

// isUndeclared reports whether a call may do things that its reply does not tell.
func isUndeclared(c *task.Call) bool {
	if c.Way == task.BareShell || c.Request.Script != nil {
		return true // a Python module may act even in check mode
	}
	declared, _ := catalog.Find(c.Request.Module)
	return declared.Opaque && c.Request.Mode == wire.Live
}

// Before looks at the machine ahead of the step's first undeclared call.
func (l *Layer) Before(ctx context.Context, s *task.Step, c *task.Call) error {
	if s.Prepared {
		l.machines.of(s).noteDisturbance()
		s.Prepared = false
	}
	if s.Observation != nil || !isUndeclared(c) {
		return nil
	}
	if l.options.Contacts && c.Way == task.ThroughAgent { // a login talks to services too
		if _, err := s.Access.Agent(ctx); err != nil {
			return err
		}
	}
	s.Observation = &event.Observation{}
	if s.DelegatedToController(*s.Target) {
		s.Observation.Missed = "it ran on the controller"
	} else if l.machines.of(s).begin(ctx, s, l.options) {
		l.watched.Store(s, true)
	}
	return nil
}

// After tells the machine of a call that has run unwatched.
func (l *Layer) After(_ context.Context, s *task.Step, c *task.Call, reply *wire.Reply) error {
	if _, watched := l.watched.Load(s); !watched {
		l.machines.of(s).noteActivity(c.Request.Mode, reply)
	}
	return nil
}

// Settle adds to the step's changes what has happened on its machine since Before.
func (l *Layer) Settle(ctx context.Context, s *task.Step, _ *task.Ending) {
	if _, watched := l.watched.LoadAndDelete(s); !watched {
		return
	}
	seen := l.machines.of(s).end(ctx, s, l.options)
	if !wasNeedless(s) {
		s.Changes = append(s.Changes, seen...)
	}
}

// wasNeedless reports whether creates or removes kept a command from running, so that it recorded no effect.
func wasNeedless(s *task.Step) bool {
	return s.Module.Command && s.Module.Kind == resolve.Native && !s.Async && len(s.Changes) == 0
}
