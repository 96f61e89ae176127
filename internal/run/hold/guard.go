package hold

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/run/task"
)

// Progress keeps the results of an attempt's steps, so that another can finish it. They may hold secrets.
type Progress interface {
	// Earlier returns what earlier attempts have kept, in order.
	Earlier() []Done
	Keep(Done) error
}

// Done is a step that has run to its end.
type Done struct {
	Key
	Result string `json:"result"` // as JSON
}

// A Guard holds one run to a saved plan.
type Guard struct {
	task.Transparent
	// NoRemovals also keeps a native module from removing anything where its task was unknown.
	NoRemovals bool
	// WorkDir is set when the run is opened.
	WorkDir string

	salt     string
	steps    Steps
	progress Progress
	resumes  bool

	mu      sync.Mutex
	done    map[Key][]string
	open    map[string]bool   // hosts that have come to an include that the plan could not see into
	stopped map[string]string // by host, why
}

// NewGuard returns the layer for an attempt. progress may be nil. resumes says that an earlier attempt has begun.
func NewGuard(salt string, steps []*Step, progress Progress, resumes bool) *Guard {
	g := &Guard{
		salt: salt, steps: Index(steps), progress: progress, resumes: resumes,
		done: map[Key][]string{}, open: map[string]bool{}, stopped: map[string]string{},
	}
	if progress != nil {
		for _, done := range progress.Earlier() {
			g.done[done.Key] = append(g.done[done.Key], done.Result)
		}
	}
	return g
}

// Stopped returns the hosts that have stopped at something outside the plan.
func (g *Guard) Stopped() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(maps.Keys(g.stopped))
}

// Admit keeps a host that has stopped from going on, and a step that is done from running again.
func (g *Guard) Admit(s *task.Step) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if at, stopped := g.stopped[s.Host]; stopped {
		return task.Stop(fmt.Sprintf("not run: the host has stopped at %q", at))
	}
	s.Alone = true // no later item may be on its way when one is refused
	key := keyOf(s)
	if results := g.done[key]; len(results) > 0 {
		g.done[key] = results[1:]
		result, err := value.ParseJSON(results[0])
		s.Replay, _ = result.(*value.Dict)
		return err
	}
	s.MaySend = func(commands []string) error { return g.maySend(s, commands) }
	actsByItself := s.Module.Reach(s.Args) == module.Power
	if step := g.steps.Find(key); actsByItself && s.Mode == wire.Live && !g.isFree(s, step) {
		return g.stop(s, "it would restart or stop the host")
	}
	return nil
}

// maySend stops the host before commands that the plan does not have go to its device.
func (g *Guard) maySend(s *task.Step, commands []string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	step := g.steps.Find(keyOf(s))
	allows := func(c Change) bool { return c.AllowsSending(commands, g.salt) }
	switch {
	case g.isFree(s, step), step != nil && slices.ContainsFunc(step.Changes, allows):
		return nil
	case step != nil && step.Failed:
		return errors.New(notTried)
	}
	return g.stop(s, "it would send other commands to the device than the plan has")
}

const notTried = "not tried, since the plan has this task fail"

// isFree reports whether a step may do anything. The caller holds the lock.
func (g *Guard) isFree(s *task.Step, step *Step) bool {
	if step == nil {
		return g.open[s.Host]
	}
	return step.Leave != ""
}

func (g *Guard) stop(s *task.Step, what string) error {
	g.stopped[s.Host] = s.Task
	return task.Stop("outside the plan: " + what)
}

// Before tells the agent what the step may change.
func (g *Guard) Before(_ context.Context, s *task.Step, c *task.Call) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	step := g.steps.Find(keyOf(s))
	if c.Request.Mode != wire.Live {
		return nil
	}
	if step != nil && step.Given != nil {
		if differing := step.Given.Differing(givenTo(s, c, g.salt, g.WorkDir)); differing != "" {
			return g.stop(s, "it would run with another "+differing+" than the plan has")
		}
	}
	if g.isFree(s, step) {
		if g.NoRemovals {
			c.Request.Hold = &wire.Hold{Free: true}
		}
		return nil
	}
	hold := &wire.Hold{Salt: g.salt, Trial: isOpaque(s, c) && !s.Module.ReadOnly}
	if step != nil {
		hold.Allowed = step.allowed()
	}
	if (c.Way == task.BareShell || s.Async) && len(hold.Allowed) == 0 {
		return g.stop(s, "it would run a command")
	}
	c.Request.Hold = hold
	return nil
}

// After stops the host at a change that the agent has refused.
func (g *Guard) After(_ context.Context, s *task.Step, _ *task.Call, reply *wire.Reply) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	step := g.steps.Find(keyOf(s))
	if reply.Problem == wire.OutsidePlan && step != nil && step.Failed {
		reply.Result.Update(value.NewDict("failed", true, "msg", notTried))
		return nil
	} else if reply.Problem == wire.OutsidePlan {
		return g.stop(s, g.describe(s, step, reply.Changes[len(reply.Changes)-1]))
	}
	// The interrupted attempt made the change without hearing of it, and its handlers are still due.
	if g.resumes && step != nil && step.Changed && step.Leave == "" && !reply.Result.Is("failed") {
		reply.Result.Set("changed", true)
	}
	return nil
}

// describe says how a refused change differs from the plan. It names no value, which may be secret:
// the change itself is in the step's event.
func (g *Guard) describe(s *task.Step, step *Step, refused change.Change) string {
	if refused.Kind == change.Effect && s.Module.Command {
		return "it would run a command that the plan does not have"
	} else if refused.Kind == change.Effect {
		return "it would change something, and the plan has no change here"
	}
	thing := fmt.Sprintf("the %s %s", refused.Kind, refused.Name)
	actual := change.Expect(refused, g.salt)
	var planned []change.Expected
	if step != nil {
		planned = step.allowed()
	}
	at := slices.IndexFunc(planned, func(e change.Expected) bool { return e.Concerns(actual) })
	if at < 0 {
		return "it would change " + thing + ", and the plan has no such change"
	}
	differing := slices.DeleteFunc(actual.Alters, func(facet string) bool {
		return planned[at].After[facet] == change.Any || planned[at].After[facet] == actual.After[facet]
	})
	if len(differing) == 0 {
		return thing + " no longer holds what the plan would replace"
	}
	return fmt.Sprintf("it would leave %s with another %s than the plan has", thing, strings.Join(differing, " and "))
}

// Settle keeps the result of a step that must not run again, or that later steps may read.
func (g *Guard) Settle(_ context.Context, s *task.Step, e *task.Ending) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if step := g.steps.Find(keyOf(s)); step != nil && step.Leave == UnknownTasks {
		g.open[s.Host] = true
	}
	succeeded := e.Err == nil && !e.Result.Is("failed")
	matters := e.Result.Is("changed") || s.Registers || s.Module != nil && s.Module.Command
	if g.progress == nil || s.Replay != nil || !s.Called && !s.OnDevice || !succeeded || !matters {
		return
	}
	result := e.Result.Copy()
	result.Delete("diff")
	text, err := value.JSONStyle{}.Encode(result)
	if err == nil {
		err = g.progress.Keep(Done{keyOf(s), text})
	}
	if err != nil {
		e.Result.Set("warnings", value.NewList(fmt.Sprintf("If this run is interrupted, this task will run again: %v", err)))
	}
}
