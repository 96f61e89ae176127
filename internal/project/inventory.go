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
		MergeDicts: p.Config.HashBehaviour == "merge", LocalPython: p.Vars.Python, Extra: p.beyondInventory,
		Plugin: p.Plugins.Inventory, FlushCache: inputs.FlushCache,
		PluginVars: func(ctx context.Context, dir, name string, isHost bool) (*value.Dict, error) {
			return p.Plugins.Vars(ctx, plugins.AfterInventory, dir, name, isHost)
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

// beyondInventory returns a host's cached facts and, if asked, its group_vars and host_vars.
func (p *Project) beyondInventory(host string, groups, dirs []string, files bool) (all *value.Dict, err error) {
	for i, name := range append(groups, host) {
		for j := 0; j < len(dirs) && files; j++ {
			more, err := p.Vars.FilesOf(dirs[j], name, i == len(groups))
			if err != nil {
				return nil, err
			}
			all = p.Vars.Combine(all, more)
		}
	}
	if p.Vars.Cache != nil {
		facts := p.Vars.Cache.Read(host)
		all = p.Vars.Combine(p.Vars.Combine(all, facts), value.NewDict("ansible_facts", vars.Namespace(facts)))
	}
	return all, nil
}

// ErrNoHosts means that an inventory has hosts, but none is selected.
var ErrNoHosts = errors.New("specified inventory, host pattern and/or --limit leaves us with no hosts to target")

// Hosts returns the hosts that a pattern from the command line selects, within the limit.
func (p *Project) Hosts(pattern string) ([]*inventory.Host, error) {
	empty := len(p.Inventory.Hosts()) == 0
	if empty && p.Config.Bool("LOCALHOST_WARNING") && p.Inventory.Host(pattern) == nil {
		p.Warn("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'", fault.Pos{})
	}
	hosts, err := p.Inventory.Match(pattern)
	if err == nil && len(hosts) == 0 && !empty {
		return nil, ErrNoHosts
	}
	return hosts, err
}
