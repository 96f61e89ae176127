package task

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/template"
)

// maxWindow is how many items of a loop may be on their way at once.
const maxWindow = 256

// A loop runs a task for each item. Where nothing can tell the difference, it sends an item
// before the reply to the last has come.
type loop struct {
	base    *Item
	items   []value.Value
	earlier *value.Dict // facts and results that later items see

	loopVar, indexVar  string
	pause              time.Duration
	extended, allItems bool

	window  []*Item // begun, in order, and not yet reported
	done    []ItemResult
	stopped bool
}

func (l *loop) run() *Outcome {
	base := l.base
	if itemsErr, controlErr := l.readItems(), l.readControl(); itemsErr != nil || controlErr != nil {
		// Items that are undefined, or that a plan cannot know, are forgiven when the task is skipped anyway.
		forgivable := template.IsUndefined(itemsErr) || base.causeOfDoubt(itemsErr) != ""
		if holds, _, whenErr := base.When(); forgivable && whenErr == nil && !holds {
			base.prepare()
		} else {
			base.fail(cmp.Or(itemsErr, controlErr))
		}
		base.conclude()
		return base.outcome()
	}
	if len(l.items) == 0 {
		base.Result = value.NewDict("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		base.conclude()
		return base.outcome()
	}
	together := l.mayTravelTogether()
	for i := 0; i < len(l.items) && !l.stopped && base.ctx.Err() == nil; i++ {
		if i > 0 && l.pause > 0 && clock.Sleep(base.ctx, l.pause) != nil {
			break
		}
		if item := l.item(i); together {
			l.send(item)
		} else {
			item.inTurn = true
			item.perform()
			l.report(item)
		}
	}
	l.drain(0)
	return l.outcome()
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
	l.loopVar, l.indexVar = variable("loop_var", "item"), variable("index_var", "")
	v, pos := option("pause")
	l.pause = time.Duration(base.asFloat("pause", v, pos, 0) * float64(time.Second))
	v, pos = option("extended")
	l.extended = base.asFlag("extended", v, pos, false)
	v, pos = option("extended_allitems")
	l.allItems = base.asFlag("extended_allitems", v, pos, true)
	if _, taken := base.scope.Lookup(l.loopVar); taken {
		base.x.project.Warn(fmt.Sprintf("The loop variable '%s' is already in use. Set loop_control's loop_var to another name.", l.loopVar), base.job.Task.Pos)
	}
	return base.err
}

func (l *loop) item(i int) *Item {
	loopVars := value.NewDict(l.loopVar, l.items[i], "ansible_loop_var", l.loopVar)
	if l.indexVar != "" {
		loopVars.Update(value.NewDict(l.indexVar, i, "ansible_index_var", l.indexVar))
	}
	if l.extended {
		loopVars.Set("ansible_loop", l.position(i))
	}
	base := l.base
	item := &Item{x: base.x, ctx: base.ctx, job: base.job, scope: base.scope, site: base.site, ItemResult: ItemResult{LoopVars: loopVars}}
	item.scope.Item, item.scope.Earlier = loopVars, l.earlier
	item.bind()
	return item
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

func (l *loop) mayTravelTogether() bool {
	task, module := l.base.job.Task, l.base.job.Task.Module
	if l.base.x.NoBatching || module == nil || module.Kind != resolve.Native || module.Facts || module.Action != nil && !module.Action.Batch ||
		l.pause > 0 || task.Loop.Control.Has("break_when") || l.base.x.project.Config.TaskTimeout > 0 {
		return false
	}
	if l.base.x.watches() && isOpaque(module.Name) {
		return false
	}
	for _, k := range []playbook.Keyword{playbook.Until, playbook.Retries, playbook.Async, playbook.Timeout} {
		if task.Keyword(k) != nil {
			return false
		}
	}
	// These are evaluated after later items have run, so they must not look at the world.
	for _, k := range []playbook.Keyword{playbook.ChangedWhen, playbook.FailedWhen} {
		for condition := range task.Keyword(k).Items() {
			for _, word := range []string{"lookup(", "query(", "q(", "exists", " file", "directory", " link"} {
				if strings.Contains(value.Str(condition), word) {
					return false
				}
			}
		}
	}
	return true
}

// send begins an item behind those on their way. Whatever could see their effects waits for them first.
func (l *loop) send(item *Item) {
	catchUp := func() {
		l.drain(0)
		item.scope.Earlier = l.earlier
	}
	item.site.BeforeEffect = catchUp
	item.scope.Watched, item.scope.BeforeReading = item.job.Task.Register(), catchUp
	item.bind()
	if item.prepare() {
		session, err := item.session()
		if last := l.lastSent(); err != nil || last != nil && last.route.session != session || item.readsOwnWrites() {
			catchUp()
		}
		if err := item.start(item.ctx, l.lastSent() != nil); err != nil {
			item.fail(err)
		} else if item.outstanding == nil {
			item.judge()
		}
	}
	item.site.BeforeEffect, item.scope.BeforeReading = nil, nil
	item.bind()
	l.window = append(l.window, item)
	l.drain(maxWindow - 1)
}

// readsOwnWrites reports whether the action reads files on the machine that earlier items write to.
func (it *Item) readsOwnWrites() bool {
	return it.module.Action != nil && it.route.target.Connection == "local"
}

func (l *loop) lastSent() *Item {
	for i := len(l.window) - 1; i >= 0; i-- {
		if l.window[i].outstanding != nil {
			return l.window[i]
		}
	}
	return nil
}

// drain reports the oldest items, until at most keep remain on their way.
func (l *loop) drain(keep int) {
	for len(l.window) > keep || len(l.window) > 0 && l.window[0].outstanding == nil {
		item := l.window[0]
		l.window = l.window[1:]
		if item.outstanding != nil {
			if err := item.await(item.ctx); err != nil {
				item.fail(err)
			} else {
				item.judge()
			}
		}
		item.conclude()
		l.report(item)
	}
}

func (l *loop) report(item *Item) {
	control := item.job.Task.Loop.Control
	item.Result = item.Result.Copy()
	item.Result.Update(item.LoopVars)
	if item.Result.Has("ansible_facts") || item.job.Task.Register() != "" {
		item.seeOwnResult()
		l.earlier = item.scope.Earlier
	}
	item.Label = item.LoopVars.Get(l.loopVar)
	if label := control.Get("label"); label != nil {
		var err error
		item.Label, err = item.Render(label)
		if err != nil {
			item.fail(err)
			item.conclude()
		}
	}
	if control.Is("break_when") {
		stop, err := item.allHold(&playbook.Setting{Value: control.Get("break_when"), Pos: control.Origin("break_when").Value})
		l.stopped = stop || err != nil
		if err != nil {
			item.fail(err)
			item.conclude()
		}
	}
	item.Result.Update(item.LoopVars) // again, as a failure above makes a new result
	l.done = append(l.done, item.ItemResult)
	e := item.event()
	e.IsItem = true
	item.job.Emit(e)
}

// outcome sums up the items.
func (l *loop) outcome() *Outcome {
	results, shown := value.NewList(), value.NewList()
	summary := &event.Result{Task: l.base.job.Info, Host: l.base.job.Host.Name, Machine: l.base.job.Host.Name, Looped: true, Ignored: true}
	count := map[event.Status]int{}
	changed := false
	for _, item := range l.done {
		results.Append(item.Registered())
		shown.Append(item.shown(item.Result))
		count[item.Status]++
		changed, summary.NoLog = changed || item.Result.Is("changed"), summary.NoLog || item.NoLog
		if item.Status == event.Failed || item.Status == event.Unreachable {
			summary.Ignored = summary.Ignored && item.ignored
		}
	}
	result := value.NewDict("results", results, "skipped", count[event.Skipped] == len(l.done), "msg", "All items completed", "changed", changed)
	if result.Is("skipped") {
		result.Set("msg", "All items skipped")
	}
	if count[event.Unreachable] > 0 {
		result.Set("unreachable", true)
	} else if count[event.Failed] > 0 {
		result.Update(value.NewDict("failed", true, "msg", "One or more items failed"))
	}
	summary.Status = statusOf(result)
	if summary.Status == event.OK && count[event.Unknown]+count[event.HeldBack] > 0 {
		summary.Status = event.Unknown
	}
	summary.Ignored = summary.Ignored && count[event.Failed]+count[event.Unreachable] > 0
	summary.Data = result.Copy()
	if summary.NoLog {
		summary.Data = censor(result)
	}
	summary.Data.Set("results", shown)
	l.base.x.maskVault(summary)
	return &Outcome{Result: result, Event: summary, Items: l.done}
}
