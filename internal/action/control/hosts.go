package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
)

// addHost says what to add. The engine adds it, and then knows whether that was a change.
func addHost(_ context.Context, call *action.Call) (action.Outcome, error) {
	args := byName(call.Args)
	address := cmp.Or(args.Get("name"), args.Get("hostname"), args.Get("host"))
	if !value.Truth(address) {
		return action.Outcome{}, errors.New("name, host or hostname needs to be provided")
	}
	name, port := inventory.SplitPort(value.Str(address))
	groups := value.NewList()
	switch given := cmp.Or(args.Get("groupname"), args.Get("groups"), args.Get("group")).(type) {
	case nil:
	case *value.List:
		groups = given
	case string:
		groups = value.ListOf(strings.Split(given, ","))
	default:
		return action.Outcome{}, fmt.Errorf("groups must be a list or text, not a %s", value.TypeName(given))
	}
	var names []string
	for _, group := range groups.All() {
		if name := strings.TrimSpace(value.Str(group)); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, key := range []string{"name", "hostname", "groupname", "groups"} {
		args.Delete(key)
	}
	if port != 0 {
		args.Set("ansible_ssh_port", port)
	}
	outcome := result("changed", false, "add_host", value.NewDict("host_name", name, "groups", value.ListOf(names), "host_vars", args))
	outcome.Addition = &inventory.Addition{Host: name, Vars: args, Groups: names}
	return outcome, nil
}

// GroupBy puts the host in a group.
type GroupBy struct {
	Key     string      `arg:"key,required" doc:"The group's name. Spaces become dashes."`
	Parents value.Value `arg:"parents" default:"all" doc:"The group's parent, or a list of them."`
}

// Run implements the action.
func (g GroupBy) Run(context.Context, *action.Call) (action.Outcome, error) {
	given, ok := g.Parents.(*value.List)
	if !ok {
		given = value.NewList(g.Parents)
	}
	var parents []string
	for _, parent := range given.All() {
		parents = append(parents, strings.ReplaceAll(value.Str(parent), " ", "-"))
	}
	group := strings.ReplaceAll(g.Key, " ", "-")
	outcome := result("changed", false, "add_group", group, "parent_groups", value.ListOf(parents))
	outcome.Addition = &inventory.Addition{Groups: []string{group}, Parents: parents}
	return outcome, nil
}
