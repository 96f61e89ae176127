// Package journal is the layer that makes a check run into a plan, which remembers.
//
// Ansible's check mode forgets each pretended change at once. Here, a step that would run in check
// mode is sent in wire.Plan instead, and the agent lays the changes that it would make over the real
// state, where its later requests see them. But a machine has an agent for each user, and may be
// reached through several hosts. So the controller keeps every change in a journal per machine, and
// gives each request the entries that its agent has not seen.
//
// What a command, a package or a Python module would do is not known. They enter the journal as
// effects, with the names that they mention, and so does a step that is itself unknown. When a later
// step depends on something that such an entry may bring or alter, it is unknown too, and names the
// task behind that entry.
//
// A step with check_mode: false really runs. It cannot see the journal, so its answer proves nothing
// while changes are pending. Nor does it run if it may depend on ansible_check_mode, which a plan
// has as the real run will: the playbook may count on that variable to keep it from acting. Nor does a
// probe whose program is still to come with a package.
package journal

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/remote/transport"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// A Layer holds the journals of one run. The zero value is ready.
type Layer struct {
	task.Transparent
	journals   sync.Map // by task.Machine
	controller controllerFiles
}

func (l *Layer) journal(s *task.Step) *entries {
	machine := task.MachineOf(*s.Target)
	known, ok := l.journals.Load(machine)
	if !ok {
		known, _ = l.journals.LoadOrStore(machine, newEntries())
	}
	return known.(*entries)
}

// Admit implements task.Layer.
func (l *Layer) Admit(s *task.Step) error {
	if s.Mode == wire.Check || s.SawCheckMode {
		s.Mode = wire.Plan
	}
	// What these mention enters the journal with their reply, and the next item must see it.
	s.Alone = s.Alone || s.Module.Opaque && !leavesNoTrace(s)
	return nil
}

// leavesNoTrace reports whether the step would change nothing in a real run either: it is always
// in check mode, it only reads, or it is a command that says so.
func leavesNoTrace(s *task.Step) bool {
	isProbe := s.Harmless && s.Module.Command
	return s.AlwaysCheck || s.Module.ReadOnly || isProbe
}

// Before gives a request the changes that its agent has not seen.
func (l *Layer) Before(ctx context.Context, s *task.Step, c *task.Call) (err error) {
	request := c.Request
	readsBetterInPlan := s.Module.ReadOnly && request.Script == nil && l.journal(s).lastTask() != ""
	probesPending := s.Harmless && s.Module.Command && l.journal(s).bringsProgram(programOf(s.Args))
	if c.Way != task.BareShell && (s.SawCheckMode || readsBetterInPlan || probesPending) {
		s.Mode, request.Mode = wire.Plan, wire.Plan
	}
	if request.Mode != wire.Plan {
		return nil
	}
	request.Async = nil // there is nothing to wait for
	request.Harmless = request.Harmless && !s.SawCheckMode
	if c.Way != task.ThroughAgent {
		return nil
	}
	c.Agent, err = s.Access.Agent(ctx)
	if err != nil {
		return err
	}
	request.Forget = leavesNoTrace(s)
	request.Journal = l.journal(s).unseenBy(c.Agent)
	return nil
}

// programOf returns the first word of a command.
func programOf(args *value.Dict) string {
	line := cmp.Or(args.Text("_raw_params"), args.Text("cmd"), strings.Join(secret.Texts(args.Get("argv")), " "))
	for word := range strings.FieldsSeq(line) {
		return word
	}
	return ""
}

// After takes a reply into the journal. Its error says that the outcome is not known.
func (l *Layer) After(_ context.Context, s *task.Step, c *task.Call, reply *wire.Reply) error {
	journal := l.journal(s)
	if c.Request.Mode != wire.Plan {
		s.Pending = journal.lastTask()
		s.RanAhead = s.Pending != ""
		s.Unsure = s.Pending
		return nil
	}
	var overturner string
	if c.Request.Script != nil {
		overturner = judgeScript(s, journal, reply.Result)
	}
	awaits := c.Request.Awaits()
	s.Untried = s.Untried || awaits != "" // the rest of its template may fail
	ranNothing := s.Module.Command && slices.ContainsFunc(reply.Changes, isEffect)
	s.Untried = s.Untried || ranNothing || slices.ContainsFunc(reply.Changes, func(c change.Change) bool { return c.Unvalidated })
	if c.Request.Forget {
		s.Changes = nil
	} else {
		journal.add(c.Agent, s.Task, reply.Changes...)
		undeclared := len(reply.Changes) == 0 && reply.Result.Is("changed")
		if undeclared || slices.ContainsFunc(reply.Changes, isEffect) {
			journal.add(0, s.Task, effectOf(s))
		}
	}
	s.Pending = journal.lastTask()
	switch unknown := reply.Unknown; {
	case unknown != nil && unknown.ValuesOnly:
		s.Unsure = causeOf(s, journal, unknown)
	case unknown != nil:
		return &template.UnknownError{Task: cmp.Or(awaits, causeOf(s, journal, unknown))}
	case overturner != "":
		return &template.UnknownError{Task: overturner}
	}
	nameUnknowns(s, reply.Result)
	return nil
}

func isEffect(c change.Change) bool { return c.Kind == change.Effect && !c.Incidental }

// effectOf is the entry of a step whose work is not declared.
func effectOf(s *task.Step) change.Change {
	effect := change.Change{Kind: change.Effect, Name: s.Task, Unbounded: s.Module.Command}
	effect.Installs = s.Module.Command || s.Module.Downloads && !s.Args.Has("dest")
	if !s.Module.Command {
		for _, option := range task.Subjects() {
			effect.Mentions = append(effect.Mentions, secret.Texts(s.Args.Get(option))...)
		}
		effect.Mentions = append(effect.Mentions, pathsInHome(s, effect.Mentions)...)
		return effect
	}
	texts := secret.Texts(s.Args)
	effect.Mentions = append(change.PathsIn(texts...), pathsInHome(s, texts)...)
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) { // accounts, packages and services
			effect.Mentions = append(effect.Mentions, strings.TrimSuffix(strings.Trim(word, `"';`), ".service"))
		}
	}
	return effect
}

// judgeScript allows for a module that cannot see pending changes. It returns the task behind one to
// the very thing that the module is about, if there is one.
func judgeScript(s *task.Step, journal *entries, result *value.Dict) (overturner string) {
	for _, option := range task.Subjects() {
		name := s.Args.Text(option)
		if c, pending := journal.find(name); pending && name != "" && c.Kind != change.Effect {
			return c.Task
		}
	}
	if cause := journal.taskThatMayBring(); cause != "" && !result.Is("changed") && !result.Has("ansible_facts") {
		s.Unsure = cause
	}
	return ""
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
func (l *Layer) Settle(ctx context.Context, s *task.Step, e *task.Ending) {
	if s.Module == nil {
		return
	}
	e.DependsOn = cmp.Or(e.DependsOn, l.controller.excuse(e.Err))
	if !s.RunsOnController() && !leavesNoTrace(s) {
		defer l.controller.note(s, e)
	}
	if e.DependsOn == "" && s.Routed() {
		e.DependsOn = l.excuse(ctx, s, e)
	}
	if e.DependsOn == "" || s.RunsOnController() || leavesNoTrace(s) {
		return
	}
	s.Access.Locate()
	if s.Routed() {
		l.journal(s).add(0, s.Task, effectOf(s))
	}
}

// excuse returns the pending task that may prevent a step's failure, or "".
func (l *Layer) excuse(ctx context.Context, s *task.Step, e *task.Ending) string {
	journal := l.journal(s)
	if transport.IsBecomeRefusal(e.Err) && journal.lastTask() != "" && lacksAccount(ctx, s) {
		if c, pending := journal.find(s.Become.User); pending && (c.Kind == change.User || c.Kind == change.Group) {
			return c.Task
		}
		return journal.taskThatMayBring()
	}
	cannotSeeJournal := s.RanAhead || s.Module.Kind == resolve.Python
	if cannotSeeJournal && e.Err == nil && e.Result.Is("failed") {
		return journal.lastTask()
	}
	return ""
}

// lacksAccount asks the machine, as the login user, whether the user to become is missing.
func lacksAccount(ctx context.Context, s *task.Step) bool {
	ask := &wire.Request{Module: "command", Args: value.NewDict("argv", value.NewList("id", "--", cmp.Or(s.Become.User, "root")))}
	reply, err := s.Access.Pool(*s.Target).Session(*s.Target, remote.Become{}).Run(ctx, ask)
	return err == nil && reply.Result.Is("failed")
}
