package verify

import (
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module/catalog"
)

// effect says how an outcome of a repeat run is a finding, or "" if it is none.
func (h *history) effect(o *outcome) Effect {
	switch {
	case o.newFailure() != nil:
		return Error
	case o.task.Handler: // it runs only because a task reported changed, and that task is the finding
		return ""
	case len(o.altered()) > 0:
		return SideEffect
	case !o.saysChanged():
		return ""
	case o.blindSpot() != "":
		return SideEffect // nothing shows it to be harmless, so it is taken at its word
	}
	return NoSideEffect
}

// repeatsByDesign reports whether the module, called as it was, acts on every run.
func (o *outcome) repeatsByDesign() bool {
	state := o.args().Text("state")
	if declared, native := catalog.Find(o.module); native {
		return slices.Contains(declared.Repeats, "*") || slices.Contains(declared.Repeats, state)
	}
	return state == "restarted" || state == "reloaded" || o.is("reboot", "add_host", "group_by")
}

// rival returns the task without which this one would have nothing to do, or nil. One that undoes
// its work is looked for first, and then one that changes what it reads.
func (o *outcome) rival(effect Effect) *outcome {
	previous := o.previous()
	if effect == Error {
		if previous == nil || len(previous.altered()) == 0 {
			return o.informant(effect)
		}
		for _, own := range previous.altered() {
			for _, other := range o.since(own) {
				if !o.isOpaque() && overturns(other.Change, own.Change) {
					return other.by
				}
			}
		}
		return nil // it trips over its own work
	}
	for _, now := range o.altered() {
		var last *touch
		for _, t := range o.run.history.runs[o.run.number-2].touches[now.key()] {
			if t.by == previous {
				last = &t
			}
		}
		for _, other := range o.since(now) {
			if overturns(now.Change, other.Change) && (last == nil || restores(now.Change, last.Change)) {
				return other.by
			}
		}
	}
	return o.informant(effect)
}

// since returns what other tasks did to a thing between this task's last run and this one.
func (o *outcome) since(thing touch) (touches []touch) {
	previous := o.previous()
	for _, t := range o.run.history.runs[o.run.number-2].touches[thing.key()] {
		if t.by.id() != o.id() && (previous == nil || t.by.order > previous.order) {
			touches = append(touches, t)
		}
	}
	for _, t := range o.run.touches[thing.key()] {
		if t.by.id() != o.id() && t.by.order < o.order {
			touches = append(touches, t)
		}
	}
	slices.Reverse(touches)
	return touches
}

// overturns reports whether two changes alter the same facet of a thing.
func overturns(later, earlier change.Change) bool {
	facets := differing(earlier)
	if slices.Contains(facets, "exists") && slices.Contains(differing(later), "exists") {
		return true
	}
	return slices.ContainsFunc(differing(later), func(name string) bool { return slices.Contains(facets, name) })
}

// restores reports whether a change brings back what the same task's last one had left.
func restores(now, last change.Change) bool {
	_, after := facetsOf(now)
	_, left := facetsOf(last)
	if slices.ContainsFunc(differing(now), func(name string) bool { return after[name] == left[name] }) {
		return true
	}
	found, made, nowKnown := sides(now)
	_, kept, lastKnown := sides(last)
	if !nowKnown || !lastKnown {
		return false
	}
	had, has := lineSet(kept), lineSet(found)
	for line := range lineSet(made) {
		if had[line] && !has[line] {
			return true
		}
	}
	return false
}

func lineSet(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.SplitSeq(text, "\n") {
		lines[line] = true
	}
	return lines
}

// uses reports whether the task's arguments or conditions name another's registered result.
func (o *outcome) uses(probe *outcome) bool {
	return probe.task.Register != "" && mentions(allText(o.task.Args)+"\n"+strings.Join(o.task.When, "\n"), probe.task.Register)
}

// informant returns a later task whose work in the last run changed what this task, or a probe
// that it depends on, finds in this one.
func (o *outcome) informant(effect Effect) *outcome {
	previous, course := o.previous(), o.course(effect)
	if effect == NoSideEffect && previous != nil && previous.saysChanged() {
		return nil // it says so whatever it finds
	}
	if effect == Error || previous == nil || previous.status == event.Skipped || course == Settles {
		if writer := o.laterWriter(o); writer != nil && (effect == Error || !o.isCommand() || course == Settles) {
			return writer
		}
	}
	// Its dependence may pass through a template or set_fact, where it cannot be seen.
	indirect := course == Settles || effect == Error && o.is("assert", "fail")
	for _, direct := range []bool{true, false} {
		for _, probe := range slices.Backward(o.run.outcomes[:o.order]) {
			if probe.host != o.host || probe.task.Register == "" || direct && !o.uses(probe) || !direct && !indirect {
				continue
			}
			if writer := o.laterWriter(probe); writer != nil && len(probe.altered()) == 0 && probe.answerChanged() {
				return writer
			}
		}
	}
	return nil
}

// answerChanged reports whether a task's result differs from the last run's in more than its times.
func (o *outcome) answerChanged() bool {
	answer := func(o *outcome) (all string) {
		for _, it := range o.items {
			data := it.data.Copy()
			for _, key := range []string{"start", "end", "delta", "elapsed", "date"} {
				data.Delete(key)
			}
			all += value.Repr(data)
		}
		return all
	}
	return o.previous() == nil || answer(o.previous()) != answer(o)
}

// laterWriter returns another task that, after the reader in the last run, altered what the reader names.
func (o *outcome) laterWriter(reader *outcome) *outcome {
	var named string
	for _, it := range reader.items {
		named += allText(it.args) + "\n"
	}
	last := o.run.history.runs[o.run.number-2]
	after := -1
	if earlier := reader.in(last); earlier != nil {
		after = earlier.order
	}
	for _, folders := range []bool{false, true} {
		for _, writer := range last.outcomes[after+1:] {
			if writer.host != o.host || writer.id() == o.id() || writer.id() == reader.id() {
				continue
			}
			for _, t := range writer.altered() {
				name := strings.TrimSuffix(t.Name, ".service")
				if folders {
					name = path.Dir(name)
				}
				if len(name) > 1 && mentions(named, name) {
					return writer
				}
			}
		}
	}
	return nil
}

// course says how a finding goes on in later runs.
func (o *outcome) course(effect Effect) Course {
	h := o.run.history
	latest := o
	for _, r := range h.runs[o.run.number:] {
		if later := o.in(r); later != nil {
			latest = later
		}
	}
	switch {
	case effect == Error:
		return Stops
	case latest != o && h.effect(latest) == "":
		return Settles
	case latest.grows():
		return Grows
	case latest == o && (o.previous() == nil || !o.previous().saysChanged() && len(o.previous().touches) == 0):
		return NotKnown
	}
	return Repeats
}

// grows reports whether the task leaves a file larger than it did the last time, or adds yet another.
func (o *outcome) grows() bool {
	last := o.run.history.runs[o.run.number-2]
	return slices.ContainsFunc(o.altered(), func(t touch) bool {
		if t.Kind != change.File || !t.File.After.Exists() || t.isScratch() {
			return false
		}
		earlier, all := last.touches[t.key()], o.run.touches[t.key()]
		if len(earlier) == 0 {
			return !t.File.Before.Exists() && o.previous() != nil && len(o.previous().touches) > 0
		}
		// A date or a counter that gains a digit is no growth.
		before, after, known := sides(t.Change)
		start, end := commonEnds(before, after)
		return all[len(all)-1].File.After.Size > earlier[len(earlier)-1].File.After.Size && t.File.After.Size > t.File.Before.Size &&
			(!known || start+end == len(before)) && slices.ContainsFunc(earlier, func(e touch) bool {
			return e.by.id() == o.id() && e.File.After.Size <= t.File.Before.Size
		})
	})
}

// commonEnds returns how many bytes two texts share at their start, and of the rest at their end.
func commonEnds(a, b string) (start, end int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}
