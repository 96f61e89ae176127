package task

import (
	"slices"

	"fixpoint/internal/project/playbook"
)

// Where nothing can tell the difference, a loop sends an item before the reply to the last has come.
// The items on their way are its window. They still run in order, and are reported one by one.

// maxWindow is how many items of a loop may be on their way at once.
const maxWindow = 256

func (l *loop) mayTravelTogether() bool {
	base := l.base
	task, module := base.job.Task, base.job.Task.Module
	switch {
	case base.runner.NoBatching || module == nil || !module.MayBatch():
		return false
	case l.pause > 0 || task.Loop.Control.Has("break_when") || base.runner.project.Config.TaskTimeout > 0:
		return false
	}
	for _, k := range []playbook.Keyword{playbook.Until, playbook.Retries, playbook.Async, playbook.Timeout} {
		if task.Keyword(k) != nil {
			return false
		}
	}
	return !l.mayReadWorldAfterwards()
}

// mayReadWorldAfterwards reports whether what is evaluated once an item has run could look at the
// world. In a window, later items would have changed that by then.
func (l *loop) mayReadWorldAfterwards() bool {
	task, templates := l.base.job.Task, l.base.templates
	for _, k := range []playbook.Keyword{playbook.ChangedWhen, playbook.FailedWhen} {
		for condition := range task.Keyword(k).Items() {
			if templates.ConditionMayReadWorld(condition) {
				return true
			}
		}
	}
	for _, k := range []playbook.Keyword{playbook.Notify, playbook.IgnoreErrors, playbook.IgnoreUnreachable, playbook.NoLog} {
		for written := range task.Keyword(k).OutermostFirst() {
			if templates.MayReadWorld(written) {
				return true
			}
		}
	}
	return templates.MayReadWorld(task.Loop.Control.Get("label"))
}

// send begins an item behind those on their way. Whatever could see their effects waits for them first.
func (l *loop) send(it *item) {
	catchUp := func() {
		l.drain(0)
		it.scope.Earlier = l.earlier
	}
	usual := it.site.BeforeEffect
	it.site.BeforeEffect = func() {
		catchUp()
		it.runner.disturb()
	}
	it.scope.Watched = it.job.Task.Register()
	it.scope.BeforeReading = catchUp
	it.bind()
	if it.prepare() {
		if l.mustWait(it) {
			catchUp()
		}
		if err := it.start(it.ctx, l.lastSent() != nil); err != nil {
			it.fail(err)
		} else if it.outstanding == nil {
			it.judge()
		}
	}
	it.site.BeforeEffect = usual
	it.scope.BeforeReading = nil
	it.bind()
	l.window = append(l.window, it)
	if it.step.Alone || it.DependsOn != "" { // the layers must settle it before the next
		l.drain(0)
	}
	l.drain(maxWindow - 1)
}

// mustWait reports whether an item cannot be sent behind those on their way.
func (l *loop) mustWait(it *item) bool {
	session, err := it.session()
	if err != nil || it.step.Alone {
		return true
	}
	if last := l.lastSent(); last != nil && last.way != session {
		return true
	}
	// Its action reads files on the controller, which is where the earlier items write.
	return it.step.Module.Action != nil && it.step.Target.Connection == "local"
}

func (l *loop) lastSent() *item {
	for _, it := range slices.Backward(l.window) {
		if it.outstanding != nil {
			return it
		}
	}
	return nil
}

// drain reports the oldest items, until at most keep remain and the oldest is on its way.
func (l *loop) drain(keep int) {
	for len(l.window) > 0 {
		it := l.window[0]
		if it.outstanding != nil && len(l.window) <= keep {
			return
		}
		l.window = l.window[1:]
		if it.outstanding != nil {
			if err := it.await(it.ctx); err != nil {
				it.fail(err)
			} else {
				it.judge()
			}
		}
		it.conclude()
		l.report(it)
	}
}
