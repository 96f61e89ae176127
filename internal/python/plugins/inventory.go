package plugins

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
)

// Inventory runs an inventory plugin on a source. It returns what the plugin has added, as a script's --list does,
// even if it then failed.
func (h *Helper) Inventory(ctx context.Context, call inventory.PluginCall) (*value.Dict, error) {
	if err := h.needAnsible("inventory", call.Name); err != nil {
		return nil, err
	}
	answer, err := h.call(ctx, value.NewDict("do", "inventory.parse", "on_main_thread", true, "name", call.Name, "path", call.Path,
		"earlier", call.Earlier, "sources", value.ListOf(call.EarlierSources), "cache", !call.Afresh, "base_dir", h.Config.WorkDir))
	outcome, _ := answer.(*value.Dict)
	if outcome.Has("error") {
		err = errors.New(outcome.Text("error"))
	}
	return outcome.Dict("listing"), err
}

// VarsPlugins returns the names of the project's own vars plugins, and of those that are enabled.
func (h *Helper) VarsPlugins() (own, enabled []string) {
	for _, path := range h.files("vars") {
		own = append(own, strings.TrimSuffix(filepath.Base(path), ".py"))
	}
	return own, slices.DeleteFunc(slices.Clone(h.Config.VarsPlugins), func(name string) bool {
		return strings.TrimPrefix(name, "ansible.builtin.") == "host_group_vars"
	})
}

// HasVars reports whether any vars plugin beside host_group_vars is in force.
func (h *Helper) HasVars() bool {
	generation := h.Finder.Generation()
	has, known := h.hasVars.Load(generation)
	if !known {
		own, enabled := h.VarsPlugins()
		has = len(own)+len(enabled) > 0
		h.hasVars.Store(generation, has)
	}
	return has.(bool)
}

// A Stage says when vars plugins are asked.
type Stage string

// The stages. A plugin that runs at both is asked only for tasks, since that answer would hide the other.
const (
	AfterInventory Stage = "inventory"
	ForTask        Stage = "task"
)

// Vars returns what the vars plugins of a stage have for a host or some groups: those that come before host_group_vars, and those after.
func (h *Helper) Vars(ctx context.Context, stage Stage, call inventory.VarsCall) (before, after *value.Dict, err error) {
	if !h.HasVars() {
		return nil, nil, nil
	}
	own, enabled := h.VarsPlugins()
	if err := h.needAnsible("vars", slices.Concat(own, enabled)[0]); err != nil {
		return nil, nil, err
	}
	p, err := h.running(shared)
	if err != nil {
		return nil, nil, err
	}
	c := p.converse()
	c.more = func(context.Context, *value.Dict) (value.Value, error) { return call.Listing(), nil }
	answer, err := c.call(ctx, value.NewDict("do", "inventory.variables", "stage", string(stage), "names", value.ListOf(call.Names), "is_host", call.IsHost,
		"generation", call.Generation, "base_dir", call.Dir, "own", value.ListOf(own), "enabled", value.ListOf(h.Config.VarsPlugins)))
	found, _ := answer.(*value.Dict)
	return found.Dict("before"), found.Dict("after"), err
}
