package engine

import (
	"cmp"
	"fmt"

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
	*batch
	stop  *stop
	task  *playbook.Task
	info  *event.Task
	site  template.Site
	hosts []*member

	runOnce  bool
	fatal    bool
	throttle int

	failedHosts, unreachableHosts []*member // and not ignored
	ignoredHosts                  []*member // failed
	ignoredUnreachable            bool
	includes                      includes
}

func (r *round) job(m *member) *task.Job {
	return &task.Job{Task: r.task, Info: r.info, Site: r.site, Play: r.vars, Host: m.vars, DependsOn: m.dependsOn, Emit: r.project.Emit}
}

// holdRound does the errand that some hosts have come to.
func (b *batch) holdRound(hosts []*member) {
	here := hosts[0].position.here()
	r := &round{batch: b, stop: here, task: here.task, hosts: hosts}
	switch here.kind {
	case sectionEnd:
		r.tellHidden("flush_handlers")
		b.flush(hosts)
	case roleEnd:
		r.tellHidden("role_complete")
		for _, m := range hosts {
			m.reachedEndOf(here.role)
		}
	case recallStop:
		b.recallRest(hosts)
	case emptySection:
		r.tellHidden("noop")
	default:
		r.runTask()
	}
	if b.err == nil && b.ctx.Err() == nil {
		r.spreadFailures()
	}
	if here.handler != nil {
		b.forgetAnswered(here.handler, hosts)
	}
}

func (r *round) runTask() {
	r.refreshLists()
	r.project.Vars.SetEpoch(r.tasks.Disturbances())
	r.site = project.TaskSite(r.task, r.play.Dir)
	for _, m := range r.hosts {
		m.dependsOn = cmp.Or(m.notified[r.task], m.supposes)
	}
	arrived := r.hosts
	if !r.readKeywords() {
		return
	}
	r.project.Tell(project.TaskOpening{Task: r.task, Use: r.info.Use})
	if !r.task.Is("meta") && !r.confirm() {
		return // a handler stays due
	}
	for _, m := range arrived {
		r.unmark(m, r.task)
	}
	if r.runOnce && r.stop.kind == handlerStop && r.slots == nil {
		r.unmarkAll(r.task)
	}
	if r.task.Is("meta") {
		r.hosts = only(r.hosts, func(m *member) bool { return m.supposes == "" })
		r.meta()
		return
	}
	r.project.Emit(r.info)
	if r.slots == nil {
		r.inLockstep()
	} else {
		r.alone()
	}
	r.includes.load(r)
}

func (r *round) place() use {
	if r.stop.kind == handlerStop {
		return r.handlerUse(r.task)
	}
	return r.stop.use
}

// readKeywords reads what holds for the whole round, as the first host sees it.
func (r *round) readKeywords() bool {
	task, cfg := r.task, r.project.Config
	first, err := r.tasks.Keywords(r.ctx, r.job(r.hosts[0]))
	r.abort(err)
	if err != nil {
		return false
	}
	r.runOnce = first.Flag(playbook.RunOnce, false) && !task.Is("meta") // each kind of meta has its own reach
	r.throttle = first.Number(playbook.Throttle, 0)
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
		r.hosts = r.hosts[:1]
		r.fatal = true
	}
	r.info = &event.Task{
		Use: r.place().String(), Name: first.Name(), Action: task.Action, Pos: task.Pos, Tags: r.tags(&task.Scope),
		Handler: task.Handler, Implicit: task.Implicit, CheckMode: first.Flag(playbook.CheckMode, r.project.Check), Hosts: len(r.hosts),
	}
	if name := r.handlerNames[task]; name != "" { // a handler keeps the name under which it was looked for
		r.info.Name = task.Title(name)
	}
	if task.Role != nil {
		r.info.Role = task.Role.FullName()
	}
	if r.tasks.Record {
		r.info.Register = task.Register()
		for condition := range task.Keyword(playbook.When).OutermostFirst() {
			r.info.When = append(r.info.When, value.Str(condition))
		}
	}
	if task.Module != nil {
		r.info.Module = task.Module.FQCN
		r.info.Steers = task.Module.Kind == resolve.Directive
		// An action that returns facts only calls the modules that gather them.
		r.info.Gathers = task.Module.Facts && (task.Module.ReadOnly || task.Module.Action != nil)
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
	if r.runOnce {
		r.project.Warn(fmt.Sprintf("Under the %s strategy a run_once task runs for each host, and each result or failure counts for all, as in Ansible.", strategy), fault.Pos{})
	}
	for keyword, used := range map[string]bool{"any_errors_fatal": r.fatal, "max_fail_percentage": r.settings.maxFailures != nil} {
		if used {
			r.project.Warn(fmt.Sprintf("%s has no effect under the %s strategy.", keyword, strategy), fault.Pos{})
		}
	}
	r.fatal = false
}
