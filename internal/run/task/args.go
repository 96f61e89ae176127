package task

import (
	"fmt"
	"slices"
	"strings"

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

// defaults returns the module_defaults that apply, weakest first: those of groups, then the module's
// own. An inner entry replaces an outer one whole.
func (it *item) defaults() ([]value.Value, error) {
	task, modules := it.job.Task, it.runner.project.Modules
	if task.Keyword(playbook.ModuleDefaults) == nil || it.step.Module.Kind == resolve.Directive {
		return nil, nil
	}
	groups, standsFor := value.NewDict(), it.standsFor()
	var own, inherited value.Value
	for level, pos := range task.Keyword(playbook.ModuleDefaults).OutermostFirst() {
		entries, _ := level.(*value.Dict)
		for name, args := range entries.Named() {
			var err error
			if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
				var member bool
				member, err = modules.InGroup(it.step.Module, group)
				if member {
					groups.Set(name, args)
				}
			} else if module, failure := modules.Find(name, task.Collections); failure != nil {
				err = failure
			} else if module.FQCN == it.step.Module.FQCN {
				own = args
			} else if module.FQCN == standsFor {
				inherited = args
			}
			if err != nil {
				return nil, fault.At(pos, "module_defaults: %w", err)
			}
		}
	}
	var sources []value.Value
	for _, args := range groups.All() {
		sources = append(sources, args)
	}
	return append(sources, inherited, own), nil
}

// standsFor names the module that this one hands its work to, whose defaults apply as well.
func (it *item) standsFor() string {
	var manager string
	switch {
	case it.step.Module.Is("gather_facts"):
		manager = "setup"
	case it.step.Module.Is("package"):
		manager = it.manager("ansible_pkg_mgr", it.settings().Var("ansible_package_use"))
	case it.step.Module.Is("service"):
		manager = it.manager("ansible_service_mgr", nil)
	}
	if manager == "" {
		return ""
	}
	module, err := it.runner.project.Modules.Find(manager, nil)
	if err != nil {
		return ""
	}
	return module.FQCN
}

// manager names the module that the task asks for with use, or else the host prefers, or else the
// fact of the machine being contacted names.
func (it *item) manager(fact string, preferred value.Value) string {
	use, _ := it.Render(it.job.Task.Args.Get("use")) // a mistake in it is reported with the other arguments
	for _, choice := range []value.Value{use, preferred} {
		if name, _ := value.Text(choice); name != "" && name != "auto" {
			return name
		}
	}
	host := it.job.Host
	if it.delegate != nil {
		host = it.delegate.host
	}
	return host.Facts().Text(fact)
}
