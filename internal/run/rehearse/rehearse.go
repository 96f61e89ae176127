// Package rehearse is the layer that runs each step in a throwaway view of its machine.
//
// The first step that is routed to a machine has root's agent there build the view (see package
// view), and from then on every login goes into it. Tasks run for real, and know no difference.
//
// A view holds files, accounts, packages and services. A step that reaches further is held back: it
// is not run, and is unknown. Most are known by their module's declaration, or by being sent to the
// controller. The others are found by the agent in the view, when they fail after asking for what the
// view lacks. One that asks and succeeds keeps its status, and what it tells is unknown. A later step
// that misses something which a held-back one could have brought is unknown too.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

const onController task.HeldBack = "it would run on the controller"

// A Layer rehearses one run.
type Layer struct {
	views *Views
	held  held
}

// New returns a layer that uses the given views, and builds those that are missing.
func New(views *Views) *Layer { return &Layer{views: views} }

// Admit holds back what no view can contain.
func (l *Layer) Admit(s *task.Step) error {
	if s.RunsOnController() {
		return nil
	}
	switch strings.TrimPrefix(s.Access.Connection(), "ansible.netcommon.") {
	case "network_cli", "netconf", "httpapi", "grpc":
		return task.HeldBack("a network device cannot be rehearsed")
	}
	switch s.Module.Reach(s.Args) {
	case module.Power:
		return task.HeldBack("it would restart or stop the host")
	case module.ControllerFiles:
		return task.HeldBack("it would write on the controller")
	case module.OwnConnection:
		return task.HeldBack("it makes a connection of its own, which would reach the real host")
	case module.Mounts:
		return task.HeldBack("it would change the host's mounts")
	case module.Nothing:
	}
	return nil
}

// Route points a target at its machine's view. The controller has none, and may only be read.
func (l *Layer) Route(ctx context.Context, s *task.Step, to remote.Target) (remote.Target, error) {
	if s.DelegatedToController(to) {
		if onlyReads(s) {
			return to, nil
		}
		return to, onController
	}
	view, err := l.views.of(ctx, s, to)
	if _, lost := errors.AsType[*remote.UnreachableError](err); err == nil || lost {
		to.View = view
		return to, err
	}
	// Not wrapped: a host with no agent must not be reached without one.
	refusal := fmt.Sprintf("no view of %s can be built, so nothing was run there: %v", to.Name, err)
	if s.Delegate != "" && s.Delegate != s.Host {
		return to, task.HeldBack(refusal)
	}
	return to, errors.New(refusal)
}

func onlyReads(s *task.Step) bool {
	return s.Module != nil && s.Module.Kind == resolve.Native && s.Module.ReadOnly && s.Become == (remote.Become{})
}

// Before lets a module whose job is to download do so, and starts the host's services that a step names.
func (l *Layer) Before(ctx context.Context, s *task.Step, c *task.Call) error {
	if c.Way == task.OnController {
		return onController
	}
	c.Request.Downloads = s.Module.Downloads
	mayNameService := s.Module.Command || s.Args.Has("name") || s.Args.Has("service") || s.Args.Has("unit")
	if !mayNameService || !s.Routed() || s.Target.View == nil {
		return nil
	}
	woken, err := s.Target.View.Run(ctx, &wire.Request{Wake: true, Module: s.Module.Name, Args: s.Args})
	s.Prepared = err == nil && woken.Result.Is("changed")
	return err
}

// After takes a reply from the view. Its error says that the step was held back there.
func (l *Layer) After(ctx context.Context, s *task.Step, c *task.Call, reply *wire.Reply) error {
	if reply.HeldBack != "" {
		return task.HeldBack(reply.HeldBack)
	}
	l.held.noteReply(s, reply)
	if reply.Blind != "" {
		s.Unsure = s.Task
		s.Untried = true
	}
	facts := reply.Result.Dict("ansible_facts")
	if c.Request.Module != "setup" || facts == nil || s.Target.View == nil {
		return nil
	}
	return useHostsFacts(ctx, s.Target.View, c.Request.Args, facts)
}

// Settle remembers what was held back, and lets it excuse a later failure.
func (l *Layer) Settle(_ context.Context, s *task.Step, e *task.Ending) {
	if e.DependsOn == template.HeldCommand {
		e.DependsOn = s.Task
		e.HeldBack = "a lookup would run a command on the controller"
	}
	excuse := l.held.excuse(s, e)
	if e.DependsOn == "" && e.Result.Is("failed") {
		e.DependsOn = excuse
	}
	if e.DependsOn != "" && s.Module != nil {
		l.held.note(s, e.HeldBack == onController)
	}
}
