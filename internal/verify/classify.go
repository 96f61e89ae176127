package verify

import (
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

// Classification answers three questions about a task in a repeat run.
//
// What is its effect? It fails where the first run did not, or it alters the host, or it only says
// changed. One that says changed and could not be watched is taken at its word.
//
// Whose fault is it? Each change is kept as a touch, by machine and thing, in the order of its run.
// If another task has touched the same facet of the same thing since this task last ran, and this
// task only puts back what it had left, then the two undo each other, and the other is named. Failing
// that, the task may be reacting to the last run: some later task there has changed a path that this
// one names, or that a probe names whose registered result this one uses. That writer is named then.
// With neither, the task is its own cause.
//
// How does it go on? Its outcomes in the runs that follow show whether it settles, repeats the same
// change, or leaves something larger each time.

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
	case o.whyUnseen() != "":
		return SideEffect // nothing shows it to be harmless, so it is taken at its word
	}
	return NoSideEffect
}

// repeatsByDesign reports whether the module, called as it was, acts on every run.
func (o *outcome) repeatsByDesign() bool {
	state := o.args().Text("state")
	if declared, native := o.declaration(); native {
		return slices.Contains(declared.Repeats, "*") || slices.Contains(declared.Repeats, state)
	}
	return state == "restarted" || state == "reloaded" || o.local || slices.ContainsFunc(o.items, func(it *item) bool { return it.beyond })
}

// conflicting returns the task without which this one would have nothing to do, or nil. One that undoes
// its work is looked for first, and then one that changes what it reads.
func (o *outcome) conflicting(effect Effect) *outcome {
	previous := o.previous()
	if effect == Error {
		if previous == nil || len(previous.altered()) == 0 {
			return o.inputWriter(effect)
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
	return o.inputWriter(effect)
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
	return slices.ContainsFunc(later.Differences(), func(f change.Facet) bool { return earlier.Alters(f.Name) })
}

// restores reports whether a change brings back what the same task's last one had left.
func restores(now, last change.Change) bool {
	for _, altered := range now.Differences() {
		if slices.ContainsFunc(last.Facets(), func(left change.Facet) bool { return left.Name == altered.Name && left.After == altered.After }) {
			return true
		}
	}
	found, made, nowKnown := now.Sides()
	_, kept, lastKnown := last.Sides()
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

// inputWriter returns a later task whose work in the last run changed what this task, or a probe
// that it depends on, finds in this one.
func (o *outcome) inputWriter(effect Effect) *outcome {
	previous, settles := o.previous(), o.course(effect) == Settles
	if effect == NoSideEffect && previous != nil && previous.saysChanged() {
		return nil // it says so whatever it finds
	}
	isNew := previous == nil || previous.status == event.Skipped
	// A command's text names paths for many reasons, so its having begun to run proves nothing.
	if effect == Error || settles || isNew && !o.command {
		if writer := o.laterWriter(o); writer != nil {
			return writer
		}
	}
	if writer := o.probesWriter(o.uses); writer != nil {
		return writer
	}
	// Its dependence may pass through a template or set_fact, where it cannot be seen.
	failsACheck := effect == Error && o.local
	if settles || failsACheck {
		return o.probesWriter(func(*outcome) bool { return true })
	}
	return nil
}

// probesWriter returns the task that has changed the answer of an earlier probe, of those that count.
func (o *outcome) probesWriter(counts func(probe *outcome) bool) *outcome {
	for _, probe := range slices.Backward(o.run.outcomes[:o.order]) {
		if probe.host != o.host || probe.task.Register == "" || !counts(probe) {
			continue
		}
		if writer := o.laterWriter(probe); writer != nil && len(probe.altered()) == 0 && probe.answerChanged() {
			return writer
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
	case latest == o && !o.actedLastTime():
		return NotKnown
	}
	return Repeats
}

func (o *outcome) actedLastTime() bool {
	previous := o.previous()
	return previous != nil && (previous.saysChanged() || len(previous.touches) > 0)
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
		endsLarger := all[len(all)-1].File.After.Size > earlier[len(earlier)-1].File.After.Size
		buildsOnOwnWork := slices.ContainsFunc(earlier, func(e touch) bool {
			return e.by.id() == o.id() && e.File.After.Size <= t.File.Before.Size
		})
		return endsLarger && t.onlyInserts() && buildsOnOwnWork
	})
}

// onlyInserts tells a file that gains something from one in which a date or a counter gains a digit.
func (t touch) onlyInserts() bool {
	if t.File.After.Size <= t.File.Before.Size {
		return false
	}
	before, after, known := t.Sides()
	start, end := commonEnds(before, after)
	return !known || start+end == len(before)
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
