package task

import (
	"errors"
	"math/rand/v2"
	"slices"

	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/template/jinja"
)

// Where nothing can tell the difference, a loop sends an item before the reply to the last has come.
// The items on their way are its window. They still run in order, and are reported one by one.
//
// A module that is not native does not say whether it returns facts, which later items may read. If it
// does, the agent runs no more of the window, and the loop begins those items again, one at a time.

var errTakenBack = errors.New("the item is to be begun again")

// maxWindow is how many items of a loop may be on their way at once.
const maxWindow = 256

func (l *loop) mayTravelTogether() bool {
	base := l.base
	task, module := base.job.Task, base.job.Task.Module
	switch {
	case base.runner.NoBatching || module == nil || !module.MayBatch():
		return false
	case module.Kind == resolve.Python && len(base.runner.Layers) > 0: // they cannot take an item back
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
	takenBack := func() bool { return l.next < it.step.Item }
	usual := it.site.BeforeEffect
	it.site.BeforeEffect = func() {
		catchUp()
		if takenBack() {
			jinja.Throw(errTakenBack)
		}
		it.runner.disturb()
	}
	it.scope.Watched = it.job.Task.Register()
	it.scope.BeforeReading = catchUp
	it.bind()
	runs := it.prepare()
	if runs && l.mustWait(it) {
		catchUp()
	}
	if takenBack() {
		return
	}
	if runs {
		l.nameWindow(it)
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
	if it.step.Alone || it.DependsOn != "" || it.goesAlone() { // it must be settled before the next
		l.drain(0)
	}
	l.drain(maxWindow - 1)
}

func (l *loop) nameWindow(it *item) {
	if it.step.Module.Kind != resolve.Python {
		return
	}
	for l.windowID == 0 {
		l.windowID = rand.Uint64() // an agent may serve many runs
	}
	it.window = l.windowID
}

// goesAlone reports whether a module that is not native is known to return a fact, or has no agent to stop its window.
func (it *item) goesAlone() bool {
	sent := it.outstanding
	return it.window != 0 && sent != nil && (sent.Request.Pythons != nil || !sent.travels || it.step.Target.Plugin != nil)
}

// takeBack forgets the items behind one that has ended their window. None of them has run.
func (l *loop) takeBack(last *item) {
	for _, it := range l.window {
		if it.outstanding != nil {
			_, _ = it.outstanding.wait(it.ctx) // a lost connection is met again
		}
	}
	l.window = nil
	l.windowID = 0
	l.together = l.next == last.step.Item
	l.next = last.step.Item
}

func (l *loop) finishWindow() {
	if last := l.lastSent(); last != nil {
		last.lookAhead()
	}
	l.drain(0)
}

// mustWait reports whether an item cannot be sent behind those on their way.
func (l *loop) mustWait(it *item) bool {
	if it.step.Module.Kind == resolve.Python && it.settings().isDevice() {
		return true
	}
	session, err := it.session()
	if err != nil || it.step.Alone {
		return true
	}
	if last := l.lastSent(); last != nil && last.way != session {
		return true
	}
	// Its action reads files on the controller, which is where the earlier items write.
	return it.step.Module.Kind == resolve.Native && it.step.Module.Action != nil && it.step.Target.Connection == "local"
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
		if it.endsWindow {
			l.takeBack(it)
		}
	}
}
