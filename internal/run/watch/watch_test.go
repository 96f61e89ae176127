package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

// A fakeWatcher sees one new file at each look, and notes how it was asked.
type fakeWatcher struct {
	looks []wire.Observe
	fails bool
}

func (w *fakeWatcher) Run(_ context.Context, request *wire.Request) (*wire.Reply, error) {
	if w.fails {
		return nil, errors.New("gone")
	}
	w.looks = append(w.looks, *request.Observe)
	seen := change.Change{Kind: change.File, Name: fmt.Sprint("/seen", len(w.looks)), Observed: true}
	return &wire.Reply{Result: value.NewDict("root", true), Changes: []change.Change{seen}}, nil
}

func newLayer(w *fakeWatcher, options Options) *Layer {
	start := func(context.Context, *task.Step, wire.Observe) (watcher, error) { return w, nil }
	return New(&Machines{start: start}, options)
}

// pass takes a step with one call through the layer. Its module records the given changes.
func pass(t *testing.T, l *Layer, s *task.Step, call task.Call, recorded ...change.Change) {
	t.Helper()
	s.Target = cmp.Or(s.Target, &remote.Target{})
	if s.Module == nil {
		declared, _ := catalog.Find(call.Request.Module)
		s.Module = &resolve.Module{Kind: resolve.Native, Traits: declared.Traits}
	}
	err := errors.Join(l.Admit(s), l.Before(t.Context(), s, &call))
	s.Changes = recorded
	if err := errors.Join(err, l.After(t.Context(), s, &call, &wire.Reply{Result: value.NewDict(), Changes: recorded})); err != nil {
		t.Fatal(err)
	}
	l.Settle(t.Context(), s, &task.Ending{})
}

func call(module string, mode wire.Mode) task.Call {
	return task.Call{Request: &wire.Request{Module: module, Mode: mode}}
}

func TestWhatIsWatched(t *testing.T) {
	ran := change.Change{Kind: change.Effect, Name: "ran"}
	script := task.Call{Request: &wire.Request{Mode: wire.Check, Script: &wire.Script{}}}
	local := remote.Target{Connection: "local"}
	for _, c := range []struct {
		name     string
		step     task.Step
		call     task.Call
		recorded []change.Change
		fails    bool
		want     string
	}{
		{name: "a module that declares its changes", call: call("copy", wire.Live), want: "unwatched"},
		{name: "a command", call: call("command", wire.Live), recorded: []change.Change{ran}, want: "ran /seen2"},
		{name: "a command that creates has kept from running", call: call("command", wire.Live), want: ""},
		{name: "a command in check mode", call: call("command", wire.Check), want: "unwatched"},
		{name: "a Python module in check mode", call: script, want: "/seen2"},
		{name: "the bare shell", call: task.Call{Way: task.BareShell, Request: &wire.Request{}}, want: "/seen2"},
		{name: "the controller", step: task.Step{Delegate: "localhost", Target: &local}, call: script, want: "it ran on the controller"},
		{name: "a lost watcher", call: script, fails: true, want: "the host could not be watched: gone"},
	} {
		pass(t, newLayer(&fakeWatcher{fails: c.fails}, Options{}), &c.step, c.call, c.recorded...)
		got := "unwatched"
		if c.step.Observation != nil {
			got = c.step.Observation.Missed
		}
		for _, seen := range c.step.Changes {
			got += " " + seen.Name
		}
		if got = strings.TrimSpace(got); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
		if wantsAlone := c.call.Request.Module == "command"; c.step.Alone != wantsAlone {
			t.Errorf("%s: Alone is %v", c.name, c.step.Alone)
		}
	}
}

func TestOnlyWhatMovesUnexplainedIsNoise(t *testing.T) {
	written := []change.Change{{Kind: change.File, Name: "/etc/a"}}
	for _, c := range []struct {
		name    string
		options Options
		between []change.Change
		quiet   bool
	}{
		{"after a task that changed nothing", Options{LearnNoise: true}, nil, true},
		{"after a task that changed a file", Options{LearnNoise: true}, written, false},
		{"in a run that learns no noise", Options{}, nil, false},
	} {
		w := &fakeWatcher{}
		l := newLayer(w, c.options)
		pass(t, l, &task.Step{}, call("command", wire.Live))
		pass(t, l, &task.Step{}, call("copy", wire.Live), c.between...)
		pass(t, l, &task.Step{}, call("command", wire.Live))
		if len(w.looks) != 4 || w.looks[0].Quiet || w.looks[2].Quiet != c.quiet {
			t.Errorf("%s: the looks were %+v", c.name, w.looks)
		}
	}
}
