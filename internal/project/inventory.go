package project

import (
	"context"
	"errors"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/template"
)

func (p *Project) loadInventory(ctx context.Context, inputs Inputs) (err error) {
	p.Inventory, err = inventory.Load(ctx, inventory.Options{
		Settings: p.Config.Inventory, World: p.Config.World, Loader: p.Files, Warn: p.Warn, ExtraVars: p.Vars.Extra,
		MergeDicts: p.Config.HashBehaviour == "merge", LocalPython: p.Vars.Python,
		Extra: func(host inventory.VarsCall, groups, dirs []string, files bool) (*value.Dict, error) {
			return p.beyondInventory(ctx, host, groups, dirs, files)
		},
		Plugin: p.Plugins.Inventory, FlushCache: inputs.FlushCache,
		PluginVars: func(ctx context.Context, call inventory.VarsCall) (*value.Dict, error) {
			below, above, err := p.Plugins.Vars(ctx, plugins.AfterInventory, call)
			return p.Vars.Combine(below, above), err
		},
		Evaluate: func(expression value.Value, known *value.Dict) (value.Value, error) {
			templates := p.Templates.Bind(ctx, known, template.Site{BaseDir: p.Vars.Dir(), SearchPath: []string{p.Vars.Dir()}})
			if text, ok := expression.(string); ok {
				return templates.Evaluate(text, fault.Pos{})
			}
			return templates.Render(expression)
		},
	})
	p.Vars.Inventory = p.Inventory
	if err != nil || inputs.Limit == "" {
		return err
	}
	return p.Inventory.Limit(inputs.Limit)
}

// withFiles lays over base what the files and the vars plugins of one folder have.
func (p *Project) withFiles(ctx context.Context, base *value.Dict, call inventory.VarsCall) (*value.Dict, error) {
	below, above, err := p.Plugins.Vars(ctx, plugins.ForTask, call)
	if err != nil {
		return nil, err
	}
	base = p.Vars.Combine(base, below)
	for _, name := range call.Names {
		written, err := p.Vars.WrittenIn(call.Dir, name, call.IsHost)
		if err != nil {
			return nil, err
		}
		base = p.Vars.Combine(base, written)
	}
	return p.Vars.Combine(base, above), nil
}

// beyondInventory returns a host's cached facts and, if asked, its group_vars and host_vars.
func (p *Project) beyondInventory(ctx context.Context, host inventory.VarsCall, groups, dirs []string, files bool) (all *value.Dict, err error) {
	ofGroups := inventory.VarsCall{Names: groups, Listing: host.Listing, Generation: host.Generation}
	for _, call := range []inventory.VarsCall{ofGroups, host} {
		for j := 0; j < len(dirs) && files; j++ {
			call.Dir = dirs[j]
			all, err = p.withFiles(ctx, all, call)
			if err != nil {
				return nil, err
			}
		}
	}
	if p.Vars.Cache != nil {
		facts := p.Vars.Cache.Read(host.Names[0])
		all = p.Vars.Combine(p.Vars.Combine(all, facts), value.NewDict("ansible_facts", vars.Namespace(facts)))
	}
	return all, nil
}

// ErrNoHosts means that an inventory has hosts, but none is selected.
var ErrNoHosts = errors.New("specified inventory, host pattern and/or --limit leaves us with no hosts to target")

// Hosts returns the hosts that a pattern from the command line selects, within the limit.
func (p *Project) Hosts(pattern string) ([]*inventory.Host, error) {
	all, err := p.Inventory.MatchUnlimited("all")
	if err != nil {
		return nil, err
	}
	empty := len(all) == 0
	if empty && p.Config.Bool("LOCALHOST_WARNING") && p.Inventory.Host(pattern) == nil {
		p.Warn("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'", fault.Pos{})
	}
	hosts, err := p.Inventory.Match(pattern)
	if err == nil && len(hosts) == 0 && !empty {
		return nil, ErrNoHosts
	}
	return hosts, err
}
