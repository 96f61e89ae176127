package engine

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/fnmatch"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
)

// An ending stops a batch early.
type ending int

const (
	running ending = iota
	endBatch
	endPlay
	tooManyFailed
)

// A batch is a play on some of its hosts. It walks the play's tree with a set of hosts: all of
// them under the linear strategy, and each alone in a goroutine of its own under the others.
type batch struct {
	*Run
	ctx      context.Context
	play     *playbook.Play
	use      use // of the play
	settings *Settings
	vars     *vars.Play
	members  []*member
	revived  []*member // by clear_host_errors

	// mu is held by whoever walks, except while a task runs.
	mu           sync.Mutex
	slots        chan struct{} // for forks, outside the linear strategy
	throttles    map[fault.Pos]chan struct{}
	emptyRoles   map[string]bool // by key
	handlers     []playbook.HandlerGroup
	handlerNames map[*playbook.Task]string
	answers      map[string][]*playbook.Task // by notification; nil when the handlers have changed
	departed     []string                    // the members that were lost, in order
	added        []string                    // by add_host
	stale        bool                        // the lists of hosts must be made again
	overLimit    bool                        // of max_fail_percentage
	ending       ending
	err          error
}

// A member is a host within one batch.
type member struct {
	*host
	name string

	failing          bool // it skips tasks until a rescue or an always takes it up
	lost             bool // it has left ansible_play_hosts
	failsAfterBatch  bool // it counts as failed after this batch, even if it is rescued
	ended            bool
	missesNextRescue bool           // after run_once failed elsewhere, it misses the next rescue or always, as in Ansible
	counted          bool           // towards max_fail_percentage
	stoppedAt        *playbook.Task // where it became unreachable; nil is before the first task
	wasOut           bool           // it had failed before this batch
	leftRole         *playbook.Role // by end_role
	failedIn         *playbook.Task // the include in which it failed, if it did in one
	isAhead          bool           // of the others, until the include that they are in has ended

	// In a plan, mayFail names the task that may fail in the block in hand, and supposes the one
	// that decides whether the rescue in hand is reached.
	mayFail, supposes string

	notifications []notification
	notified      map[*playbook.Task]string // to the unknown task that decides whether it runs, if any
	roles         map[string]roleProgress
}

type roleProgress struct{ ranTask, completed bool }

func (m *member) active() bool {
	return !m.isAhead && !m.failing && !m.ended && !m.unreachable && m.leftRole == nil
}

func only(hosts []*member, keep func(*member) bool) []*member {
	if !slices.ContainsFunc(hosts, func(m *member) bool { return !keep(m) }) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return !keep(m) })
}

func (r *Run) newBatch(ctx context.Context, play *playbook.Play, settings *Settings, names []string) (*batch, error) {
	b := &batch{
		Run: r, ctx: ctx, play: play, settings: settings, vars: r.project.PlayVars(ctx, play, play.Roles),
		handlers: slices.Clip(play.Handlers), emptyRoles: map[string]bool{}, handlerNames: map[*playbook.Task]string{}, throttles: map[fault.Pos]chan struct{}{},
	}
	for _, name := range names {
		host := r.host(name)
		out := host.failed || host.unreachable
		b.members = append(b.members, &member{host: host, name: name, wasOut: out, ended: out, lost: out})
	}
	return b, b.rematch()
}

// readInventoryVars finds what is wrong with group_vars and host_vars before any task runs.
func (b *batch) readInventoryVars() error {
	workers := min(runtime.GOMAXPROCS(0), len(b.members))
	errs := make([]error, len(b.members))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(b.members); i += workers {
				_, errs[i] = b.members[i].vars.InventoryLayers()
				if errs[i] != nil {
					return
				}
			}
		})
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return &source.SyntaxError{Err: err}
	}
	return nil
}

func (b *batch) stopped() bool { return b.ending != running || b.err != nil || b.ctx.Err() != nil }

func (b *batch) abort(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *batch) run() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.options.StartAt != "" && !b.hasStart() {
		return
	}
	if b.settings.strategy == "linear" {
		b.sections(b.members)
		return
	}
	b.slots = make(chan struct{}, max(b.project.Config.Forks, 1))
	startAt := b.options.StartAt
	b.options.StartAt = ""
	var group sync.WaitGroup
	for _, m := range b.members {
		if b.settings.strategy == "host_pinned" {
			b.unlocked(func() { b.slots <- struct{}{} })
		}
		group.Go(func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			(&walk{batch: b, startAt: startAt}).sections([]*member{m})
			if b.settings.strategy == "host_pinned" {
				<-b.slots
			}
		})
	}
	b.unlocked(group.Wait)
}

func (b *batch) sections(hosts []*member) {
	w := &walk{batch: b, startAt: b.options.StartAt}
	b.options.StartAt = ""
	w.sections(hosts)
	for len(b.revived) > 0 && !b.stopped() {
		after := b.revived[0].stoppedAt
		hosts = slices.Clone(only(b.revived, func(m *member) bool { return m.stoppedAt == after }))
		b.revived = only(b.revived, func(m *member) bool { return m.stoppedAt != after })
		for _, m := range hosts {
			m.ended = false
		}
		(&walk{batch: b, after: after}).sections(hosts)
		for _, m := range hosts {
			m.failsAfterBatch = m.failsAfterBatch || m.wasOut // in Ansible, one that an earlier play lost is back for this play only
		}
	}
}

func (b *batch) unlocked(work func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	work()
}

func (b *batch) hasStart() bool {
	for _, section := range b.play.Sections {
		for task := range playbook.Tasks(section, false) {
			if isStart(task, b.options.StartAt) && b.selected(task) {
				return true
			}
		}
	}
	return false
}

func isStart(task *playbook.Task, startAt string) bool {
	name, _ := value.Text(task.Name)
	return slices.ContainsFunc([]string{name, task.Title(name)}, func(name string) bool {
		return name != "" && (name == startAt || fnmatch.Match(startAt, name))
	})
}

// settle carries the batch's failures over to the run, and reports whether it lost every host.
func (b *batch) settle() (lostAll bool) {
	for _, m := range b.members {
		b.carryOver(m, m.failing)
	}
	b.status = StatusOK
	for _, host := range b.down {
		b.status = StatusFailed
		if host.unreachable {
			b.status = StatusUnreachable
			break
		}
	}
	if b.overLimit {
		b.status = StatusFailed
	}
	// As in Ansible, a host that a fatal error finds unreachable counts twice, and so the playbook goes on.
	losses := 0
	for _, m := range b.members {
		b.carryOver(m, m.failsAfterBatch)
		if !m.wasOut {
			losses += count(m.failed || m.unreachable) + count(m.unreachable && m.failsAfterBatch)
		}
	}
	return losses == len(b.members)
}

func (b *batch) carryOver(m *member, fails bool) {
	m.failed = m.failed || fails
	if m.failed || m.unreachable {
		b.down[m.name] = m.host
	} else {
		delete(b.down, m.name)
	}
}
