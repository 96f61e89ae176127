package engine

import (
	"cmp"
	"slices"
	"sync"
)

// runLinear passes the turn from stop to stop, and holds a round at each that hosts wait for.
// A host whose stop has had its turn waits until the turn has come round again.
func (b *batch) runLinear(first *stop) {
	waiting := map[errand][]*member{}
	b.turn = first
	b.enqueue(waiting, b.members)
	for len(waiting) > 0 && !b.stopped() {
		b.turn = cmp.Or(b.turn.later, first)
		hosts := waiting[b.turn.errand]
		if hosts == nil {
			continue
		}
		delete(waiting, b.turn.errand)
		slices.SortFunc(hosts, func(x, y *member) int { return x.index - y.index })
		for _, m := range hosts {
			m.take(m.ahead)
		}
		wasDue := b.due > 0
		b.holdRound(hosts)
		if b.othersMoved || wasDue != (b.due > 0) {
			b.othersMoved = false
			clear(waiting)
			hosts = b.members
		}
		b.enqueue(waiting, hosts)
	}
	if !b.stopped() {
		(&round{batch: b}).endIfAllFailed()
	}
}

func (b *batch) enqueue(waiting map[errand][]*member, hosts []*member) {
	for _, m := range hosts {
		if b.canGoOn(m) {
			e := m.ahead.here().errand
			waiting[e] = append(waiting[e], m)
		}
	}
}

// canGoOn looks for a host's next errand.
func (b *batch) canGoOn(m *member) bool {
	if !m.takesPart() {
		return false
	}
	m.ahead = b.next(m, m.position)
	return !m.ahead.finished
}

// runApart lets each host go its way in a goroutine of its own.
func (b *batch) runApart() {
	b.slots = make(chan struct{}, max(b.project.Config.Forks, 1))
	pinned := b.settings.strategy == "host_pinned"
	var group sync.WaitGroup
	for !b.stopped() && slices.ContainsFunc(b.members, b.canGoOn) { // clear_host_errors may have brought one back
		for _, m := range b.members {
			if pinned {
				b.unlocked(func() { b.slots <- struct{}{} })
			}
			group.Go(func() {
				b.mu.Lock()
				defer b.mu.Unlock()
				for !b.stopped() && b.canGoOn(m) {
					m.take(m.ahead)
					b.holdRound([]*member{m})
				}
				if pinned {
					<-b.slots
				}
			})
		}
		b.unlocked(group.Wait)
	}
}
