package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// A PluginCall asks an inventory plugin that is not native to read a source.
type PluginCall struct {
	Name, Path string
	// Earlier lists what EarlierSources have made of the inventory.
	Earlier        *value.Dict
	EarlierSources []string
	// Afresh tells the plugin to go past its cache.
	Afresh bool
}

// A VarsCall asks vars plugins about a host or some groups, given an inventory's or a playbook's folder.
type VarsCall struct {
	Dir    string
	Names  []string
	IsHost bool
	// Listing is for a plugin that reads more than the name. It stays the same within a Generation.
	Listing    func() *value.Dict
	Generation int
}

func (inv *Inventory) readPlugin(ctx context.Context, plugin string, settings *value.Dict, path string) error {
	if err := inv.need(plugin, "auto"); err != nil {
		return err
	}
	inv.plugins = append(inv.plugins, PluginUse{plugin, path})
	if strings.TrimPrefix(plugin, "ansible.builtin.") == "constructed" {
		return fault.Locate(fault.Pos{File: path}, inv.construct(settings))
	}
	return inv.runPlugin(ctx, plugin, path)
}

func (inv *Inventory) runPlugin(ctx context.Context, plugin, path string) error {
	if inv.options.Plugin == nil {
		return fmt.Errorf("the inventory plugin %s is not available", plugin)
	}
	call := PluginCall{Name: plugin, Path: path, Earlier: inv.listing(), EarlierSources: inv.read, Afresh: inv.afresh}
	listing, err := inv.options.Plugin(ctx, call)
	if listing == nil {
		return err
	}
	for name, vars := range listing.Dict("_meta").Dict("hostvars").Named() {
		host := inv.host(name, 0, nil)
		added, _ := vars.(*value.Dict)
		host.vars = inv.combine(host.vars, added)
	}
	listing.Delete("_meta")
	return cmp.Or(err, inv.readListing(listing, nil))
}

// readByPlugins offers a source that no native plugin can read to the others of enable_plugins,
// which may have formats of their own. It reports whether one has read it.
func (inv *Inventory) readByPlugins(ctx context.Context, path string) bool {
	native := []string{"auto", "host_list", "advanced_host_list", "script", "yaml", "ini", "toml", "constructed"}
	for _, plugin := range inv.options.Settings.Plugins {
		if !slices.Contains(native, strings.TrimPrefix(plugin, "ansible.builtin.")) && inv.runPlugin(ctx, plugin, path) == nil {
			inv.plugins = append(inv.plugins, PluginUse{plugin, path})
			return true
		}
	}
	return false
}

// A PluginUse is a source that names a plugin, or that one has read.
type PluginUse struct{ Name, Path string }

// Plugins lists the plugins of the sources, whether or not they could run.
func (inv *Inventory) Plugins() []PluginUse {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return slices.Clone(inv.plugins)
}

// Listing returns the hosts and groups in the form of a script's --list.
func (inv *Inventory) Listing() *value.Dict {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.listing()
}

func (inv *Inventory) listing() *value.Dict {
	hostVars := value.NewDict()
	for _, host := range inv.hostOrder {
		hostVars.Set(host.Name, host.vars)
	}
	listing := value.NewDict("_meta", value.NewDict("hostvars", hostVars))
	for _, group := range inv.groupOrder {
		children := value.NewList()
		for _, child := range group.children {
			children.Append(child.Name)
		}
		listing.Set(group.Name, value.NewDict("hosts", value.ListOf(Names(group.hosts)), "children", children, "vars", group.vars))
	}
	return listing
}

// SetVars replaces variables of hosts and of groups, each given by name. A name that is not there is passed over.
func (inv *Inventory) SetVars(hosts, groups *value.Dict) error {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.generation++
	for _, name := range hosts.Names() {
		if host := inv.hosts[name]; host != nil {
			host.vars = inv.combine(host.vars, hosts.Dict(name))
		}
	}
	for _, name := range groups.Names() {
		if group := inv.groups[name]; group != nil {
			if err := inv.setGroupVars(group, groups.Dict(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// varsCall is for use while the sources are read, with the lock held.
func (inv *Inventory) varsCall(dir, name string, isHost bool) VarsCall {
	return VarsCall{Dir: dir, Names: []string{name}, IsHost: isHost, Listing: inv.listing, Generation: inv.generation}
}

// addPluginVars gives each group and host what the vars plugins of the inventory's stage have for it.
func (inv *Inventory) addPluginVars(ctx context.Context) error {
	if inv.options.PluginVars == nil {
		return nil
	}
	defer func() { inv.generation++ }()
	add := func(vars **value.Dict, dir, name string, isHost bool) error {
		more, err := inv.options.PluginVars(ctx, inv.varsCall(dir, name, isHost))
		if more.Len() > 0 {
			*vars = inv.combine(*vars, more)
		}
		return err
	}
	for _, dir := range inv.Dirs() {
		for _, group := range inv.groupOrder {
			if err := add(&group.vars, dir, group.Name, false); err != nil {
				return err
			}
		}
		for _, host := range inv.hostOrder {
			if err := add(&host.vars, dir, host.Name, true); err != nil {
				return err
			}
		}
	}
	return nil
}
