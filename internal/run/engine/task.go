package engine

import (
	"fmt"
	"sync/atomic"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// A round is one task across the hosts that have reached it.
type round struct {
	*walk
	task  *playbook.Task
	info  *event.Task
	site  template.Site
	hosts []*member

	runOnce  bool
	fatal    bool
	throttle int

	casualties []*member // failed or unreachable, and not ignored
	includes   includes
}

func (r *round) job(m *member) *task.Job {
	return &task.Job{Task: r.task, Info: r.info, Site: r.site, Play: r.vars, Host: m.vars, Doubt: m.notified[r.task], Emit: r.project.Emit}
}

func (w *walk) task(task *playbook.Task, hosts []*member) {
	w.refreshLists()
	if w.outermost == nil {
		w.outermost = task
		defer func() { w.outermost = nil }()
	}
	r := &round{walk: w, task: task, site: project.TaskSite(task, w.play.Dir), hosts: hosts}
	if !r.readKeywords() {
		return
	}
	if task.Is("meta") {
		r.meta()
		return
	}
	if !w.confirm(r.info.Name) {
		return
	}
	w.project.Emit(r.info)
	if w.slots == nil {
		r.inLockstep()
	} else {
		r.alone()
	}
	r.includes.load(r)
	r.spreadFailures()
	r.includes.run(w)
}

// readKeywords reads what holds for the whole round, as the first host sees it.
func (r *round) readKeywords() bool {
	task, cfg := r.task, r.project.Config
	first, err := r.executor.Bind(r.ctx, r.job(r.hosts[0]))
	r.abort(err)
	if err != nil {
		return false
	}
	r.runOnce, r.throttle = first.Flag(playbook.RunOnce, false), first.Number(playbook.Throttle, 0)
	r.fatal = first.Flag(playbook.AnyErrorsFatal, cfg.AnyErrorsFatal)
	if setting := task.Keyword(playbook.AnyErrorsFatal); setting != nil && !r.fatal {
		// Ansible does not evaluate this keyword, so it stops whatever the text says.
		_, r.fatal = value.Text(setting.Value)
		if r.fatal {
			r.project.Warn("any_errors_fatal is text here, which counts as true, as in Ansible. Write false to turn it off.", setting.Pos)
		}
	}
	r.abort(first.Err())
	if r.err != nil {
		return false
	}
	once := task.Module != nil && task.Module.Action != nil && task.Module.Action.Once
	if r.slots != nil {
		r.refuseOutsideLockstep(once)
	} else if r.runOnce || once {
		r.hosts, r.fatal = r.hosts[:1], true
	}
	r.info = &event.Task{
		Name: r.executor.Mask(first.Name()), Action: task.Action, Pos: task.Pos, Tags: r.tags(task), Handler: task.Handler, Implicit: task.Implicit,
		CheckMode: first.Flag(playbook.CheckMode, r.project.Check), Hosts: len(r.hosts),
	}
	if r.options.Record {
		r.info.Register = task.Register()
		for condition := range task.Keyword(playbook.When).OutermostFirst() {
			r.info.When = append(r.info.When, value.Str(condition))
		}
	}
	if task.Module != nil {
		r.info.Module = task.Module.FQCN
	}
	if !first.Flag(playbook.NoLog, cfg.NoLog) && first.Err() == nil {
		r.info.Args = task.Args
	}
	return r.err == nil
}

func (r *round) refuseOutsideLockstep(once bool) {
	strategy := r.settings.strategy
	if once {
		r.abort(fault.At(r.task.Pos, "%s runs for one host only, which the %s strategy cannot do", r.task.Action, strategy))
	}
	for keyword, used := range map[string]bool{"run_once": r.runOnce, "any_errors_fatal": r.fatal, "max_fail_percentage": r.settings.maxFailures != nil} {
		if used {
			r.project.Warn(fmt.Sprintf("%s has no effect under the %s strategy.", keyword, strategy), fault.Pos{})
		}
	}
	r.runOnce, r.fatal = false, false
}

// alone runs the task for a host that waits for no other.
func (r *round) alone() {
	var limits []chan struct{}
	if r.throttle > 0 {
		if r.throttles[r.task.Pos] == nil {
			r.throttles[r.task.Pos] = make(chan struct{}, r.throttle)
		}
		limits = append(limits, r.throttles[r.task.Pos])
	}
	if r.settings.strategy == "free" {
		limits = append(limits, r.slots)
	}
	var done finished
	r.unlocked(func() {
		for _, limit := range limits {
			limit <- struct{}{}
			defer func() { <-limit }()
		}
		done = r.execute(0, false)
	})
	r.conclude(done)
}

// A finished job waits to be concluded.
type finished struct {
	index   int
	outcome *task.Outcome
	held    []event.Event
	err     error
}

func (r *round) execute(index int, holdEvents bool) finished {
	done, job := finished{index: index}, r.job(r.hosts[index])
	if holdEvents {
		job.Emit = func(e event.Event) { done.held = append(done.held, e) }
	}
	job.Emit(event.HostStart{Task: r.info, Host: job.Host.Name})
	done.outcome, done.err = r.executor.Run(r.ctx, job)
	return done
}

// inLockstep runs the task for all hosts, as many at once as forks and throttle allow. What only
// the controller does is reported in the hosts' order; the rest as it ends.
func (r *round) inLockstep() {
	module := r.task.Module
	local := module != nil && (module.Kind == resolve.Directive || module.Action != nil && module.Action.Local)
	workers := min(max(r.project.Config.Forks, 1), len(r.hosts))
	if r.throttle > 0 {
		workers = min(workers, r.throttle)
	}
	if r.task.Is("group_by") {
		workers = 1 // hosts join in order
	}
	if r.task.Is("group_by") || r.task.Is("add_host") {
		defer r.project.Inventory.HoldMembers()() // the task does not see its own additions
	}
	if !local {
		r.warm(workers)
	}
	if workers == 1 {
		for i := 0; i < len(r.hosts) && !r.stopped(); i++ {
			r.conclude(r.execute(i, false))
		}
		return
	}
	inOrder := local && r.task.Keyword(playbook.Until) == nil
	results := make(chan finished, len(r.hosts))
	var next atomic.Int64
	for range workers {
		go func() {
			for i := int(next.Add(1)) - 1; i < len(r.hosts); i = int(next.Add(1)) - 1 {
				if err := r.ctx.Err(); err != nil {
					results <- finished{index: i, err: err}
				} else {
					results <- r.execute(i, inOrder)
				}
			}
		}()
	}
	waiting, turn := map[int]finished{}, 0
	for range r.hosts {
		done := <-results
		if !inOrder {
			r.conclude(done)
			continue
		}
		for waiting[done.index] = done; waiting[turn].outcome != nil || waiting[turn].err != nil; turn++ {
			r.conclude(waiting[turn])
			delete(waiting, turn)
		}
	}
}

// warm opens connections ahead of forks, where the task is sure to need them.
func (r *round) warm(workers int) {
	for _, k := range []playbook.Keyword{playbook.When, playbook.DelegateTo} {
		if r.task.Keyword(k) != nil {
			return
		}
	}
	if r.task.Loop != nil || r.task.Is("raw") || r.task.Is("wait_for_connection") || r.throttle > 0 {
		return
	}
	for i, m := range r.hosts {
		if !m.warmed && i >= workers {
			r.executor.Warm(r.ctx, r.job(m))
		}
		m.warmed = true
	}
}

// spreadFailures applies any_errors_fatal and max_fail_percentage.
func (r *round) spreadFailures() {
	if len(r.casualties) > 0 && r.fatal {
		r.failOthers()
	}
	if r.settings.maxFailures == nil || r.slots != nil {
		return
	}
	failed := len(only(r.members, func(m *member) bool { return m.counted || m.doomed }))
	if float64(failed)/float64(len(r.members)) > *r.settings.maxFailures/100 {
		r.runOnce = false
		r.failOthers()
		r.ending = tooManyFailed
		r.project.Emit(event.NoHostsRemaining{})
		r.project.Emit(event.NoHostsRemaining{}) // Ansible says it twice
	}
}

// failOthers fails the hosts that did not fail themselves. As in Ansible, a rescue takes them to
// the end of this play, but no further.
func (r *round) failOthers() {
	failed := map[*member]bool{}
	for _, m := range r.casualties {
		failed[m] = true
	}
	for _, m := range r.members {
		if !m.ended && !m.unreachable && !failed[m] {
			m.failing, m.doomed, m.failsTwice = true, true, r.runOnce && !r.casualties[0].unreachable
			r.lose(m)
		}
	}
}
