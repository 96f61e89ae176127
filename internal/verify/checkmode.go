package verify

import (
	"slices"

	"fixpoint/internal/core/event"
)

// checkMode says how the playbook behaves under --check.
func (h *history) checkMode() *CheckMode {
	if h.asFound == nil {
		return nil
	}
	c := &CheckMode{ReachesEnd: h.asFound.cutShort == nil, Failures: Notes{}, Skipped: Notes{}, Altered: Notes{}, Changed: Notes{}}
	if h.asFound.cutShort != nil {
		c.Error = h.asFound.cutShort.Error()
	}
	for _, r := range []*run{h.asFound, h.converged} {
		if r == nil {
			continue
		}
		real := h.runs[0]
		if r == h.converged {
			real = h.runs[len(h.runs)-1]
			quiet := r.cutShort == nil
			c.QuietWhenConverged = &quiet
		}
		for _, o := range r.outcomes {
			performed := o.in(real)
			if altered := o.altered(); len(altered) > 0 {
				a := describe(altered[0].Change)
				c.Altered.add(h, o, a.Name+": "+a.Detail, remedy("Take check_mode: false off a task that alters the host, or guard it with when: not ansible_check_mode."))
			}
			switch {
			case o.isFatal() && r == h.asFound:
				c.ReachesEnd = false
				c.Failures.add(h, o, o.failure().message(), o.remedyForCheckFailure())
			case o.isFatal():
				*c.QuietWhenConverged = false
				c.Failures.add(h, o, "on a converged host: "+o.failure().message(), o.remedyForCheckFailure())
			case o.status == event.Skipped && performed != nil && performed.status != event.Skipped && !o.task.Handler:
				why, advice := performed.whySkipped(o)
				c.Skipped.add(h, o, why, advice)
			case o.saysChanged() && r == h.converged && !o.task.Handler && !o.accepted():
				*c.QuietWhenConverged = false
				c.Changed.add(h, o, "it reports a change on a converged host", Remedy{})
			}
		}
	}
	return c
}

func (o *outcome) failure() *item {
	return o.items[slices.IndexFunc(o.items, func(it *item) bool { return it.status == event.Failed && !it.handled })]
}

// isProbe reports whether a task of a real run is one that only reads.
func (o *outcome) isProbe() bool {
	return o.isOpaque() && o.status != event.Skipped && !o.everAltered() && (!o.is("uri") || isReading(o.args().Text("method")))
}

func (o *outcome) whySkipped(inCheckMode *outcome) (string, Remedy) {
	switch {
	case len(inCheckMode.items) > 0 && inCheckMode.items[0].data.Has("false_condition"):
		return "its condition is false in check mode", Remedy{}
	case o.isProbe():
		return "its module has no check mode", remedy("It altered nothing in any run, so let it run in check mode too.", "check_mode", false, "changed_when", false)
	}
	return "its module has no check mode", Remedy{}
}

func (o *outcome) remedyForCheckFailure() Remedy {
	for _, probe := range slices.Backward(o.run.outcomes[:o.order]) {
		if performed := probe.in(o.run.history.runs[0]); probe.host == o.host && probe.status == event.Skipped && o.uses(probe) && performed != nil && performed.isProbe() {
			return remedy("It needs the result of \"" + probe.task.Name + "\", which check mode skips. Give that task check_mode: false and changed_when: false.")
		}
	}
	return remedy("It needs what an earlier task has only pretended to do. fixpoint plan has no such gap.", "ignore_errors", "{{ ansible_check_mode }}")
}
