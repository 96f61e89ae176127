package inventory

import (
	"slices"

	"fixpoint/internal/core/value"
)

// An Addition is what add_host or group_by does to the inventory. It outlives a refresh.
type Addition struct {
	Host    string
	Vars    *value.Dict
	Groups  []string
	Parents []string // of each of Groups
}

// Add applies an addition and reports whether anything changed.
func (inv *Inventory) Add(addition Addition) (changed bool, err error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed, err = inv.add(addition)
	if changed {
		inv.additions = append(inv.additions, addition)
	}
	return changed, err
}

func (inv *Inventory) add(addition Addition) (changed bool, err error) {
	groupCount := len(inv.groupOrder)
	host := inv.hosts[addition.Host]
	if host == nil && addition.Parents != nil && isLocalName(addition.Host) {
		host = inv.local(addition.Host)
	}
	if host == nil {
		host, changed = inv.host(addition.Host, 0, inv.groups["all"]), true
		host.Added = true
	}
	if vars := inv.combine(host.vars, addition.Vars); !value.Equal(vars, host.vars) {
		host.vars = vars
		changed = true
	}
	for _, name := range addition.Groups {
		group := inv.group(name)
		for _, parentName := range addition.Parents {
			parent := inv.group(parentName)
			changed = changed || !slices.Contains(parent.children, group)
			if err := inv.adopt(parent, group); err != nil {
				return false, err
			}
		}
		changed = group.add(host) || changed
	}
	for _, group := range inv.groupOrder[groupCount:] {
		group.added = true
		changed = true
	}
	if changed {
		inv.reconcileHost(host, inv.groupOrder[groupCount:])
	}
	return changed, nil
}

// reconcileHost is reconcile for one addition, so that adding n hosts does not take n² steps.
func (inv *Inventory) reconcileHost(host *Host, newGroups []*Group) {
	all, ungrouped := inv.groups["all"], inv.groups["ungrouped"]
	for _, group := range newGroups {
		if len(group.parents) == 0 {
			_ = inv.adopt(all, group) // nothing is above all
		}
	}
	if !slices.ContainsFunc(host.groups, func(g *Group) bool { return g != all && g != ungrouped }) {
		ungrouped.add(host)
	} else if i := slices.Index(host.groups, ungrouped); i >= 0 {
		host.groups = slices.Delete(host.groups, i, i+1)
		ungrouped.hosts = slices.DeleteFunc(ungrouped.hosts, func(h *Host) bool { return h == host })
	}
	inv.generation++
	if !inv.held {
		inv.members = nil
	}
}

// HoldMembers hides additions from Members until release is called.
func (inv *Inventory) HoldMembers() (release func()) {
	inv.Members()
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.held = true
	return func() {
		inv.mu.Lock()
		defer inv.mu.Unlock()
		inv.held = false
		inv.members = nil
	}
}
