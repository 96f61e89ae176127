package rehearse

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/config"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

type connection struct {
	task.Access
	name string
}

func (c connection) Connection() string { return c.name }

func newStep(t *testing.T, module string, args ...value.Value) *task.Step {
	t.Helper()
	cfg, err := config.LoadFile(config.World{WorkDir: t.TempDir()}, "")
	if err != nil {
		t.Fatal(err)
	}
	found, err := resolve.New(cfg).Find(module, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &task.Step{Task: module, Host: "web1", Module: found, Args: value.NewDict(args...), Access: connection{name: "ssh"}}
}

func outcome(err error) string {
	if _, held := errors.AsType[task.HeldBack](err); held {
		return "held back"
	} else if _, lost := errors.AsType[*remote.UnreachableError](err); lost {
		return "unreachable"
	} else if err != nil {
		return "failed"
	}
	return "runs"
}

func TestAdmit(t *testing.T) {
	onDevice := func(s *task.Step) *task.Step {
		s.Access = connection{name: "ansible.netcommon.network_cli"}
		return s
	}
	for want, steps := range map[string][]*task.Step{
		"runs": {newStep(t, "command"), newStep(t, "mount", "state", "present"), onDevice(newStep(t, "debug"))},
		"held back": {
			newStep(t, "reboot"), newStep(t, "fetch"), newStep(t, "synchronize"),
			newStep(t, "mount", "state", "mounted"), onDevice(newStep(t, "ios_command")),
		},
	} {
		for _, s := range steps {
			if got := outcome(New(&Views{}).Admit(s)); got != want {
				t.Errorf("%s %s: %s, want %s", s.Task, value.Repr(s.Args), got, want)
			}
		}
	}
}

func TestRoute(t *testing.T) {
	builds := map[string]int{}
	l := New(&Views{build: func(_ context.Context, _ *task.Step, to remote.Target) (*remote.View, error) {
		builds[to.Host]++
		switch to.Host {
		case "old":
			return nil, &remote.NoAgentError{}
		case "down":
			return nil, &remote.UnreachableError{Err: errors.New("refused")}
		}
		return &remote.View{}, nil
	}})
	for _, c := range []struct {
		module, delegate, address, become, want string
	}{
		{"command", "", "web1", "", "runs"},
		{"command", "", "web1", "app", "runs"},
		{"command", "", "old", "", "failed"},
		{"command", "db", "old", "", "held back"},
		{"command", "", "down", "", "unreachable"},
		{"command", "localhost", "", "", "held back"},
		{"stat", "localhost", "", "", "runs"},
		{"stat", "localhost", "", "root", "held back"},
	} {
		s := newStep(t, c.module)
		s.Delegate = c.delegate
		s.Become.User = c.become
		target := remote.Target{Connection: "ssh", Host: c.address}
		if c.address == "" {
			target.Connection = "local"
		}
		routed, err := l.Route(t.Context(), s, target)
		if _, bare := errors.AsType[*remote.NoAgentError](err); bare || outcome(err) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
		if err == nil && c.address != "" && routed.View == nil {
			t.Errorf("%+v would reach the real host", c)
		}
	}
	if want := map[string]int{"web1": 1, "old": 1, "down": 1}; !maps.Equal(builds, want) {
		t.Errorf("views were built %v times", builds)
	}
}

func TestOnlyModulesThatDownloadMay(t *testing.T) {
	for module, want := range map[string]bool{"apt": true, "get_url": true, "git": true, "command": false, "uri": false} {
		call := &task.Call{Request: &wire.Request{}}
		if err := New(&Views{}).Before(t.Context(), newStep(t, module), call); err != nil || call.Request.Downloads != want {
			t.Errorf("%s: Downloads is %v: %v", module, call.Request.Downloads, err)
		}
	}
}

type realFacts struct{ *value.Dict }

func (f realFacts) Run(context.Context, *wire.Request) (*wire.Reply, error) {
	return &wire.Reply{Result: value.NewDict("ansible_facts", f.Dict)}, nil
}

func TestFactsAreTheHosts(t *testing.T) {
	facts := value.NewDict("ansible_interfaces", "lo", "ansible_nodename", "renamed", "ansible_python", "view's")
	real := value.NewDict("ansible_interfaces", "lo eth0", "ansible_nodename", "web1", "ansible_python", "host's",
		"ansible_eth0", value.NewDict("device", "eth0"), "ansible_unasked", 1)
	if err := useHostsFacts(t.Context(), realFacts{real}, value.NewDict(), facts); err != nil {
		t.Fatal(err)
	}
	const want = `{'ansible_interfaces': 'lo eth0', 'ansible_nodename': 'renamed', 'ansible_python': "view's", 'ansible_eth0': {'device': 'eth0'}}`
	if got := value.Repr(facts); got != want {
		t.Error(got)
	}
}

func TestOnlyWhatCouldHaveBroughtAThingExcusesItsAbsence(t *testing.T) {
	for _, c := range []struct {
		held    *task.Step
		problem wire.Problem
		lacks   string
		excused bool
	}{
		{newStep(t, "command"), wire.Missing, "", true},
		{newStep(t, "command"), wire.OtherProblem, "/opt/tool", true},
		{newStep(t, "command"), wire.OtherProblem, "", false},
		{newStep(t, "fetch", "dest", "/opt"), wire.Missing, "/opt/tool", false},
		{newStep(t, "reboot"), wire.Missing, "/opt/tool", false},
		{newStep(t, "wait_for"), wire.Missing, "/opt/tool", false},
		{newStep(t, "synchronize", "dest", "/opt"), wire.Missing, "/opt/tool", true},
		{newStep(t, "synchronize", "dest", "/srv"), wire.Missing, "/opt/tool", false},
	} {
		l := New(&Views{})
		l.Settle(t.Context(), c.held, &task.Ending{DependsOn: c.held.Task, HeldBack: "held"})
		later := newStep(t, "shell")
		reply := &wire.Reply{Result: value.NewDict("failed", true), Problem: c.problem, Lacks: strings.Fields(c.lacks)}
		ending := task.Ending{Result: reply.Result}
		_ = l.After(t.Context(), later, &task.Call{Request: &wire.Request{}}, reply)
		l.Settle(t.Context(), later, &ending)
		if (ending.DependsOn != "") != c.excused {
			t.Errorf("after %s %s, missing %q: it depends on %q", c.held.Task, value.Repr(c.held.Args), c.lacks, ending.DependsOn)
		}
	}
}
