package task

import (
	"strings"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
)

// defaults returns the module_defaults that apply, weakest first: those of groups, then the module's
// own. An inner entry replaces an outer one whole.
func (it *item) defaults() ([]value.Value, error) {
	task, modules := it.job.Task, it.runner.project.Modules
	if task.Keyword(playbook.ModuleDefaults) == nil || it.step.Module.Kind == resolve.Directive && !it.step.Module.Is("include_role") {
		return nil, nil
	}
	groups, standsFor := value.NewDict(), sync.OnceValues(it.standsFor)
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
			} else if handedTo, failure := standsFor(); failure != nil {
				return nil, failure
			} else if module.FQCN == handedTo {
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
func (it *item) standsFor() (_ string, err error) {
	var manager string
	switch {
	case it.step.Module.Is("gather_facts"):
		manager = "setup"
	case it.step.Module.Is("package"):
		manager, err = it.manager("pkg_mgr", it.settings().Var("ansible_package_use"))
	case it.step.Module.Is("service"):
		manager, err = it.manager("service_mgr", nil)
	}
	if manager == "" {
		return "", err
	}
	if module, err := it.runner.project.Modules.Find(manager, nil); err == nil {
		return module.FQCN, nil
	}
	return "", nil
}

// manager names the module that the task asks for with use, or else the host prefers, or else the
// fact of the machine being contacted names.
func (it *item) manager(fact string, preferred value.Value) (string, error) {
	use, _ := it.Render(it.job.Task.Args.Get("use")) // a mistake in it is reported with the other arguments
	for _, choice := range []value.Value{use, preferred} {
		if name, _ := value.Text(choice); name != "" && name != "auto" {
			return name, nil
		}
	}
	host := it.job.Host
	if it.delegate != nil {
		host = it.delegate.host
	}
	known := host.Facts().Text("ansible_" + fact)
	if known != "" || it.site.Silent { // a scout asks nothing, and its guess is then not used
		return known, nil
	}
	args := value.NewDict("gather_subset", value.NewList("!all", "!min", fact))
	gathered, err := it.request(it.ctx, &wire.Request{Module: "setup", Args: args})
	return gathered.Dict("ansible_facts").Text("ansible_" + fact), err
}
