package engine

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
)

// A run that is repeated after a failure finds its changes made already, so it would notify no
// handler and skip what is `when: result is changed`. A Memory closes that gap. Before a task acts,
// what it would set off is saved; afterwards that is corrected by what it did; and a notification
// is struck out once its handlers have run. The next run takes up what is left where it meets the
// same task, or else at the end of the play.

// A Memory is what a run takes over from unfinished runs before it, and leaves for the next.
type Memory struct {
	// Pending is by host. It may be read once the run has ended.
	Pending map[string][]Pending
	// Save replaces what is stored for a host. The run does not go on until it returns.
	Save func(host string, pending []Pending) error

	mu sync.Mutex
}

// Pending is what one task has set off on one host, or may have. It holds no text of the project's but a position.
type Pending struct {
	// Play and Task are uses. They are empty if the project has changed since.
	Play     string   `json:"play,omitempty"`
	Task     string   `json:"task,omitempty"`
	Where    string   `json:"where"`
	Notified []string `json:"notified,omitempty"` // digests of the notifications whose handlers have not run
	Changed  bool     `json:"changed,omitempty"`  // its registered result
	Items    []int    `json:"items,omitempty"`    // of a loop, those that changed; all if empty
	// Earlier says that it comes from another run.
	Earlier bool `json:"-"`
}

func digest(notification string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(notification)))
}

func (p Pending) equal(other Pending) bool {
	sameTask := p.Play == other.Play && p.Task == other.Task
	return sameTask && p.Changed == other.Changed && slices.Equal(p.Notified, other.Notified) && slices.Equal(p.Items, other.Items)
}

// update lets change edit a copy of a host's entries, and saves them if they differ.
func (m *Memory) update(host string, change func([]Pending) []Pending) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.Pending[host]
	after := slices.Clone(before)
	for i := range after {
		after[i].Notified = slices.Clone(after[i].Notified)
	}
	after = slices.DeleteFunc(change(after), func(p Pending) bool { return len(p.Notified) == 0 && !p.Changed })
	if slices.EqualFunc(before, after, Pending.equal) {
		return nil
	}
	m.Pending[host] = after
	return m.Save(host, after)
}

// ownEntry returns the entry of the round's task in this run, adding it if need be.
func (r *round) ownEntry(all []Pending) ([]Pending, *Pending) {
	i := slices.IndexFunc(all, func(p Pending) bool { return !p.Earlier && p.Task == r.info.Use })
	if i < 0 {
		i = len(all)
		where := fmt.Sprintf("%s:%d", r.relative(r.task.Pos.File), r.task.Pos.Line)
		all = append(all, Pending{Play: r.use.String(), Task: r.info.Use, Where: where})
	}
	return all, &all[i]
}

func (p *Pending) add(notifications []string) {
	for _, name := range notifications {
		if !slices.Contains(p.Notified, digest(name)) {
			p.Notified = append(p.Notified, digest(name))
		}
	}
}

// writeAhead returns what a job calls before it acts, or nil. It is called without the batch's lock.
func (r *round) writeAhead(m *member) func(notifications []string) error {
	if r.options.Memory == nil || r.task.Register() == "" && r.task.Keyword(playbook.Notify) == nil {
		return nil
	}
	return func(notifications []string) error {
		return r.options.Memory.update(m.name, func(all []Pending) []Pending {
			all, own := r.ownEntry(all)
			own.add(notifications)
			own.Changed = r.task.Register() != ""
			return all
		})
	}
}

// remember corrects what was written ahead of a job, and takes up what an earlier run left at its task.
func (r *round) remember(m *member, outcome *task.Outcome) {
	if r.options.Memory == nil {
		return
	}
	status := outcome.Event.Status
	stops := (status == event.Failed || status == event.Unreachable) && !outcome.Event.Ignored && !outcome.Event.Rescued
	r.abort(r.options.Memory.update(m.name, func(all []Pending) []Pending {
		mayHaveActed := status == event.Unreachable || outcome.Event.Data.Is("changed")
		if !stops || !mayHaveActed {
			var own *Pending
			all, own = r.ownEntry(all)
			r.noteOutcome(own, outcome)
		}
		for i := range all {
			if all[i].Earlier && !stops {
				r.recall(m, &all[i], outcome)
			}
		}
		return all
	}))
}

func (r *round) noteOutcome(own *Pending, outcome *task.Outcome) {
	changed := outcome.Event.Status == event.Changed
	own.Notified = nil
	own.Changed = changed && r.task.Register() != ""
	for i, item := range outcome.Items {
		if changed {
			own.add(item.Notify)
		}
		if own.Changed && r.task.Loop != nil && item.Status == event.Changed {
			own.Items = append(own.Items, i)
		}
	}
}

// recall takes up an earlier run's entry if it is from this task or, in a project that has changed
// since, if this task would notify the same.
func (r *round) recall(m *member, earlier *Pending, outcome *task.Outcome) {
	if earlier.Task == r.info.Use {
		r.renotify(m, earlier)
		if earlier.Changed {
			outcome.Result = asChanged(outcome.Result, earlier.Items)
		}
		return
	}
	for _, item := range outcome.Items {
		for _, name := range item.Notify {
			if earlier.Play == "" && slices.Contains(earlier.Notified, digest(name)) {
				r.renotify(m, earlier)
			}
		}
	}
}

func asChanged(registered value.Value, items []int) value.Value {
	result, ok := registered.(*value.Dict)
	if !ok {
		return registered
	}
	result = result.Copy()
	result.Set("changed", true)
	if result.List("results") == nil {
		return result
	}
	results := value.NewList()
	for i, item := range result.List("results").All() {
		loopItem, _ := item.(*value.Dict)
		if loopItem.Has("ansible_loop_var") && (len(items) == 0 || slices.Contains(items, i)) {
			item = asChanged(item, nil)
		}
		results.Append(item)
	}
	result.Set("results", results)
	return result
}

// notificationsOf returns those of an entry's notifications that the play can answer now.
func (b *batch) notificationsOf(p *Pending) (names []string) {
	if len(p.Notified) == 0 {
		return nil
	}
	if b.answers == nil {
		b.indexHandlers()
	}
	for name := range b.answers {
		if slices.Contains(p.Notified, digest(name)) {
			names = append(names, name)
		}
	}
	return names
}

func (b *batch) renotify(m *member, earlier *Pending) {
	for _, name := range b.notificationsOf(earlier) {
		earlier.Play = b.use.String()
		b.notify(m, notification{name: name}, b.play.Pos)
	}
}

// recallRest notifies what earlier runs left in this play, at tasks that this run has not come to.
func (b *batch) recallRest(hosts []*member) {
	b.editEntries(hosts, func(m *member, p *Pending) {
		if p.Earlier && (p.Play == "" || p.Play == b.use.String()) {
			b.renotify(m, p)
		}
	})
}

// forgetAnswered strikes out the notifications whose last handler has just run.
func (b *batch) forgetAnswered(handler *playbook.Task, hosts []*member) {
	if b.options.Memory == nil || b.stopped() {
		return
	}
	isThrough := func(m *member) bool {
		if m.position.handling == nil || m.unreachable {
			return false
		}
		next := b.next(m, m.position).handling
		return next == nil || next.kind == handlerStop // and not a task that this handler has included
	}
	b.editEntries(only(hosts, isThrough), func(m *member, p *Pending) {
		if p.Play != b.use.String() {
			return
		}
		isDue := func(other *playbook.Task) bool {
			_, marked := m.notified[other]
			return marked
		}
		for _, name := range b.notificationsOf(p) {
			if handlers := b.answering(name); slices.Contains(handlers, handler) && !slices.ContainsFunc(handlers, isDue) {
				p.Notified = slices.DeleteFunc(p.Notified, func(sum string) bool { return sum == digest(name) })
			}
		}
	})
}

// forgetDropped strikes out the notifications that the play has dropped on purpose, as end_host does.
func (b *batch) forgetDropped() {
	succeeded := only(b.members, func(m *member) bool { return !m.failed && !m.unreachable && !m.doomed && !b.overLimit })
	b.editEntries(succeeded, func(_ *member, p *Pending) {
		if !p.Earlier && p.Play == b.use.String() {
			p.Notified = nil
		}
	})
}

func (b *batch) editEntries(hosts []*member, edit func(*member, *Pending)) {
	if b.options.Memory == nil {
		return
	}
	for _, m := range hosts {
		b.abort(b.options.Memory.update(m.name, func(all []Pending) []Pending {
			for i := range all {
				edit(m, &all[i])
			}
			return all
		}))
	}
}
