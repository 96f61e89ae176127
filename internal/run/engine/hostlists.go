package engine

import (
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/inventory"
)

// A departure is a member's leaving ansible_play_hosts. One that has neither failed nor become unreachable was ended by the play.
type departure struct {
	name                string
	failed, unreachable bool
}

func (b *batch) lose(m *member) { b.depart(m, departure{m.name, !m.unreachable, m.unreachable}) }

func (b *batch) depart(m *member, how departure) {
	if !m.lost {
		m.lost = true
		b.departed = append(b.departed, how)
		b.stale = true
	}
}

// addHost puts a host of add_host into the play's lists. Ansible does so whether or not the play is for it.
func (b *batch) addHost(name string) {
	b.added = append(b.added, name)
	b.stale = true
}

// rematch makes the play's lists follow the inventory. A batch gains no hosts, but those that no longer match stay where they are.
func (b *batch) rematch() (err error) {
	if generation := b.project.Inventory.Generation(); generation != b.settings.matchedAt {
		b.settings.Hosts, err = b.project.Inventory.Match(b.settings.Patterns...)
		b.settings.matchedAt = generation
		b.settings.rematched = make(map[string]bool, len(b.settings.Hosts))
		for _, host := range b.settings.Hosts {
			b.settings.rematched[host.Name] = true
		}
	}
	for _, m := range b.members {
		m.absent = b.settings.rematched != nil && !b.settings.rematched[m.name]
	}
	b.othersMoved = true
	b.added = nil
	b.stale = true
	return err
}

// refreshLists brings ansible_play_hosts and its kin up to date. They are made only when read:
// under serial or free there are as many versions of them as there are hosts.
func (b *batch) refreshLists() {
	if b.stale {
		matched, added, departed := b.settings.Hosts, b.added, b.departed
		rematched := b.settings.rematched
		b.vars.SetMagic(sync.OnceValue(func() *value.Dict {
			return b.hostLists(append(inventory.Names(matched), added...), departed, rematched)
		}))
		b.stale = false
	}
}

// hostLists is called without the batch's lock, so it reads nothing that a batch changes.
func (b *batch) hostLists(names []string, departed []departure, rematched map[string]bool) *value.Dict {
	gone := make(map[string]bool, len(b.members))
	for _, m := range b.members {
		gone[m.name] = m.wasOut > 0
	}
	left := make(map[string]departure, len(departed))
	for _, how := range departed {
		gone[how.name] = true
		left[how.name] = how
	}
	current, failed := value.NewList(), value.NewList()
	for _, m := range b.members {
		if how := left[m.name]; how.failed { // Ansible counts one of an earlier play as current
			failed.Append(m.name)
		} else if !how.unreachable && !m.wasUnreachable {
			current.Append(m.name)
		}
	}
	inBatch, all, alive := value.NewList(), value.NewList(), value.NewList()
	for _, m := range b.members {
		if !gone[m.name] && (rematched == nil || rematched[m.name]) {
			inBatch.Append(m.name)
		}
	}
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		if listed[name] {
			continue
		}
		listed[name] = true
		all.Append(name)
		if isGone, isMember := gone[name]; !isGone && (isMember || b.down[name] == nil) {
			alive.Append(name)
		}
	}
	return value.NewDict("ansible_play_name", b.settings.Name, "ansible_play_hosts_all", all,
		"ansible_play_hosts", alive, "ansible_play_batch", inBatch, "play_hosts", inBatch,
		"ansible_current_hosts", current, "ansible_failed_hosts", failed)
}
