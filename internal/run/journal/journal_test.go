package journal

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"fixpoint/internal/action"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// A host is the Access of a step that meets a given agent.
type host struct {
	task.Access
	step  *task.Step
	agent uint64
}

func (h host) Agent(context.Context) (uint64, error) { return h.agent, nil }
func (h host) Locate()                               { h.step.Target = web1() }

func web1() *remote.Target { return &remote.Target{Connection: "ssh", Host: "web1"} }

func newStep(name string, agent uint64, adjust ...func(*task.Step)) *task.Step {
	s := &task.Step{Task: name, Module: &resolve.Module{Kind: resolve.Native}, Mode: wire.Check}
	s.Target = web1()
	s.Access = host{step: s, agent: agent}
	for _, f := range adjust {
		f(s)
	}
	return s
}

// pass takes a step through the layer with the given reply, and returns its request and the error from After.
func pass(t *testing.T, l *Layer, s *task.Step, reply wire.Reply) (*wire.Request, error) {
	t.Helper()
	if err := l.Admit(s); err != nil {
		t.Fatal(err)
	}
	call := &task.Call{Request: &wire.Request{Mode: s.Mode}}
	if err := l.Before(t.Context(), s, call); err != nil {
		t.Fatal(err)
	}
	reply.Result = cmp.Or(reply.Result, value.NewDict())
	return call.Request, l.After(t.Context(), s, call, &reply)
}

func writes(path string) wire.Reply {
	return wire.Reply{Changes: []change.Change{{Kind: change.File, Name: path}}}
}

func probe(s *task.Step) {
	s.Harmless = true
	s.Module.Command = true
}

func live(s *task.Step) { s.Mode = wire.Live }

func TestEachAgentIsGivenWhatItLacks(t *testing.T) {
	elsewhere := func(s *task.Step) { s.Target.Host = "web2" }
	byItsPort := func(s *task.Step) { s.Target.Port = 22 }
	var l Layer
	for _, c := range []struct {
		step  *task.Step
		reply wire.Reply
		given string
	}{
		{newStep("first", 1), writes("/a"), ""},
		{newStep("the same agent", 1), writes("/b"), ""},
		{newStep("another user", 2, byItsPort), writes("/c"), "/a /b"},
		{newStep("another machine", 3, elsewhere), writes("/d"), ""},
		{newStep("a probe", 1, probe), writes("/forgotten"), "/c"},
		{newStep("really run", 1, live), writes("/real"), ""},
		{newStep("undeclared", 1), wire.Reply{Result: value.NewDict("changed", true)}, ""},
		{newStep("last", 1), wire.Reply{}, "undeclared"},
	} {
		request, err := pass(t, &l, c.step, c.reply)
		var given []string
		for _, entry := range request.Journal {
			given = append(given, entry.Name)
		}
		if got := strings.Join(given, " "); got != c.given || err != nil {
			t.Errorf("%s was given %q, want %q: %v", c.step.Task, got, c.given, err)
		}
		if wantsPlan := c.step.Task != "really run"; (request.Mode == wire.Plan) != wantsPlan || c.step.RanAhead == wantsPlan {
			t.Errorf("%s has the mode %d, and RanAhead %v", c.step.Task, request.Mode, c.step.RanAhead)
		}
	}
}

func python(s *task.Step) { s.Module.Kind = resolve.Python }

func TestAnUnknownReplyNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		step        *task.Step
		after, want string
	}{
		{newStep("reads", 1), "/a", "one"},
		{newStep("reads", 1), "", "two"},
		{newStep("cannot say", 1, python), "", "cannot say"},
	} {
		var l Layer
		_, _ = pass(t, &l, newStep("one", 1), writes("/a"))
		_, _ = pass(t, &l, newStep("two", 1), writes("/b"))
		_, err := pass(t, &l, c.step, wire.Reply{Unknown: &wire.Unknown{After: c.after}})
		if unknown, ok := errors.AsType[*template.UnknownError](err); !ok || unknown.Task != c.want {
			t.Errorf("after %q: %v, want it to depend on %q", c.after, err, c.want)
		}
	}
}

func TestSettle(t *testing.T) {
	failed := value.NewDict("failed", true)
	ranAhead := func(s *task.Step) { s.RanAhead = true }
	unrouted := func(s *task.Step) { s.Target = nil }
	local := func(s *task.Step) { s.Module.Action = &action.Declaration{Local: true} }
	for _, c := range []struct {
		step            *task.Step
		ending          task.Ending
		dependsOn, last string
	}{
		{newStep("a native failure", 1), task.Ending{Result: failed}, "", "pending"},
		{newStep("a Python failure", 1, python), task.Ending{Result: failed}, "pending", "a Python failure"},
		{newStep("a real failure", 1, ranAhead), task.Ending{Result: failed}, "pending", "a real failure"},
		{newStep("a mistake", 1, python), task.Ending{Result: failed, Err: errors.New("undefined")}, "", "pending"},
		{newStep("unknown", 1, unrouted), task.Ending{DependsOn: "ask"}, "ask", "unknown"},
		{newStep("an unknown probe", 1, probe), task.Ending{DependsOn: "ask"}, "ask", "pending"},
		{newStep("an unknown debug", 1, local), task.Ending{DependsOn: "ask"}, "ask", "pending"},
	} {
		var l Layer
		_, _ = pass(t, &l, newStep("pending", 1), writes("/a"))
		l.Settle(t.Context(), c.step, &c.ending)
		if last := l.journal(c.step).lastTask(); c.ending.DependsOn != c.dependsOn || last != c.last {
			t.Errorf("%s depends on %q, and the last entry is of %q", c.step.Task, c.ending.DependsOn, last)
		}
	}
}

func TestAFileIsKeptOnceHoweverOftenItIsEdited(t *testing.T) {
	j := newEntries()
	state := change.FileState{Type: change.Regular, Links: 1, Content: []byte("text"), HasContent: true}
	for range 3 {
		j.add(1, "edit", change.Change{Kind: change.File, Name: "/a", File: &change.Step[change.FileState]{Before: state, After: state}})
	}
	for i, c := range j.unseenBy(2) {
		if c.File.Before.HasContent || c.File.After.HasContent != (i == 2) {
			t.Errorf("entry %d has %+v", i, c.File)
		}
	}
}
