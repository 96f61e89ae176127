package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/template"
)

// A loop runs a task for each item.
type loop struct {
	base    *item
	items   []value.Value
	earlier *value.Dict    // facts and results that later items see
	memo    *template.Memo // nil for a short loop

	loopVar, indexVar  string
	pause              time.Duration
	extended, allItems bool

	next     int // the index of the item to begin
	together bool
	window   []*item // begun, in order, and not yet reported
	windowID uint64  // for a module that is not native
	adding   []*item // done, but for what they add to the inventory
	done     []ItemResult
	stopped  bool
}

func (l *loop) run() *Outcome {
	base := l.base
	// Ansible fills in the connection's variables only for each item, so a default applies here. Where it would fail, we go on.
	early := &withheld{}
	base.beforeConnection = early
	itemsErr := l.readItems()
	base.beforeConnection = nil
	excused := l.isExcused(itemsErr)
	if !excused && early.missed && template.IsUndefined(itemsErr) {
		itemsErr = l.readItems()
	}
	controlErr := l.readControl()
	switch {
	case excused:
		base.prepare()
	case itemsErr != nil || controlErr != nil:
		base.fail(cmp.Or(itemsErr, controlErr))
	case len(l.items) == 0:
		base.Result = value.NewDict("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
	default:
		l.runItems()
		return l.outcome()
	}
	base.conclude()
	return base.outcome()
}

// isExcused reports whether items that are undefined or unknown do not matter, since the task is skipped anyway.
func (l *loop) isExcused(itemsErr error) bool {
	if !template.IsUndefined(itemsErr) && l.base.unknownCause(itemsErr) == "" {
		return false
	}
	holds, _, err := l.base.When()
	return err == nil && !holds
}

func (l *loop) runItems() {
	ctx := l.base.ctx
	l.together = l.mayTravelTogether()
	l.memo = l.newMemo()
	for l.next < len(l.items) && !l.stopped && ctx.Err() == nil {
		i := l.next
		l.next++
		if i > 0 && l.pause > 0 {
			if clock.Sleep(ctx, l.pause) != nil {
				break
			}
			l.base.runner.disturb()
		}
		it := l.item(i)
		if l.together {
			l.send(it)
			if l.next == len(l.items) {
				l.finishWindow()
			}
			continue
		}
		it.inTurn = true
		it.leads = i == len(l.items)-1
		it.perform()
		l.report(it)
	}
	l.drain(0)
	l.addToInventory()
}

// addToInventory carries out and reports the items of add_host or group_by. As in Ansible, no item
// sees what another adds, and nothing is added if one has failed.
func (l *loop) addToInventory() {
	if slices.ContainsFunc(l.done, func(it ItemResult) bool { return it.Status == event.Failed }) {
		return
	}
	for _, it := range l.adding {
		it.addToInventory()
		it.conclude()
		it.Result.Update(it.LoopVars)
		l.done[it.step.Item-1] = it.ItemResult
		it.emitAsItem()
	}
}

// newMemo returns a memo, unless the loop is short, or its items can change variables by other ways than their own results.
func (l *loop) newMemo() *template.Memo {
	const short = 8
	task := l.base.job.Task
	if len(l.items) <= short || task.Module == nil || task.Module.Sets() == action.Inventory || task.Keyword(playbook.DelegateTo) != nil {
		return nil
	}
	return &template.Memo{}
}

func (l *loop) readItems() error {
	spec := l.base.job.Task.Loop
	if spec.Lookup != "" {
		var err error
		l.items, err = l.base.templates.Lookup(spec.Lookup, spec.Items, spec.Pos)
		return err
	}
	rendered, err := l.base.Render(spec.Items)
	switch items := rendered.(type) {
	case *value.List:
		l.items = items.Items()
	case value.Tuple:
		l.items = items
	case value.Unknown:
		return &template.UnknownError{Task: items.Task}
	default:
		if err == nil {
			err = fault.At(spec.Pos, "the loop must be a list, not a %s", value.TypeName(rendered)).
				WithHint(`write a variable as "{{ name }}", turn a mapping into a list with dict2items, and use query for a lookup`)
		}
	}
	return err
}

func (l *loop) readControl() error {
	base, control := l.base, l.base.job.Task.Loop.Control
	option := func(name string) (value.Value, fault.Pos) {
		v, err := base.Render(control.Get(name))
		base.note(err)
		return v, control.Origin(name).Value
	}
	variable := func(name, otherwise string) string {
		v, pos := option(name)
		if v == nil {
			return otherwise
		}
		base.note(fault.Locate(pos, value.CheckName(value.Str(v))))
		return value.Str(v)
	}
	l.loopVar = variable("loop_var", "item")
	l.indexVar = variable("index_var", "")
	v, pos := option("pause")
	l.pause = time.Duration(base.asFloat("pause", v, pos, 0) * float64(time.Second))
	v, pos = option("extended")
	l.extended = base.asFlag("extended", v, pos, false)
	v, pos = option("extended_allitems")
	l.allItems = base.asFlag("extended_allitems", v, pos, true)
	if _, taken := base.scope.Lookup(l.loopVar); taken {
		warning := fmt.Sprintf("The loop variable '%s' is already in use. Set loop_control's loop_var to another name.", l.loopVar)
		base.warn(warning, base.job.Task.Pos)
	}
	return base.err
}

func (l *loop) item(i int) *item {
	loopVars := value.NewDict(l.loopVar, l.items[i], "ansible_loop_var", l.loopVar)
	if l.indexVar != "" {
		loopVars.Update(value.NewDict(l.indexVar, i, "ansible_index_var", l.indexVar))
	}
	if l.extended {
		loopVars.Set("ansible_loop", l.position(i))
	}
	scope := l.base.scope
	scope.Item = loopVars
	scope.Earlier = l.earlier
	it := l.base.runner.itemIn(l.base.ctx, l.base.job, scope)
	it.LoopVars = loopVars
	if l.memo != nil {
		it.site.Memo = l.memo
		it.site.Varies = func(name string) bool {
			return loopVars.Has(name) || it.scope.Earlier.Has(name) || name == it.job.Task.Register()
		}
		it.bind()
	}
	it.step.Item = i + 1
	return it
}

func (l *loop) position(i int) *value.Dict {
	n := len(l.items)
	position := value.NewDict("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
	if l.allItems {
		position.Set("allitems", value.NewList(l.items...))
	}
	if i+1 < n {
		position.Set("nextitem", l.items[i+1])
	}
	if i > 0 {
		position.Set("previtem", l.items[i-1])
	}
	return position
}

// report takes an item that has been concluded: it applies loop_control, and emits the item's event.
func (l *loop) report(it *item) {
	control := it.job.Task.Loop.Control
	it.Result = it.Result.Copy()
	it.Result.Update(it.LoopVars)
	if it.Result.Has("ansible_facts") || it.job.Task.Register() != "" {
		it.seeOwnResult()
		l.earlier = it.scope.Earlier
	}
	failOn := func(err error) {
		if err != nil {
			it.fail(err)
			it.conclude()
			it.Result.Update(it.LoopVars)
		}
	}
	it.Label = it.LoopVars.Get(l.loopVar)
	if label := control.Get("label"); label != nil {
		var err error
		it.Label, err = it.Render(label)
		failOn(err)
	}
	if control.Is("break_when") {
		stop, err := it.allHold(&playbook.Setting{Value: control.Get("break_when"), Pos: control.Origin("break_when").Value})
		l.stopped = stop || err != nil
		failOn(err)
	}
	l.forgetSuperseded(it)
	l.done = append(l.done, it.ItemResult)
	if it.ending.addition != nil && it.Status != event.Failed {
		l.adding = append(l.adding, it)
	} else {
		it.emitAsItem()
	}
}

func (it *item) emitAsItem() {
	e := it.event()
	e.IsItem = true
	it.job.Emit(e)
}

// forgetSuperseded lets go of the large values that the item before has set and this one sets again. A loop that
// builds one up would otherwise hold every stage of it, though only register can read them.
func (l *loop) forgetSuperseded(it *item) {
	if len(l.done) == 0 || it.Sets != action.HostVariables || it.job.Task.Register() != "" || it.FactsFor != nil {
		return
	}
	const large = 100
	previous := &l.done[len(l.done)-1]
	facts := previous.Result.Dict("ansible_facts")
	for name := range it.Result.Dict("ansible_facts").Named() {
		if previous.FactsFor == nil && facts.Dict(name).Len()+facts.List(name).Len()+len(facts.Text(name))/large > large {
			facts = facts.Copy()
			facts.Delete(name)
			previous.Result = previous.Result.Copy()
			previous.Result.Set("ansible_facts", facts)
			previous.Args = facts
		}
	}
}

// outcome sums up the items.
func (l *loop) outcome() *Outcome {
	job := l.base.job
	summary := &event.Result{Task: job.Info, Host: job.Host.Name, Machine: job.Host.Name, Looped: true}
	if setting := job.Task.Keyword(playbook.DelegateTo); setting != nil && setting.Value != job.Host.Name {
		summary.Delegate, _ = setting.Value.(string)
	}
	results, shown := value.NewList(), value.NewList()
	count := map[event.Status]int{}
	changed, ignored := false, 0
	notices := value.NewDict()
	for _, it := range l.done {
		it.Result = moveNotices(it.Result, notices)
		results.Append(it.Registered())
		shown.Append(it.shown(it.Result))
		count[it.Status]++
		changed = changed || it.Result.Is("changed")
		summary.NoLog = summary.NoLog || it.NoLog
		if it.ignored {
			ignored++
		}
	}
	result := value.NewDict("results", results, "skipped", count[event.Skipped] == len(l.done), "msg", "All items completed", "changed", changed)
	switch {
	case result.Is("skipped"):
		result.Set("msg", "All items skipped")
	case count[event.Unreachable] > 0:
		result.Set("unreachable", true)
	case count[event.Failed] > 0:
		result.Update(value.NewDict("failed", true, "msg", "One or more items failed"))
	}
	result.Update(notices)
	summary.Status = statusOf(result)
	if summary.Status == event.OK && count[event.Unknown]+count[event.HeldBack] > 0 {
		summary.Status = event.Unknown
	}
	summary.Ignored = ignored > 0 && ignored == count[event.Failed]+count[event.Unreachable]
	summary.Data = result.Copy()
	if summary.NoLog {
		summary.Data = censor(result)
	}
	summary.Data.Set("results", shown)
	l.leaveOpen(result)
	return &Outcome{Result: result, Event: summary, Items: l.done}
}

// moveNotices returns an item's result without its warnings and deprecations, which Ansible gathers in the loop's.
func moveNotices(result, notices *value.Dict) *value.Dict {
	for _, name := range []string{"warnings", "deprecations"} {
		found := result.List(name)
		if found.Len() == 0 {
			continue
		}
		if !notices.Has(name) {
			notices.Set(name, value.NewList())
		}
		notices.List(name).Append(found.Items()...)
		result = result.Copy()
		result.Delete(name)
	}
	return result
}

// leaveOpen makes unknown what a loop's result would say of items that are.
func (l *loop) leaveOpen(result *value.Dict) {
	for _, it := range l.done {
		if it.DependsOn != "" && result.Get("changed") == false {
			result.Set("changed", value.Unknown{Task: it.DependsOn})
		}
		if it.mayHaveFailed != "" && !result.Has("failed") {
			result.Set("failed", value.Unknown{Task: it.mayHaveFailed})
		}
	}
}
