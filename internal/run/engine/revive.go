package engine

import "slices"

// clearHostErrors brings hosts back as Ansible does. One that failed inside an include goes on after that at
// once, one that was unreachable catches up at the end of the play, and the others are back for later plays.
func (r *round) clearHostErrors() {
	var behind []*member
	for _, m := range r.members {
		if m.unreachable {
			r.revived = append(r.revived, m)
		}
		hasFailed := m.failing && m.lost
		goesOn := hasFailed && m.failedIn != nil && r.slots == nil
		if goesOn {
			behind = append(behind, m)
		}
		m.ended = m.ended || m.unreachable || hasFailed && !goesOn
		m.failing = m.failing && !hasFailed
		m.failed, m.unreachable, m.failsAfterBatch, m.counted = false, false, false, false
	}
	for len(behind) > 0 {
		include := behind[0].failedIn
		hosts := slices.Clone(only(behind, func(m *member) bool { return m.failedIn == include }))
		behind = slices.Clone(only(behind, func(m *member) bool { return m.failedIn != include }))
		for _, m := range hosts {
			m.failedIn = nil
		}
		if include != r.outermost {
			(&walk{batch: r.batch, after: include, last: r.outermost}).sections(hosts)
		}
		for _, m := range hosts {
			m.isAhead = true
		}
		r.ahead = append(r.ahead, hosts...)
	}
}

// leaveOutermost ends a task of the play's own tree.
func (w *walk) leaveOutermost() {
	w.arrived = w.outermost == w.last
	w.outermost = nil
	for _, m := range w.ahead {
		m.isAhead = false
	}
	w.ahead = nil
}

func (w *walk) stopped() bool { return w.arrived || w.batch.stopped() }
