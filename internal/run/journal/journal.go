// Package journal is the layer that makes a check run into a plan, which remembers.
//
// Ansible's check mode forgets each pretended change at once. Here, a step that would run in check
// mode is sent in wire.Plan instead, and the agent lays the changes that it would make over the real
// state, where its later requests see them. But a machine has an agent for each user, and may be
// reached through several hosts. So the controller keeps every change in a journal per machine, and
// gives each request the entries that its agent has not seen.
//
// What a command, a package or a Python module would do is not known. They enter the journal as
// effects, and so does a step that is itself unknown. When a later step fails for want of something
// that such an entry may bring, it is unknown too, and names the task behind that entry.
//
// A step with check_mode: false really runs. It cannot see the journal, so its failure proves
// nothing while changes are pending.
package journal

import (
	"cmp"
	"context"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote/transport"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// A Layer holds the journals of one run. The zero value is ready.
type Layer struct {
	task.Transparent
	journals sync.Map // by task.Machine
}

func (l *Layer) journal(s *task.Step) *entries {
	machine := task.MachineOf(*s.Target)
	known, ok := l.journals.Load(machine)
	if !ok {
		known, _ = l.journals.LoadOrStore(machine, &entries{sent: map[uint64]int{}})
	}
	return known.(*entries)
}

// Admit implements task.Layer.
func (l *Layer) Admit(s *task.Step) error {
	if s.Mode == wire.Check {
		s.Mode = wire.Plan
	}
	return nil
}

// leavesNoTrace reports whether the step would change nothing in a real run either: it is always
// in check mode, or it is a command that says so.
func leavesNoTrace(s *task.Step) bool {
	isProbe := s.Harmless && s.Module.Command
	return s.AlwaysCheck || isProbe
}

// Before gives a request the changes that its agent has not seen.
func (l *Layer) Before(ctx context.Context, s *task.Step, c *task.Call) (err error) {
	request := c.Request
	if request.Mode != wire.Plan {
		return nil
	}
	request.Async = nil // there is nothing to wait for
	if c.Way != task.ThroughAgent {
		return nil
	}
	c.Agent, err = s.Access.Agent(ctx)
	if err != nil {
		return err
	}
	request.Forget = leavesNoTrace(s)
	if request.Forget {
		request.Journal = l.journal(s).all()
	} else {
		request.Journal = l.journal(s).unseenBy(c.Agent)
	}
	return nil
}

// After takes a reply into the journal. Its error says that the outcome is not known.
func (l *Layer) After(_ context.Context, s *task.Step, c *task.Call, reply *wire.Reply) error {
	journal := l.journal(s)
	undeclared := len(reply.Changes) == 0 && reply.Result.Is("changed")
	switch {
	case c.Request.Mode != wire.Plan:
		s.Pending = journal.lastTask()
		s.RanAhead = s.Pending != ""
		return nil
	case c.Request.Forget:
		s.Changes = nil
	case undeclared:
		journal.addEffect(s.Task)
	default:
		journal.add(c.Agent, s.Task, reply.Changes)
	}
	s.Pending = journal.lastTask()
	if reply.Unknown != nil {
		return &template.UnknownError{Task: causeOf(s, journal, reply.Unknown)}
	}
	nameUnknowns(s, reply.Result)
	return nil
}

func causeOf(s *task.Step, journal *entries, unknown *wire.Unknown) string {
	if unknown.After == "" && s.Module.Kind == resolve.Python {
		return s.Task
	}
	return cmp.Or(journal.taskOf(unknown.After), s.Task)
}

// nameUnknowns makes the step the cause of what its result leaves open.
func nameUnknowns(s *task.Step, result *value.Dict) {
	if s.Async {
		result.Update(value.NewDict("ansible_job_id", value.Unknown{}, "started", true, "finished", value.Unknown{}))
	}
	for name, v := range result.Named() {
		if v == (value.Unknown{}) {
			result.Set(name, value.Unknown{Task: s.Task})
		}
	}
}

// Settle turns a failure that pending changes may prevent into an unknown, and enters what an
// unknown step might do.
func (l *Layer) Settle(_ context.Context, s *task.Step, e *task.Ending) {
	if s.Module == nil {
		return
	}
	if e.DependsOn == "" && s.Routed() {
		e.DependsOn = l.excuse(s, e)
	}
	if e.DependsOn == "" || s.RunsOnController() || leavesNoTrace(s) {
		return
	}
	s.Access.Locate()
	if s.Routed() {
		l.journal(s).addEffect(s.Task)
	}
}

// excuse returns the pending task that may prevent a step's failure, or "".
func (l *Layer) excuse(s *task.Step, e *task.Ending) string {
	if transport.IsUnknownUser(e.Err) {
		return l.journal(s).taskThatMayAdd(s.Become.User)
	}
	cannotSeeJournal := s.RanAhead || s.Module.Kind == resolve.Python
	if cannotSeeJournal && e.Err == nil && e.Result.Is("failed") {
		return l.journal(s).lastTask()
	}
	return ""
}
