package inventory

import "slices"

// Exclude keeps the named hosts out of Match. Unlike a limit, it leaves in the implicit localhost
// and the hosts that tasks add.
func (inv *Inventory) Exclude(names []string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.excluded == nil {
		inv.excluded = map[string]bool{}
	}
	for _, name := range names {
		inv.excluded[name] = true
	}
}

// ReplaceHosts gives the inventory other hosts, also after a refresh. Its groups and their variables stay.
func (inv *Inventory) ReplaceHosts(hosts []Addition) error {
	inv.mu.Lock()
	inv.dropsHosts = true
	inv.dropHosts()
	inv.mu.Unlock()
	for _, host := range hosts {
		if _, err := inv.Add(host); err != nil {
			return err
		}
	}
	return nil
}

func (inv *Inventory) dropHosts() {
	clear(inv.hosts)
	inv.hostOrder = nil
	inv.localhost = nil
	for _, group := range inv.groupOrder {
		group.hosts = nil
	}
	inv.reconcile()
}

func (inv *Inventory) withoutExcluded(hosts []*Host) []*Host {
	return slices.DeleteFunc(hosts, func(host *Host) bool { return inv.excluded[host.Name] })
}
