// Package listing describes a project without running it: its inventory and its settings.
package listing

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project"
)

// Inventory lists hosts and groups in the shapes of ansible-inventory.
type Inventory struct {
	*project.Project
	Export bool // variables stay with the group that defines them
}

func (l Inventory) fileVars(own *value.Dict, name string, isHost bool) (*value.Dict, error) {
	for _, dir := range append(l.Inventory.Dirs(), l.Vars.PlayDirs()...) {
		more, err := l.Vars.FilesOf(dir, name, isHost)
		if err != nil {
			return nil, err
		}
		own = l.Vars.Combine(own, more)
	}
	return own.Copy(), nil
}

// HostVars returns a host's variables, not rendered.
func (l Inventory) HostVars(host *inventory.Host) (vars *value.Dict, err error) {
	if l.Export {
		own, _ := l.Inventory.Ancestry(host)
		vars, err = l.fileVars(own, host.Name, true)
	} else {
		vars, err = l.allVars(host)
	}
	for _, name := range []string{"inventory_file", "inventory_dir"} {
		vars.Delete(name)
	}
	return vars, err
}

func (l Inventory) allVars(host *inventory.Host) (*value.Dict, error) {
	scope, err := l.Vars.Scope(l.Vars.Host(host.Name), nil, nil)
	if err != nil {
		return nil, err
	}
	vars := value.NewDict()
	for _, name := range scope.Names() {
		if name != "ansible_facts" && scope.Explain(name)[0].Source != "magic variable" {
			v, _ := scope.Lookup(name)
			vars.Set(name, v)
		}
	}
	return vars, nil
}

func (l Inventory) groupVars(group inventory.GroupInfo) (*value.Dict, error) {
	vars, err := l.fileVars(group.Vars, group.Name, false)
	if err == nil && group.Priority != 1 {
		vars.Set("ansible_group_priority", group.Priority)
	}
	return vars, err
}

// A lister walks the groups once, and keeps its first error.
type lister struct {
	Inventory
	allowed map[*inventory.Host]bool
	seen    map[string]bool // groups, and hosts with a space in front
	err     error
}

func (l Inventory) lister() *lister {
	hosts, err := l.Inventory.Match("all")
	w := &lister{Inventory: l, allowed: map[*inventory.Host]bool{}, seen: map[string]bool{}, err: err}
	for _, host := range hosts {
		w.allowed[host] = true
	}
	return w
}

func (w *lister) keep(vars *value.Dict, err error) *value.Dict {
	if w.err == nil {
		w.err = err
	}
	return vars
}

func (w *lister) first(name string) bool {
	seen := w.seen[name]
	w.seen[name] = true
	return !seen
}

func (w *lister) group(name string) inventory.GroupInfo {
	group, _ := w.Inventory.Inventory.Group(name)
	group.Hosts = slices.DeleteFunc(group.Hosts, func(host *inventory.Host) bool { return !w.allowed[host] || name == "all" })
	return group
}

// entry drops what is empty, and adds the group's variables when exporting.
func (w *lister) entry(group inventory.GroupInfo, hosts, children value.Value) *value.Dict {
	entry := value.NewDict("hosts", hosts, "children", children)
	if w.Export {
		entry.Set("vars", w.keep(w.groupVars(group)))
	}
	for _, key := range entry.Names() {
		if !entry.Is(key) {
			entry.Delete(key)
		}
	}
	return entry
}

// hosts gives each host its variables at its first mention.
func (w *lister) hosts(group inventory.GroupInfo) *value.Dict {
	hosts := value.NewDict()
	for _, host := range group.Hosts {
		hosts.Set(host.Name, value.NewDict())
		if w.first(" " + host.Name) {
			hosts.Set(host.Name, w.keep(w.HostVars(host)))
		}
	}
	return hosts
}

func (w *lister) each(name string, visit func(inventory.GroupInfo)) {
	if w.first(name) {
		group := w.group(name)
		visit(group)
		for _, child := range group.Children {
			w.each(child, visit)
		}
	}
}

// Flat is the answer of an inventory script.
func (l Inventory) Flat() (*value.Dict, error) {
	w, listing, hostVars := l.lister(), value.NewDict(), value.NewDict()
	w.each("all", func(group inventory.GroupInfo) {
		if entry := w.entry(group, value.ListOf(inventory.Names(group.Hosts)), value.ListOf(group.Children)); entry.Len() > 0 {
			listing.Set(group.Name, entry)
		}
	})
	for _, host := range l.Inventory.Hosts() {
		if vars := w.keep(l.HostVars(host)); w.allowed[host] && vars.Len() > 0 {
			hostVars.Set(host.Name, vars)
		}
	}
	listing.Set("_meta", value.NewDict("hostvars", hostVars, "profile", "inventory_legacy"))
	return markUnsafe(listing).(*value.Dict), w.err
}

// markUnsafe marks the text that only looks like a template, so that whoever reads the listing back does not render it.
func markUnsafe(v value.Value) value.Value {
	if text, ok := v.(string); ok && value.HasMarkup(text) {
		return value.NewDict("__ansible_unsafe", text)
	}
	return value.MapMembers(v, markUnsafe)
}

// Nested is a YAML inventory.
func (l Inventory) Nested() (*value.Dict, error) {
	w := l.lister()
	var describe func(name string) *value.Dict
	describe = func(name string) *value.Dict {
		group, children := w.group(name), value.NewDict()
		for _, child := range group.Children {
			if !w.first(child) {
				children.Set(child, value.NewDict())
			} else if entry := describe(child); entry.Len() > 0 {
				children.Set(child, entry)
			}
		}
		return w.entry(group, w.hosts(group), children)
	}
	return value.NewDict("all", describe("all")), w.err
}

// Tables is a TOML inventory.
func (l Inventory) Tables() (*value.Dict, error) {
	w, tables := l.lister(), value.NewDict()
	w.each("all", func(group inventory.GroupInfo) {
		if group.Name == "all" {
			group.Children = nil
		}
		if entry := w.entry(group, w.hosts(group), value.ListOf(group.Children)); entry.Len() > 0 {
			tables.Set(group.Name, entry)
		}
	})
	return tables, w.err
}

// Graph draws a group and all under it.
func (l Inventory) Graph(root string, withVars bool) (string, error) {
	w := l.lister()
	var out strings.Builder
	line := func(depth int, text string) {
		if depth > 0 {
			text = strings.Repeat("  |", depth) + "--" + text
		}
		out.WriteString(text + "\n")
	}
	showVars := func(depth int, vars *value.Dict) {
		for _, name := range slices.Sorted(slices.Values(vars.Names())) {
			line(depth, "{"+name+" = "+value.Str(vars.Get(name))+"}")
		}
	}
	var draw func(name string, depth int)
	draw = func(name string, depth int) {
		group := w.group(name)
		line(depth, "@"+name+":")
		for _, child := range group.Children {
			draw(child, depth+1)
		}
		for _, host := range group.Hosts {
			line(depth+1, host.Name)
			if withVars {
				showVars(depth+2, w.keep(l.HostVars(host)))
			}
		}
		if withVars {
			showVars(depth+1, w.keep(l.groupVars(group)))
		}
	}
	draw(root, 0)
	return out.String(), w.err
}
