package engine

import (
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// describeTask is the variable ansible_failed_task: every keyword, as written or by default.
func (r *round) describeTask(m *member, item task.ItemResult) *value.Dict {
	cfg, none := r.project.Config, func() *value.List { return value.NewList() }
	name := ""
	if r.task.Name != nil {
		if keywords, err := r.tasks.Keywords(r.ctx, r.job(m)); err == nil {
			name = keywords.OwnName()
		}
	}
	described := value.NewDict("name", name, "action", r.task.Action, "_resolved_action", r.info.Module, "args", item.Args.Copy(),
		"any_errors_fatal", cfg.AnyErrorsFatal, "async", 0, "become", cfg.Become.Enabled, "become_method", cfg.Become.Method,
		"changed_when", none(), "check_mode", r.info.CheckMode, "connection", cfg.Connection.Type, "delay", 5.0, "diff", false,
		"environment", value.NewList(value.NewDict()), "failed_when", none(), "module_defaults", none(), "no_log", cfg.NoLog,
		"poll", cfg.PollInterval, "throttle", 0, "timeout", cfg.TaskTimeout, "until", none(), "when", none(),
		"collections", value.ListOf(r.task.Collections), "loop", nil, "loop_with", nil, "vars", r.task.OwnVars.Copy())
	for k := playbook.AnyErrorsFatal; k <= playbook.Until; k++ {
		setting := r.task.Keyword(k)
		switch {
		case setting == nil:
			described.Set(k.String(), described.Get(k.String()))
		case described.List(k.String()) != nil || k == playbook.Notify:
			described.Set(k.String(), atEveryLevel(setting))
		default:
			described.Set(k.String(), setting.Value)
		}
	}
	described.Update(value.NewDict("tags", value.ListOf(r.info.Tags), "async_val", described.Get("async")))
	control := value.NewDict("loop_var", "item", "index_var", nil, "label", nil, "pause", 0.0, "extended", nil, "extended_allitems", true, "break_when", none())
	described.Set("loop_control", control)
	if loop := r.task.Loop; loop != nil {
		control.Update(loop.Control)
		described.Update(value.NewDict("loop", loop.Items, "loop_with", nonZero(loop.Lookup)))
	}
	return described
}

// failedResult is the variable ansible_failed_result, which unlike a registered one has the module's arguments.
func failedResult(outcome *task.Outcome) value.Value {
	result, known := outcome.Result.(*value.Dict)
	if !known || outcome.Invocation == nil {
		return outcome.Result
	}
	result = result.Copy()
	result.Set("invocation", outcome.Invocation)
	return result
}

// atEveryLevel lists a keyword's values from every level, with conditions as text.
func atEveryLevel(setting *playbook.Setting) *value.List {
	all := value.NewList()
	for v := range setting.OutermostFirst() {
		if text, isText := value.Text(v); isText {
			v = text
		}
		all.Append(v)
	}
	return all
}

func nonZero(v value.Value) value.Value {
	if !value.Truth(v) {
		return nil
	}
	return v
}
