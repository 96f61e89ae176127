package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

// gatherFacts runs setup, or the modules that the project names in its place.
func gatherFacts(ctx context.Context, call *action.Call) (action.Outcome, error) {
	call.Args.Delete("parallel")
	modules := factsModules(call)
	if len(modules) == 1 && isSetup(modules[0]) {
		request := &wire.Request{Module: "setup", Args: call.Args}
		return action.Outcome{Request: request, Finish: markGathered}, nil
	}
	merged, failed, skipped := value.NewDict("ansible_facts", value.NewDict()), value.NewDict(), value.NewDict()
	for _, name := range modules {
		args := call.Args.Copy()
		if isSetup(name) {
			name = "ansible.builtin.setup"
		} else {
			dropSetupOptions(call, args)
		}
		answer, err := call.Host.RunNamed(ctx, name, args)
		switch {
		case err != nil:
			return action.Outcome{}, err
		case answer.Is("failed"):
			failed.Set(name, answer)
		case answer.Is("skipped"):
			skipped.Set(name, answer)
		default:
			merged = value.Merge(merged, value.NewDict("ansible_facts", answer.Dict("ansible_facts").Copy()))
		}
	}
	if skipped.Len() > 0 {
		msg := "These modules were skipped: " + strings.Join(skipped.Names(), ", ")
		merged.Update(value.NewDict("skipped", skipped.Len() == len(modules), "skipped_modules", skipped, "msg", msg))
	}
	if failed.Len() > 0 {
		msg := "These modules failed: " + strings.Join(failed.Names(), ", ")
		merged.Update(value.NewDict("failed", true, "failed_modules", failed, "msg", msg))
	}
	merged, err := markGathered(merged)
	return action.Outcome{Result: merged}, err
}

// dropSetupOptions leaves what other modules take, which for those of network devices includes subsets.
func dropSetupOptions(call *action.Call, args *value.Dict) {
	for _, option := range args.Names() {
		onlySetups := option == "gather_timeout" || option == "filter" || option == "gather_subset" && call.HostVar("ansible_network_os") == nil
		if onlySetups || args.Get(option) == nil {
			args.Delete(option)
		}
	}
}

func factsModules(call *action.Call) []string {
	named := cmp.Or(call.HostVar("ansible_facts_modules"), call.Controller.Setting("FACTS_MODULES"))
	list, isList := named.(*value.List)
	if !isList {
		list = value.ListOf(strings.Split(value.Str(named), ","))
	}
	var modules []string
	for _, name := range list.All() {
		modules = append(modules, strings.TrimSpace(value.Str(name)))
	}
	if smart := slices.Index(modules, "smart"); smart >= 0 {
		if platform := call.HostVar("ansible_network_os"); value.Truth(platform) {
			modules[smart] = value.Str(platform) + "_facts"
		}
	}
	return modules
}

func isSetup(name string) bool {
	return slices.Contains([]string{"smart", "setup", "ansible.builtin.setup", "ansible.legacy.setup"}, name)
}

func markGathered(result *value.Dict) (*value.Dict, error) {
	if facts := result.Dict("ansible_facts"); facts != nil {
		facts.Set("_ansible_facts_gathered", true)
	}
	return result, nil
}
