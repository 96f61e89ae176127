package task

import (
	"fmt"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
)

// resolveModule finds the module of an action whose name is a template.
func (it *item) resolveModule() error {
	task := it.job.Task
	if task.Module == nil {
		name, err := it.Render(task.ActionTemplate)
		if err != nil {
			return err
		}
		it.step.Module, err = it.runner.project.Modules.Find(value.Str(name), task.Collections)
		if err == nil && it.step.Module.Kind == resolve.Directive {
			err = fmt.Errorf("%s cannot be named by a template", it.step.Module.Name)
		}
		if err != nil {
			return fault.Locate(task.Pos, err)
		}
	}
	return it.step.Module.Obstacle
}

// renderArgs lays the task's arguments over its module_defaults. An omitted one takes the
// default away with it.
func (it *item) renderArgs() error {
	task := it.job.Task
	sources, err := it.defaults()
	if err != nil {
		return err
	}
	it.Args = value.NewDict()
	sources = append(append(sources, task.ArgSources...), task.Args)
	for i, source := range sources {
		args, written := source.(*value.Dict)
		if !written {
			source, err = it.Render(source)
			if err != nil {
				return err
			}
			args, written = source.(*value.Dict)
			if !written && source != (value.Omit{}) && source != nil && !it.isUnknown(source) {
				return fault.At(task.Pos, "the arguments of %s must be a mapping, not a %s", task.Action, value.TypeName(source))
			}
			it.Args.Update(args)
		} else if err := it.renderEach(args, sources[i+1:]); err != nil {
			return err
		}
	}
	if it.Args.Has(playbook.RawParams) && !it.step.Module.TakesText() && it.step.Module.Kind != resolve.Python {
		return fault.At(task.Pos, "%s takes key=value arguments, and this is none: %s", task.Action, value.Repr(it.Args.Get(playbook.RawParams)))
	}
	if half := it.step.Module.Action; half == nil || !half.TakesUnknown {
		it.isUnknown(it.Args)
	}
	return nil
}

// renderEach passes over an argument that a stronger source replaces, which may not be defined yet.
func (it *item) renderEach(args *value.Dict, stronger []value.Value) error {
	for key, v := range args.All() {
		name := value.Str(key)
		replaces := func(source value.Value) bool {
			written, _ := source.(*value.Dict)
			return written.Has(name)
		}
		if slices.ContainsFunc(stronger, replaces) {
			continue
		}
		if apply, _ := v.(*value.Dict); it.step.Module.Kind == resolve.Directive && name == "apply" {
			it.Args.Set(key, it.renderApply(apply))
			continue
		}
		if half := it.step.Module.Action; half != nil && slices.Contains(half.Unrendered, name) {
			it.Args.Set(key, v)
			continue
		}
		rendered, err := it.Render(v)
		if err != nil {
			return fault.Locate(it.job.Task.Pos, fmt.Errorf("Error while resolving value for '%s': %w", name, err)) //nolint:staticcheck // Ansible's words
		}
		if sealed := it.templates.Sealed(rendered); sealed != nil && it.step.Module.Sets() == action.HostVariables {
			if it.Sealed == nil {
				it.Sealed = map[string]*value.Encrypted{}
			}
			it.Sealed[name] = sealed
		}
		it.Args.Set(key, rendered)
		if rendered == (value.Omit{}) {
			it.Args.Delete(key)
		}
	}
	return nil
}

// renderApply renders an include's apply now, as Ansible does. What cannot be is left for the included tasks, and so is
// their condition, which must stay the project's own text.
func (it *item) renderApply(apply *value.Dict) *value.Dict {
	if it.LoopVars != nil && it.step.Module.Is("include_tasks") { // the one case in which Ansible leaves it all
		return apply
	}
	done := value.NewDict()
	for name, v := range apply.Named() {
		if vars, _ := v.(*value.Dict); name == "vars" && vars != nil {
			v = it.renderMembers(vars)
		} else if name != "when" {
			v = it.renderOrLeave(v)
		}
		if v != (value.Omit{}) {
			done.SetAt(name, v, new(apply.Origin(name)))
		}
	}
	return done
}

func (it *item) renderMembers(written *value.Dict) *value.Dict {
	done := value.NewDict()
	for key, v := range written.All() {
		if v := it.renderOrLeave(v); v != (value.Omit{}) {
			done.SetAt(key, v, new(written.Origin(key)))
		}
	}
	return done
}

func (it *item) renderOrLeave(written value.Value) value.Value {
	defer func(unknown string) { it.unknown = unknown }(it.unknown)
	rendered, err := it.Render(written)
	if err != nil || it.isUnknown(rendered) {
		return written
	}
	return rendered
}
