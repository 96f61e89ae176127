package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/template"
)

// meta carries out a meta task. Most are decided by the first host, for all.
func (r *round) meta() {
	var flushing []*member
	for _, m := range r.hosts {
		r.refreshLists() // the host before may have ended
		keywords, err := r.tasks.Keywords(r.ctx, r.job(m))
		r.abort(err)
		if err != nil {
			return
		}
		rendered, err := keywords.Render(r.task.Args.Get(playbook.RawParams))
		name := strings.TrimSpace(value.Str(rendered))
		holds := true
		if !slices.Contains([]string{"noop", "refresh_inventory", "reset_connection"}, name) && err == nil {
			holds, _, err = keywords.When()
		} else if r.task.Keyword(playbook.When) != nil {
			r.project.Warn(name+" task does not support when conditional", r.task.Pos)
		}
		unknown, isUnknown := errors.AsType[*template.UnknownError](err)
		if err != nil && !isUnknown {
			r.abort(fault.Locate(r.task.Pos, err))
			return
		}
		r.project.Emit(r.info)
		switch {
		case isUnknown:
			m.totals.Unknown++
			data := value.NewDict("unknown", unknown.Task)
			r.project.Emit(&event.Result{Task: r.info, Host: m.name, Machine: m.name, Status: event.Unknown, Data: data, DependsOn: unknown.Task})
		case !holds:
			reason := fmt.Sprintf("%s conditional evaluated to False, continuing execution for %s", name, m.name)
			data := value.NewDict("msg", reason, "skip_reason", reason, "skipped", true)
			r.project.Emit(&event.Result{Task: r.info, Host: m.name, Machine: m.name, Status: event.Skipped, Data: data})
		case r.stop.handler != nil && (name == "flush_handlers" || name == "end_role"):
			r.abort(fault.At(r.task.Pos, "%s cannot be used as a handler", name))
		case name == "flush_handlers":
			flushing = append(flushing, m)
		default:
			r.abort(fault.Locate(r.task.Pos, r.runMeta(name, m)))
		}
		if !slices.Contains([]string{"noop", "reset_connection", "end_host", "end_role", "flush_handlers"}, name) {
			break
		}
	}
	r.flush(flushing)
}

func (b *batch) end(how ending) {
	b.ending = how
	for _, m := range b.members {
		if !m.unreachable {
			m.position.finish()
		}
	}
}

func (r *round) runMeta(name string, m *member) error {
	switch name {
	case "noop":
	case "end_host":
		m.position.finish()
		r.depart(m, departure{name: m.name})
	case "end_role":
		r.leaveRole(m, r.task.Role)
	case "end_batch":
		r.end(endBatch)
	case "end_play":
		r.end(endPlay)
	case "reset_connection":
		return r.tasks.ResetConnection(r.ctx, r.job(m))
	case "refresh_inventory":
		r.project.Vars.Forget()
		if err := r.project.Inventory.Refresh(r.ctx); err != nil {
			return err
		}
		return r.rematch()
	case "clear_facts":
		for _, other := range r.members {
			if err := other.vars.ClearFacts(); err != nil {
				return err
			}
		}
	case "clear_host_errors":
		r.clearHostErrors()
	default:
		return fmt.Errorf("invalid meta action %q", name)
	}
	return nil
}
