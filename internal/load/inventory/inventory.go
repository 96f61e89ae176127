// Package inventory holds the hosts and groups of a run, and reads them from their sources.
package inventory

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"fixpoint/internal/core/value"
)

// A Host is a managed machine. Its variables and groups are read through its Inventory.
type Host struct {
	Name     string
	Implicit bool // the localhost that exists when the inventory has none
	Added    bool // a task has made it

	vars   *value.Dict
	groups []*Group
}

// A Group is a named set of hosts and other groups.
type Group struct {
	Name string

	vars     *value.Dict
	added    bool // a task has made it
	priority int
	depth    int
	hosts    []*Host
	children []*Group
	parents  []*Group
}

// An Inventory is safe for concurrent use.
type Inventory struct {
	options Options

	mu         sync.RWMutex
	hosts      map[string]*Host
	hostOrder  []*Host
	groups     map[string]*Group
	groupOrder []*Group
	localhost  *Host
	limit      []string
	excluded   map[string]bool
	dropsHosts bool // see ReplaceHosts
	additions  []Addition
	generation int
	members    *value.Dict // the variable groups; nil when stale
	held       bool        // see HoldMembers

	reading string   // the source being read
	read    []string // the sources before it
	plugins []PluginUse
	afresh  bool // see PluginCall
}

func (inv *Inventory) reset() {
	inv.hosts = map[string]*Host{}
	inv.groups = map[string]*Group{}
	inv.hostOrder = nil
	inv.groupOrder = nil
	inv.localhost = nil
	inv.read = nil
	inv.plugins = nil
	all := inv.group("all")
	_ = inv.adopt(all, inv.group("ungrouped")) // two new groups make no loop
}

// group returns the named group, making it if need be.
func (inv *Inventory) group(name string) *Group {
	name = inv.groupName(name)
	group, ok := inv.groups[name]
	if !ok {
		group = &Group{Name: name, priority: 1, vars: value.NewDict()}
		inv.groups[name] = group
		inv.groupOrder = append(inv.groupOrder, group)
	}
	return group
}

// host returns the named host, making it if need be, and puts it in group.
func (inv *Inventory) host(name string, port int, group *Group) *Host {
	host, ok := inv.hosts[name]
	if !ok {
		host = &Host{Name: name, vars: value.NewDict()}
		if port != 0 {
			host.vars.Set("ansible_port", port)
		}
		host.vars.Update(value.NewDict("inventory_file", nil, "inventory_dir", nil))
		if inv.reading != "" {
			host.vars.Update(value.NewDict("inventory_file", inv.reading, "inventory_dir", filepath.Dir(inv.reading)))
		}
		inv.hosts[name] = host
		inv.hostOrder = append(inv.hostOrder, host)
		if isLocalName(name) && inv.localhost == nil {
			inv.localhost = host
		}
	}
	if group != nil {
		group.add(host)
	}
	return host
}

func (g *Group) add(host *Host) bool {
	if slices.Contains(host.groups, g) {
		return false
	}
	g.hosts = append(g.hosts, host)
	host.groups = append(host.groups, g)
	return true
}

func (inv *Inventory) adopt(parent, child *Group) error {
	if slices.Contains(parent.children, child) {
		return nil
	}
	if slices.Contains(withRelatives([]*Group{parent}, func(g *Group) []*Group { return g.parents }), child) {
		return fmt.Errorf("making %q a child of %q creates a loop", child.Name, parent.Name)
	}
	parent.children = append(parent.children, child)
	child.parents = append(child.parents, parent)
	child.deepen(parent.depth + 1)
	return nil
}

func (g *Group) deepen(depth int) {
	if depth > g.depth {
		g.depth = depth
		for _, child := range g.children {
			child.deepen(depth + 1)
		}
	}
}

// withRelatives returns groups and all that next leads to from them, nearest first.
func withRelatives(groups []*Group, next func(*Group) []*Group) []*Group {
	found, seen := slices.Clone(groups), make(map[*Group]bool, len(groups))
	for _, group := range groups {
		seen[group] = true
	}
	for i := 0; i < len(found); i++ {
		for _, relative := range next(found[i]) {
			if !seen[relative] {
				seen[relative], found = true, append(found, relative)
			}
		}
	}
	return found
}

func (g *Group) members() []*Host {
	var hosts []*Host
	seen := make(map[*Host]bool, len(g.hosts))
	for _, group := range withRelatives([]*Group{g}, func(g *Group) []*Group { return g.children }) {
		for _, host := range group.hosts {
			belongs := !host.Implicit || g.Name != "all" // group_by may have put it in another
			if !seen[host] && belongs {
				seen[host], hosts = true, append(hosts, host)
			}
		}
	}
	return hosts
}

func (inv *Inventory) setGroupVars(group *Group, vars *value.Dict) error {
	vars = vars.Copy()
	if priority, ok := vars.Delete("ansible_group_priority"); ok {
		var err error
		group.priority, err = strconv.Atoi(value.Str(priority))
		if err != nil {
			return fmt.Errorf("the ansible_group_priority of %q must be a whole number", group.Name)
		}
	}
	group.vars = inv.combine(group.vars, vars)
	return nil
}

func (inv *Inventory) combine(old, added *value.Dict) *value.Dict {
	if inv.options.MergeDicts {
		return value.Merge(old, added)
	}
	old = old.Copy()
	old.Update(added)
	return old
}

// reconcile puts every group under all, and in ungrouped exactly the hosts that have no other group.
func (inv *Inventory) reconcile() {
	all, ungrouped := inv.groups["all"], inv.groups["ungrouped"]
	for _, group := range inv.groupOrder {
		if group != all && len(group.parents) == 0 {
			_ = inv.adopt(all, group) // nothing is above all
		}
	}
	grouped := func(host *Host) bool {
		return slices.ContainsFunc(host.groups, func(g *Group) bool { return g != all && g != ungrouped })
	}
	ungrouped.hosts = slices.DeleteFunc(ungrouped.hosts, grouped)
	for _, host := range inv.hostOrder {
		if grouped(host) {
			host.groups = slices.DeleteFunc(host.groups, func(g *Group) bool { return g == ungrouped })
		} else {
			ungrouped.add(host)
		}
	}
	inv.generation++
	inv.members = nil
}

func isLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// Host returns the named host, or nil. The names of the local machine always have one.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.RLock()
	host := inv.hosts[name]
	inv.mu.RUnlock()
	if host != nil || !isLocalName(name) {
		return host
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.local(name)
}

func (inv *Inventory) local(name string) *Host {
	if inv.localhost == nil {
		vars := value.NewDict("ansible_connection", "local")
		if inv.options.LocalPython != nil {
			vars.Set("ansible_python_interpreter", inv.options.LocalPython())
		}
		inv.localhost = &Host{Name: name, Implicit: true, vars: vars}
	}
	return inv.localhost
}

// Hosts returns every host, in the order of first mention.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return slices.Clip(inv.hostOrder)
}

// Generation changes whenever hosts, groups or their variables do.
func (inv *Inventory) Generation() int {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.generation
}

// A GroupInfo is a group as it stands at one moment.
type GroupInfo struct {
	Name     string
	Vars     *value.Dict
	Added    bool
	Priority int
	Hosts    []*Host // its own, without its children's
	Children []string
}

// Group describes the named group.
func (inv *Inventory) Group(name string) (GroupInfo, bool) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	group, ok := inv.groups[name]
	if !ok {
		return GroupInfo{}, false
	}
	info := GroupInfo{Name: name, Vars: group.vars, Priority: group.priority, Hosts: slices.Clone(group.hosts)}
	for _, child := range group.children {
		info.Children = append(info.Children, child.Name)
	}
	return info, true
}

// Ancestry returns the host's own variables, and the names and variables of its groups: all
// first, then the rest from the weakest to the strongest.
func (inv *Inventory) Ancestry(host *Host) (*value.Dict, []GroupInfo) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return host.vars, inv.ancestry(host)
}

func (inv *Inventory) ancestry(host *Host) []GroupInfo {
	groups := withRelatives(host.groups, func(g *Group) []*Group { return g.parents })
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.Name, b.Name))
	})
	infos := []GroupInfo{{Name: "all", Vars: inv.groups["all"].vars}}
	for _, group := range groups {
		if group.Name != "all" {
			infos = append(infos, GroupInfo{Name: group.Name, Vars: group.vars, Added: group.added})
		}
	}
	return infos
}

// Members is the variable groups: the names of the hosts in each group.
func (inv *Inventory) Members() *value.Dict {
	inv.mu.RLock()
	members := inv.members
	inv.mu.RUnlock()
	if members != nil {
		return members
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.members == nil {
		inv.members = value.NewDict()
		for _, group := range inv.groupOrder {
			inv.members.Set(group.Name, value.ListOf(Names(group.members())))
		}
	}
	return inv.members
}

// Names returns the name of each host.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	return names
}
