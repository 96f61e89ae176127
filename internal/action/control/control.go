// Package control has the actions that are part of the playbook language: debug, set_fact and their kin.
package control

import (
	"context"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
)

// Actions declares this package's actions.
func Actions() []*action.Declaration {
	return []*action.Declaration{
		action.Declare[Debug]("ansible.builtin.debug", "Print a message or a variable.").OnController().Evaluating("var").
			Setting(action.NoVariables).TakingUnknown(),
		action.Declare[Assert]("ansible.builtin.assert", "Fail unless conditions hold.").OnController().Evaluating("that").Checking(),
		action.Declare[Fail]("ansible.builtin.fail", "Fail with a message.").OnController(),
		action.Declare[Pause]("ansible.builtin.pause", "Wait for a time, or for the user.").OnController().ForFirstHost(),
		action.Declare[IncludeVars]("ansible.builtin.include_vars", "Load variables from a file or folder.").OnController().
			Setting(action.IncludedVariables),
		action.Declare[SetStats]("ansible.builtin.set_stats", "Record figures for the end of the run.").OnController(),
		action.Declare[GroupBy]("ansible.builtin.group_by", "Put each host in a group named by a value.").OnController().Setting(action.Inventory),
		action.Declare[Validate]("ansible.builtin.validate_argument_spec", "Check variables against an argument spec.").OnController().
			Evaluating("argument_spec").Checking(),
		{
			FQCN: "ansible.builtin.set_fact", Summary: "Set variables for a host.", Run: setFact,
			Local: true, Sets: action.HostVariables, TakesUnknown: true,
		},
		{
			FQCN: "ansible.builtin.add_host", Summary: "Add a host to the inventory for this run.", Run: addHost,
			Local: true, Once: true, Sets: action.Inventory,
		},
		{FQCN: "ansible.builtin.gather_facts", Summary: "Gather a host's facts.", Run: gatherFacts, Traits: module.Traits{Facts: true}},
		{FQCN: "ansible.builtin.async_status", Summary: "Report on an asynchronous job.", Run: asyncStatus},
	}
}

func result(pairs ...value.Value) action.Outcome {
	const added = 2 // changed and failed, which every result gets
	made := value.DictWithRoom(len(pairs)/2 + added)
	for pair := range slices.Chunk(pairs, 2) {
		made.Set(pair[0], pair[1])
	}
	return action.Outcome{Result: made}
}

func asyncStatus(_ context.Context, call *action.Call) (action.Outcome, error) {
	return action.Outcome{Request: &wire.Request{Module: "async_status", Args: call.Args}}, nil
}
