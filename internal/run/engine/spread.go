package engine

import (
	"slices"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// spreadFailures applies any_errors_fatal and max_fail_percentage.
func (r *round) spreadFailures() {
	failed := slices.ContainsFunc(r.failedHosts, func(m *member) bool { return !m.unreachable })
	// As in Ansible, it is ignore_errors that keeps an unreachable host from being fatal, and not ignore_unreachable.
	unreachable := (len(r.failedHosts) > 0 || r.ignoredUnreachable) && !r.mayIgnoreErrors()
	if r.fatal && (failed || unreachable) {
		r.failOthers()
	}
	if r.settings.maxFailures != nil && r.slots == nil {
		r.applyMaxFailures()
	}
}

// mayIgnoreErrors reads ignore_errors as it is written, so that a template counts as true.
func (r *round) mayIgnoreErrors() bool {
	setting := r.task.Keyword(playbook.IgnoreErrors)
	return setting != nil && value.Truth(setting.Value)
}

// applyMaxFailures fails all hosts once too many have. Those with an always or a rescue ahead still run that.
func (r *round) applyMaxFailures() {
	failed := func() int {
		return len(only(r.members, func(m *member) bool { return m.counted || m.failsAfterBatch }))
	}
	if float64(failed())/float64(len(r.members)) > *r.settings.maxFailures/100 {
		r.runOnce = false
		r.failOthers()
		r.overLimit = true
		r.project.Emit(event.NoHostsRemaining{})
	}
	left := only(r.members, func(m *member) bool { return !m.unreachable || slices.Contains(r.failedHosts, m) })
	if r.overLimit && failed() >= len(left) {
		r.ending = tooManyFailed
		r.project.Emit(event.NoHostsRemaining{}) // Ansible says it twice
	}
}

// failOthers fails the hosts that did not fail themselves. As in Ansible, a rescue takes them to
// the end of this play, but no further.
func (r *round) failOthers() {
	failed := map[*member]bool{}
	for _, m := range r.failedHosts {
		failed[m] = true
	}
	for _, m := range r.members {
		switch {
		case m.unreachable && failed[m]:
			m.failsAfterBatch = true
		case m.unreachable || failed[m]:
		case m.ended: // it runs nothing more here, and no later play either
			m.failsAfterBatch = true
		default:
			m.failing, m.failsAfterBatch = true, true
			// Each failure takes a host a section further, so two in one round take it past a rescue.
			m.missesNextRescue = r.failedOthers || r.runOnce && len(r.failedHosts) > 0 && !r.failedHosts[0].unreachable
			r.lose(m)
		}
	}
	r.failedOthers = true
}
