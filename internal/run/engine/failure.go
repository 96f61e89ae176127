package engine

import (
	"slices"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// fail gives a host a failure where it stands. One that waits for its turn still stands at its last task.
func (m *member) fail() {
	m.doomed = m.doomed || m.position.at.in.rescuer() == nil
	m.position.fail()
}

func (r *round) recordUnreachable(m *member) {
	r.unreachableHosts = append(r.unreachableHosts, m)
	m.unreachable = true
	m.totals.Unreachable++
	r.lose(m)
}

func (r *round) recordFailure(m *member, outcome *task.Outcome) {
	r.failedHosts = append(r.failedHosts, m)
	outcome.Event.Rescued = m.position.at.in.rescuer() != nil
	if outcome.Event.Rescued || seemsRescued(&m.position) {
		m.totals.Rescued++
		m.vars.Set("ansible_failed_task", r.describeTask(m, outcome.Items[0]))
		m.vars.Set("ansible_failed_result", failedResult(outcome))
	} else {
		m.totals.Failed++
		r.lose(m)
	}
	m.fail()
	// Ansible does not count a failure that an always section or a forced handler follows.
	m.failed = m.failed || m.position.failedOutright() && r.next(m, m.position).finished
	if r.runOnce {
		r.failOthers(false)
	}
}

// seemsRescued reports whether Ansible counts a handler's failure as rescued. It does wherever the
// outermost block has a rescue, even if that is over.
func seemsRescued(p *position) bool {
	outermost := p.at.in
	for outermost.outer != nil {
		outermost = outermost.outer
	}
	return p.handling != nil && outermost.rescue != nil
}

// spreadFailures applies any_errors_fatal and max_fail_percentage.
func (r *round) spreadFailures() {
	// As in Ansible, it is ignore_errors that keeps an unreachable host from being fatal, and not ignore_unreachable.
	unreachable := (len(r.unreachableHosts) > 0 || r.ignoredUnreachable) && !r.mayIgnoreErrors()
	if r.fatal && (len(r.failedHosts) > 0 || unreachable) {
		r.failOthers(true)
	}
	limit := r.settings.maxFailures
	if limit == nil || r.slots != nil {
		return
	}
	if float64(r.countFailed())/float64(len(r.members)) > *limit/100 {
		r.failOthers(true)
		r.overLimit = true
		r.project.Emit(event.NoHostsRemaining{})
	}
	r.endIfAllFailed()
}

// mayIgnoreErrors reads ignore_errors as it is written, so that a template counts as true.
func (r *round) mayIgnoreErrors() bool {
	setting := r.task.Keyword(playbook.IgnoreErrors)
	return setting != nil && value.Truth(setting.Value)
}

func (b *batch) countFailed() (failed int) {
	for _, m := range b.members {
		failed += count(m.failed)
	}
	return failed
}

// endIfAllFailed ends a play that is over its limit, once no host is left with a rescue or an always to run.
func (r *round) endIfAllFailed() {
	if r.overLimit && r.countFailed() >= len(r.reachable()) {
		r.ending = tooManyFailed
		r.project.Emit(event.NoHostsRemaining{}) // Ansible says it twice
	}
}

// reachable returns the members that took part when the round began.
func (r *round) reachable() []*member {
	return slices.Concat(only(r.members, (*member).takesPart), r.unreachableHosts)
}

// failOthers fails the hosts that did not fail themselves. A rescue takes those that are counted to
// the end of this play, but no further. run_once fails them twice, which takes them past a rescue.
func (r *round) failOthers(counted bool) {
	spared := map[*member]bool{}
	for _, m := range slices.Concat(r.failedHosts, r.ignoredHosts) {
		spared[m] = true
	}
	for _, m := range r.reachable() {
		if !spared[m] {
			m.failed = m.failed || counted
			m.fail()
			r.lose(m)
		}
	}
	r.othersMoved = true
}

// clearHostErrors forgets failures, but moves no host. So one that was unreachable goes on after that
// task, and one that failed after the innermost block, unless that is the outermost too and has no always.
func (b *batch) clearHostErrors() {
	for _, m := range b.members {
		m.failed, m.unreachable, m.doomed = false, false, false
		m.position.failures = nil
		delete(b.cutShort, m.name)
	}
	b.othersMoved = true
}
