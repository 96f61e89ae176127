package verify

import (
	"fmt"
	"slices"

	"fixpoint/internal/core/event"
)

// checkMode says how the playbook behaves under --check.
func (h *history) checkMode() *CheckMode {
	if h.asFound == nil {
		return nil
	}
	c := &CheckMode{ReachesEnd: h.asFound.err == nil, Failures: Notes{}, Skipped: Notes{}, Altered: Notes{}, Changed: Notes{}}
	if h.asFound.err != nil {
		c.Error = h.asFound.err.Error()
	}
	for _, r := range []*run{h.asFound, h.converged} {
		if r == nil {
			continue
		}
		real := h.runs[0]
		if r == h.converged {
			real = h.runs[len(h.runs)-1]
			quiet := r.err == nil
			c.QuietWhenConverged = &quiet
		}
		for _, o := range r.outcomes {
			performed := o.in(real)
			if altered := o.altered(); len(altered) > 0 {
				a := describe(altered[0].Change)
				c.Altered.add(h, o, a.Name+": "+a.Detail, remedy("A task that alters the host must not run in check mode: take its check_mode keyword away, or guard it with when: not ansible_check_mode."))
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

// onlyReads reports whether a task is known to change nothing. Only its module's declaration can
// say so: a command that altered nothing while it was watched may just have found nothing to do.
func (o *outcome) onlyReads() bool {
	declared, native := o.declaration()
	return native && declared.ReadOnly
}

func (o *outcome) whySkipped(inCheckMode *outcome) (string, Remedy) {
	switch {
	case len(inCheckMode.items) > 0 && inCheckMode.items[0].data.Has("false_condition"):
		return "its condition is false in check mode", Remedy{}
	case o.onlyReads():
		return "its module has no check mode", remedy("Its module changes nothing, so let it run in check mode too.", "check_mode", false)
	}
	return "its module has no check mode", Remedy{}
}

func (o *outcome) remedyForCheckFailure() Remedy {
	for _, probe := range slices.Backward(o.run.outcomes[:o.order]) {
		if probe.host != o.host || probe.status != event.Skipped || !o.uses(probe) {
			continue
		}
		needs := fmt.Sprintf("It needs the result of %q, which check mode skips.", probe.task.Name)
		if probe.onlyReads() {
			return remedy(needs + " Give that task check_mode: false.")
		}
		return remedy(needs+" Let it fail there, or skip it there too.", "ignore_errors", "{{ ansible_check_mode }}")
	}
	return remedy("It needs what an earlier task has only pretended to do. fixpoint plan has no such gap.", "ignore_errors", "{{ ansible_check_mode }}")
}
