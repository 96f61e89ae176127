package engine

import (
	"iter"

	"fixpoint/internal/project"
	"fixpoint/internal/run/task"
)

// upcoming returns the jobs that a host would have after the round's, if nothing failed or was included.
// It reads only what stands still while the round's jobs run.
func (r *round) upcoming(m *member) iter.Seq[*task.Job] {
	if r.tasks.LookAhead == task.Never || r.stop.handler != nil || r.options.Step {
		return nil
	}
	return func(yield func(*task.Job) bool) {
		for s := r.stop.next; s != nil && s.kind != repetition; s = s.next {
			if s.kind == taskStop && !yield(&task.Job{Task: s.task, Site: project.TaskSite(s.task, r.play.Dir), Play: r.vars, Host: m.vars}) {
				return
			}
		}
	}
}
