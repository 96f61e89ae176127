package playbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/python"
)

// RawParams is the argument that holds free-form text.
const RawParams = "_raw_params"

func (c *compiler) task(entry *value.Dict, pos fault.Pos, outer Scope) (*Task, error) {
	task := &Task{Pos: pos, Name: entry.Get("name"), Listen: asList(entry.Get("listen"))}
	if entry.Has("listen") && !outer.Handler {
		return nil, syntaxError(entry.Origin("listen").Key, "only a handler can listen")
	}
	vars, err := varsOf(entry)
	if err != nil {
		return nil, err
	}
	task.Scope, err = outer.within(entry, taskLevel)
	if err != nil {
		return nil, err
	}
	task.OwnVars = vars
	task.Vars = task.Vars.With("task vars", vars)
	task.Loop, err = loopOf(entry)
	if err != nil {
		return nil, err
	}
	key, err := c.actionKey(entry, task)
	if err != nil {
		return nil, err
	}
	if err := c.action(task, entry, key); err != nil {
		return nil, err
	}
	if task.Is("include_tasks") || task.Is("include_role") {
		outer.Vars, outer.Params = task.Vars, outer.Params.With("include params", vars)
		task.Params, task.outer = outer.Params, &outer
	}
	return task, c.checkDirective(task, entry, key)
}

func loopOf(entry *value.Dict) (*Loop, error) {
	var loop *Loop
	for key, items := range entry.Named() {
		lookup, isWith := strings.CutPrefix(key, "with_")
		origin := entry.Origin(key)
		switch {
		case !isWith && (key != "loop" || items == nil):
			continue
		case loop != nil:
			return nil, syntaxError(origin.Key, "a task can have only one loop")
		case items == nil:
			return nil, syntaxError(origin.Key, "%s needs a value", key)
		case !isWith:
			lookup = ""
		}
		loop = &Loop{Lookup: lookup, Items: items, Pos: origin.Value, Control: entry.Dict("loop_control")}
	}
	if entry.Has("loop_control") && entry.Dict("loop_control") == nil {
		return nil, syntaxError(entry.Origin("loop_control").Key, "loop_control must be a mapping, and cannot be a variable itself")
	}
	control := level{"loop_control", 0, []string{"loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when"}}
	return loop, control.check(entry.Dict("loop_control"))
}

// actionKey picks the key of a task that names its action.
func (c *compiler) actionKey(entry *value.Dict, task *Task) (string, error) {
	var keys []string
	for key := range entry.Named() {
		if key == "action" || key == "local_action" || !taskLevel.takes(key) && !strings.HasPrefix(key, "with_") {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return "", syntaxError(task.Pos, "the task has no module or action")
	}
	for i := len(keys) - 1; i >= 0 && len(keys) > 1; i-- {
		if _, err := c.Modules.Find(keys[i], task.Collections); err == nil || taskLevel.takes(keys[i]) {
			continue
		}
		if c.Config.InvalidKeywordFails {
			return "", taskLevel.refuse(keys[i], entry.Origin(keys[i]).Key)
		}
		c.Warn("Ignoring invalid attribute: "+keys[i], entry.Origin(keys[i]).Key)
		keys = slices.Delete(keys, i, i+1)
	}
	if len(keys) > 1 {
		return "", syntaxError(entry.Origin(keys[1]).Key, "conflicting action statements: %s", strings.Join(keys, ", "))
	}
	return keys[0], nil
}

func (c *compiler) action(task *Task, entry *value.Dict, key string) error {
	origin := entry.Origin(key)
	origin.Key, origin.Value = posOr(origin.Key, task.Pos), posOr(origin.Value, task.Pos)
	name, written := value.Value(key), entry.Get(key)
	var beside *value.Dict
	if key == "action" || key == "local_action" {
		name, written, beside = splitAction(written, origin.Value)
		if name == nil {
			return syntaxError(origin.Key, "%s needs the name of a module", key)
		}
	}
	if key == "local_action" {
		task.keywords[DelegateTo] = &Setting{Value: "localhost", Pos: origin.Key}
	}
	task.Action = value.Str(name)
	var err error
	if _, templated := name.(*value.Template); templated {
		task.ActionTemplate = name
	} else {
		task.Module, err = c.Modules.Find(task.Action, task.Collections)
	}
	if errors.Is(err, python.ErrRemoved) {
		return fault.Locate(task.Pos, err)
	} else if err != nil {
		return &source.SyntaxError{Err: fault.Locate(task.Pos, err)} // as Ansible does, which ansible-lint passes on
	}

	// A task with a condition may never be reached: roles for several systems are full of them.
	if task.Module != nil && task.Module.Obstacle != nil && task.Keyword(When) == nil && !task.Handler && !c.Surveying {
		return &source.SyntaxError{Err: fault.Locate(origin.Key, task.Module.Obstacle)}
	}

	task.Args = entry.Dict("args").Copy()
	if extra := entry.Get("args"); extra != nil && entry.Dict("args") == nil {
		if _, templated := extra.(*value.Template); !templated {
			return syntaxError(entry.Origin("args").Value, "args must be a mapping, or a template that gives one")
		}
		task.ArgSources = append(task.ArgSources, extra)
	}
	inline, err := c.inlineArgs(task, written, origin.Value)
	task.Args.Update(beside)
	task.Args.Update(inline)
	return err
}

// splitAction reads `action: name args` and `action: {module: name, ...}`.
func splitAction(written value.Value, pos fault.Pos) (name, args value.Value, beside *value.Dict) {
	if mapping, ok := written.(*value.Dict); ok {
		beside = mapping.Copy()
		written, _ = beside.Delete("module")
		if nested := beside.Dict("args"); nested != nil {
			beside.Delete("args")
			beside.Update(nested)
		}
	}
	text, _ := value.Text(written)
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil, nil
	}
	end := 0
	for end < len(text) && (text[end] > ' ' || strings.Count(text[:end], "{{") > strings.Count(text[:end], "}}")) {
		end++
	}
	return like(written, text[:end], pos), like(written, strings.TrimSpace(text[end:]), pos), beside
}

func (c *compiler) inlineArgs(task *Task, written value.Value, pos fault.Pos) (*value.Dict, error) {
	if args, ok := written.(*value.Dict); ok || written == nil {
		return args, nil
	}
	if _, ok := value.Text(written); !ok {
		return nil, syntaxError(pos, "the arguments of %s must be a mapping or text, not a %s", task.Action, value.TypeName(written))
	}
	args, err := ParseArgs(written, resolve.TakesCommand(task.Action), pos)
	if err != nil {
		return nil, err
	}
	if _, trusted := written.(*value.Template); trusted {
		c.Files.Trust(args, pos) // a name may be a template too
	}
	raw, hasRaw := args.Lookup(RawParams)
	if !hasRaw || task.Module == nil || task.Module.TakesText() {
		return args, nil
	}
	if _, templated := raw.(*value.Template); templated {
		args.Delete(RawParams)
		task.ArgSources = append(task.ArgSources, value.Trusted(strings.TrimSpace(value.Str(raw)), pos))
	} else if strings.TrimSpace(value.Str(raw)) == "" {
		args.Delete(RawParams)
	}
	return args, nil
}

// checkDirective checks the actions that the engine itself carries out.
func (c *compiler) checkDirective(task *Task, entry *value.Dict, actionKey string) error {
	var err error
	switch {
	case task.Module == nil || task.Module.Kind != resolve.Directive:
		return nil
	case task.Is("meta"):
		err = checkMeta(task)
	case task.Loop != nil && strings.HasPrefix(task.Module.Name, "import_"):
		err = fmt.Errorf("%s cannot loop: use include_%s", task.Action, strings.TrimPrefix(task.Module.Name, "import_"))
	case strings.HasSuffix(task.Module.Name, "_tasks"):
		err = checkOptions(task, "file")
	case task.Handler:
		err = fmt.Errorf("%s cannot be a handler", task.Action)
	default:
		if role, ok := task.Args.Delete("role"); ok && !task.Args.Has("name") {
			task.Args.Set("name", role)
		}
		err = checkOptions(task, "name", "tasks_from", "vars_from", "defaults_from", "handlers_from", "public", "allow_duplicates", "rolespec_validate")
	}
	if err != nil {
		return &source.SyntaxError{Err: fault.Locate(task.Pos, err)}
	}
	if task.outer == nil {
		return nil
	}
	allowed := level{"dynamic include (pass it on with apply)", 0, []string{
		actionKey, "args", "collections", "debugger", "ignore_errors", "listen", "loop", "loop_control", "name", "no_log",
		"register", "run_once", "tags", "timeout", "vars", "when",
	}}
	for key := range entry.Named() {
		if !allowed.takes(key) && !strings.HasPrefix(key, "with_") && c.Config.InvalidKeywordFails {
			return allowed.refuse(key, entry.Origin(key).Key)
		}
	}
	return nil
}

// checkOptions checks the arguments of an import or include. Free-form text is the first option.
func checkOptions(task *Task, options ...string) error {
	if raw, ok := task.Args.Lookup(RawParams); ok && options[0] == "file" {
		task.Args.Delete(RawParams)
		task.Args.Set("file", like(raw, strings.TrimSpace(value.Str(raw)), task.Pos))
	}
	if task.outer != nil {
		options = append(options, "apply")
	}
	for key := range task.Args.Named() {
		if !slices.Contains(options, key) {
			return fault.At(task.Args.Origin(key).Key, "%s has no option %q", task.Action, key).WithHint(fault.DidYouMean(key, options))
		}
	}
	if task.Args.Has("apply") && task.Args.Dict("apply") == nil {
		return errors.New("apply must be a mapping")
	}
	if !task.Args.Is(options[0]) {
		return fmt.Errorf("%s needs a %s", task.Action, options[0])
	}
	return nil
}

func checkMeta(task *Task) error {
	known := []string{
		"clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role", "flush_handlers", "noop",
		"refresh_inventory", "reset_connection",
	}
	switch name := strings.TrimSpace(task.Args.Text(RawParams)); {
	case value.HasMarkup(name):
	case !slices.Contains(known, name):
		return fault.At(task.Pos, "invalid meta action %q", name).WithHint(fault.DidYouMean(name, known))
	case task.Handler && (name == "flush_handlers" || name == "end_role"):
		return fmt.Errorf("%s cannot be used as a handler", name)
	case name == "end_role" && task.Role == nil:
		return errors.New("end_role can be used only inside a role")
	}
	return nil
}
