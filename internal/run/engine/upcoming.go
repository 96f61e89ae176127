package engine

import (
	"iter"
	"slices"

	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// toCome notes steps that follow the current one, until done is called.
func (w *walk) toCome(steps []playbook.Step) (done func()) {
	w.rest = append(w.rest, steps)
	return func() { w.rest = w.rest[:len(w.rest)-1] }
}

// upcoming returns the jobs that a host would have after the round's, if nothing failed or was included.
// It reads only what stands still while the round's jobs run.
func (r *round) upcoming(m *member) iter.Seq[*task.Job] {
	if r.tasks.LookAhead == task.Never || r.flushing || r.options.Step {
		return nil
	}
	return func(yield func(*task.Job) bool) {
		for _, steps := range slices.Backward(r.rest) {
			if !r.visit(steps, m, yield) {
				return
			}
		}
	}
}

func (r *round) visit(steps []playbook.Step, m *member, yield func(*task.Job) bool) (goOn bool) {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Block:
			goOn = step.Repeated == nil && r.visit(step.Body, m, yield) && r.visit(step.Always, m, yield)
		case *playbook.Task:
			tags, plain := plainTags(&step.Scope)
			job := &task.Job{Task: step, Site: project.TaskSite(step, r.play.Dir), Play: r.vars, Host: m.vars}
			goOn = plain && (!Selects(r.project.Config, tags) || yield(job))
		}
		if !goOn {
			return false
		}
	}
	return true
}

// plainTags is Tags, where none of them is a template.
func plainTags(scope *playbook.Scope) (tags []string, plain bool) {
	for setting := scope.Keyword(playbook.Tags); setting != nil; setting = setting.Outer {
		if text, isText := setting.Value.(string); isText {
			tags = append(tags, splitTags(text)...)
			continue
		}
		for written := range setting.Items() {
			tag, isText := written.(string)
			if !isText {
				return nil, false
			}
			tags = append(tags, tag)
		}
	}
	return tags, true
}
