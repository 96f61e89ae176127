package engine

import (
	"errors"
	"slices"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// includes are the files or roles that one include task leads to. Hosts that ask for the same
// thing with the same loop variables go through it together.
type includes struct {
	ordered []*include
	byKey   map[string][]*include
}

type include struct {
	name  string // the file's path, or the role
	item  task.ItemResult
	index int // of the item in its loop
	hosts []*member
}

// add notes what a job includes, and reports whether the task is an include at all.
func (all *includes) add(r *round, m *member, outcome *task.Outcome) bool {
	if !r.task.Is("include_tasks") && !r.task.Is("include_role") {
		return false
	}
	if all.byKey == nil {
		all.byKey = map[string][]*include{}
	}
	for index, item := range outcome.Items {
		if item.Status != event.OK {
			continue
		}
		name := item.Args.Text("name")
		if r.task.Is("include_tasks") {
			name = r.project.Playbooks.FindTasks(r.play, r.task, value.Str(item.Args.Get("file")))
		}
		key := value.Repr(value.Tuple{name, item.Args, item.LoopVars})
		same := all.byKey[key]
		i := slices.IndexFunc(same, func(in *include) bool { return in.hosts[len(in.hosts)-1] != m })
		if i >= 0 {
			same[i].hosts = append(same[i].hosts, m)
			continue
		}
		fresh := &include{name: name, item: item, index: index, hosts: []*member{m}}
		all.ordered = append(all.ordered, fresh)
		all.byKey[key] = append(same, fresh)
	}
	return true
}

// load reads what the round has included, and sends each host through its share of that.
func (all *includes) load(r *round) {
	if len(all.ordered) == 0 {
		return
	}
	l := &layout{batch: r.batch}
	detours, unloadable := map[*member][]*stop{}, map[*member]bool{}
	for _, in := range all.ordered {
		loaded, err := r.loadInclude(in)
		if _, malformed := errors.AsType[*source.SyntaxError](err); malformed {
			r.abort(err)
			return
		} else if err != nil {
			r.failInclude(in, err, unloadable)
			continue
		}
		r.vars.SetRoles(loaded.Roles)
		if len(loaded.Handlers) > 0 {
			r.handlers = append(r.handlers, loaded.Handlers...)
			r.answers, r.handlerStops = nil, nil
		}
		first := l.detour(r.stop, loaded.Steps, r.place().within(r.relative(in.name), in.index))
		included := event.Included{Task: r.info, Name: in.name, Label: in.item.Label, Looped: in.item.LoopVars != nil}
		if in.item.NoLog {
			included.Label = event.CensoredLabel
		}
		for _, m := range in.hosts {
			m.totals.OK++
			detours[m] = append(detours[m], first)
			included.Hosts = append(included.Hosts, m.name)
		}
		r.project.Emit(included)
	}
	l.link(r.turn)
	for m, entrances := range detours {
		if !r.hasLeft(m) {
			m.position.divert(entrances...)
		}
	}
	for _, m := range only(r.hosts, func(m *member) bool { return unloadable[m] }) {
		m.failed = true
		m.fail()
		r.lose(m)
		r.failedHosts = append(r.failedHosts, m)
	}
}

func (r *round) loadInclude(in *include) (*playbook.Inclusion, error) {
	if r.task.Is("include_tasks") {
		return r.project.Playbooks.IncludeTasks(r.play, r.vars.Roles(), r.task, in.name, in.item.Args, in.item.LoopVars)
	}
	return r.project.Playbooks.IncludeRole(r.play, r.vars.Roles(), r.task, in.item.Args, in.item.LoopVars)
}

// failInclude fails the hosts of an include that cannot be loaded. As in Ansible, ignore_errors
// does not apply, and a rescue does not take them beyond this play.
func (r *round) failInclude(in *include, err error, unloadable map[*member]bool) {
	for _, m := range in.hosts {
		unloadable[m] = true
		m.totals.Failed++
		data := value.NewDict("changed", false, "failed", true, "reason", err.Error())
		r.project.Emit(&event.Result{Task: r.info, Host: m.name, Machine: m.name, Status: event.Failed, Data: data, Err: err})
	}
}
