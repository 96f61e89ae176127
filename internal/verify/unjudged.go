package verify

import (
	"slices"
	"strings"

	"fixpoint/internal/core/event"
)

// onceTag marks a task that runs only in the first run.
const onceTag = "molecule-idempotence-notest"

// isEnding reports whether a task is a meta that ends a host, role, batch or play.
func isEnding(task *event.Task) bool {
	isMeta := task.Action == "meta" || strings.HasSuffix(task.Action, ".meta")
	return isMeta && strings.Contains(allText(task.Args), "end_")
}

// countEndings notes how often each ending takes effect. It is announced for each host, and has a result only where it does not.
func (r *run) countEndings(e event.Event) {
	if task, ok := e.(*event.Task); ok && isEnding(task) {
		r.endings[idOf(task)]++
	} else if result, ok := e.(*event.Result); ok && isEnding(result.Task) {
		r.endings[idOf(result.Task)]--
	}
}

// endedEarly reports whether an ending took effect in the second run where it had not in the first.
func (h *history) endedEarly() bool {
	for id, times := range h.runs[1].endings {
		if times > h.runs[0].endings[id] {
			return true
		}
	}
	return false
}

// noteUnjudged lists the tasks that ran on a host in the first run, and that no repeat run came to.
func (r *Report) noteUnjudged(h *history) {
	endedEarly := h.endedEarly()
	for _, o := range h.runs[0].outcomes {
		repeated := slices.ContainsFunc(h.runs[1:], func(later *run) bool { return o.in(later) != nil })
		switch {
		case repeated, o.status == event.Skipped, o.task.Handler:
		case o.is("setup", "gather_facts"): // facts may be cached
		case slices.Contains(o.task.Tags, onceTag):
			r.Unjudged.add(h, o, "it is tagged "+onceTag, Remedy{})
		case endedEarly:
			r.EndedEarly = true
			r.Unjudged.add(h, o, "no repeat run came to it, and a meta task ended one early", Remedy{})
		default:
			r.Unjudged.add(h, o, "no repeat run came to it", Remedy{})
		}
	}
}
