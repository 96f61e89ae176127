package engine

import (
	"sync"

	"fixpoint/internal/inventory"
	"fixpoint/internal/value"
)

func (b *batch) lose(m *member) {
	if !m.lost {
		m.lost, b.departed, b.stale = true, append(b.departed, m.name), true
	}
}

// refreshLists brings ansible_play_hosts and its kin up to date. They are made only when read:
// under serial or free there are as many versions of them as there are hosts.
func (b *batch) refreshLists() {
	if b.stale {
		departed := b.departed
		b.vars.SetMagic(sync.OnceValue(func() *value.Dict { return b.hostLists(departed) }))
		b.stale = false
	}
}

// hostLists is called without the batch's lock, so it reads nothing that a batch changes.
func (b *batch) hostLists(departed []string) *value.Dict {
	gone := make(map[string]bool, len(b.members))
	for _, m := range b.members {
		gone[m.name] = m.wasOut
	}
	for _, name := range departed {
		gone[name] = true
	}
	inBatch, alive := value.NewList(), value.NewList()
	for _, m := range b.members {
		if !gone[m.name] {
			inBatch.Append(m.name)
		}
	}
	for _, host := range b.settings.Hosts {
		if isGone, isMember := gone[host.Name]; !isGone && (isMember || b.down[host.Name] == nil) {
			alive.Append(host.Name)
		}
	}
	return value.NewDict("ansible_play_name", b.settings.Name, "ansible_play_hosts_all", value.ListOf(inventory.Names(b.settings.Hosts)),
		"ansible_play_hosts", alive, "ansible_play_batch", inBatch, "play_hosts", inBatch)
}
