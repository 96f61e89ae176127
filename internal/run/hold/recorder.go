package hold

import (
	"context"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/run/task"
)

// A Recorder notes the steps of one run.
type Recorder struct {
	task.Transparent
	Salt      string
	Rehearsed bool
	// Again says that the plan has been made before, so what it has really done then is not done twice.
	Again bool
	// Project is set when the run is opened.
	Project *project.Project

	mu    sync.Mutex
	index Steps
	steps []*Step
}

// Steps returns what has been noted, in order.
func (r *Recorder) Steps() []*Step { return r.steps }

func keyOf(s *task.Step) Key { return Key{s.Host, s.Use, s.Item} }

// step returns the note of a step, which a handler that runs twice shares. The caller holds the lock.
func (r *Recorder) step(s *task.Step) *Step {
	key := keyOf(s)
	if r.index[key] == nil {
		if r.index == nil {
			r.index = Steps{}
		}
		r.index[key] = &Step{Key: key, Task: s.Task}
		r.steps = append(r.steps, r.index[key])
	}
	return r.index[key]
}

// Admit keeps a task with check_mode: false from acting again, unless it says that it changes nothing.
func (r *Recorder) Admit(s *task.Step) error {
	if r.Again && !r.Rehearsed && s.Mode == wire.Live && !s.Harmless && !s.Module.ReadOnly && !s.Module.IsLocal() {
		s.Mode = wire.Plan
	}
	return nil
}

// Before asks the agent to note each change, and notes what the step is given.
func (r *Recorder) Before(_ context.Context, s *task.Step, c *task.Call) error {
	if !s.AlwaysCheck {
		c.Request.Hold = &wire.Hold{Noting: true}
	}
	given := givenTo(s, c, r.Salt, r.Project.Config.WorkDir)
	r.mu.Lock()
	defer r.mu.Unlock()
	if step := r.step(s); step.Given == nil {
		step.Given = given
	} else {
		step.Given.Widen(given)
	}
	return nil
}

// After takes what the agent has noted.
func (r *Recorder) After(_ context.Context, s *task.Step, c *task.Call, reply *wire.Reply) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	step := r.step(s)
	ranForGood := c.Request.Mode == wire.Live && !r.Rehearsed // it says check_mode: false
	hasEffect := slices.ContainsFunc(reply.Changes, func(c change.Change) bool { return c.Kind == change.Effect && !c.Incidental })
	isListed := s.Module.Command && c.Request.Script == nil && c.Request.Async == nil
	switch {
	case s.AlwaysCheck:
	case ranForGood && s.Module.ReadOnly:
	case ranForGood, c.Way == task.BareShell, s.Async, hasEffect && !isListed:
		step.Leave = Undeclared
	case len(reply.Intents) == 0 && reply.Result.Is("changed") && isOpaque(s, c):
		step.Leave = Undeclared
	}
	for _, intent := range reply.Intents {
		if !ranForGood {
			step.Changes = append(step.Changes, r.note(s, intent))
		}
	}
	return nil
}

func (r *Recorder) note(s *task.Step, c change.Change) Change {
	label := c.Name
	if c.Kind == change.Effect && (s.NoLog || s.Access.RefusesDiff()) {
		label = "(hidden)"
	}
	return Change{Label: label, Observed: c.Observed && c.Kind == change.File, Expected: change.Expect(c, r.Salt)}
}

// Settle notes how a step has ended.
func (r *Recorder) Settle(_ context.Context, s *task.Step, e *task.Ending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	step := r.step(s)
	step.Changed = step.Changed || e.Result.Is("changed")
	step.Failed = step.Failed || e.Result.Is("failed")
	switch {
	case e.DependsOn != "" && (s.Module == nil || s.Module.Kind == resolve.Directive):
		step.Leave = UnknownTasks
	case e.DependsOn != "":
		step.Leave = Unknown
	case slices.ContainsFunc(s.Changes, func(c change.Change) bool { return c.Kind == change.Device }): // its commands are listed
	case s.Module != nil && !s.Module.IsLocal() && len(step.Changes) == 0 && e.Result.Is("changed") && !s.Called:
		step.Leave = Undeclared // such as a reboot
	}
	runsCommand := len(step.Changes) > 0 && s.Module != nil && s.Module.Command
	listsNothing := len(step.Changes) == 0 && step.Changed // such as a fetch
	if isHeld := step.Leave == Undeclared || step.Leave == "" && (runsCommand || listsNothing); !isHeld {
		step.Given = nil // the agent checks each of its changes, or nothing is known of it
	}
	for _, c := range s.Changes {
		if c.Kind == change.Device || c.Observed && reliesOn(s.Args, c) {
			step.Changes = append(step.Changes, r.note(s, c))
		} else if c.Observed && c.Kind == change.File && !c.Incidental {
			step.Wrote = append(step.Wrote, r.note(s, c))
		}
	}
}

// reliesOn reports whether a rehearsed command has altered a file that is the host's own, and not a
// service's working data: one in /etc, or one that the command names.
func reliesOn(args *value.Dict, c change.Change) bool {
	if c.Kind != change.File || c.Incidental || !c.File.Before.Exists() {
		return false
	}
	named := slices.ContainsFunc(change.PathsIn(secret.Texts(args)...), func(path string) bool { return change.Within(c.Name, path) })
	return named || strings.HasPrefix(c.Name, "/etc/")
}

// isOpaque reports whether a call may change things without telling the agent beforehand.
func isOpaque(s *task.Step, c *task.Call) bool {
	return c.Request.Script != nil || s.Module.Opaque && !s.Module.Command
}
