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

// A batch is a play on some of its hosts.
type batch struct {
	*Run
	ctx      context.Context
	play     *playbook.Play
	use      use // of the play
	settings *Settings
	vars     *vars.Play
	members  []*member

	// mu is held by whoever moves hosts, except while a task runs.
	mu           sync.Mutex
	turn         *stop         // under the linear strategy
	othersMoved  bool          // the round has changed the way of hosts that were not in it
	slots        chan struct{} // for forks, outside the linear strategy
	throttles    map[fault.Pos]chan struct{}
	emptyRoles   map[string]bool // by key
	importers    map[string]bool // roles that import one which runs at each use of them
	handlers     []playbook.HandlerGroup
	handlerStops []*stop // nil when the handlers have changed
	due          int     // handlers that are notified, over all hosts
	handlerNames map[*playbook.Task]string
	answers      map[string][]*playbook.Task // by notification; nil when the handlers have changed
	departed     []departure                 // the members that were lost, in order
	added        []string                    // by add_host
	stale        bool                        // the lists of hosts must be made again
	overLimit    bool                        // of max_fail_percentage
	stepping     bool                        // each task is asked about
	ending       ending
	err          error
}

func (r *Run) newBatch(ctx context.Context, play *playbook.Play, settings *Settings, names []string) (*batch, error) {
	b := &batch{
		Run: r, ctx: ctx, play: play, settings: settings, vars: r.project.PlayVars(ctx, play, play.Roles),
		handlers: slices.Clip(play.Handlers), emptyRoles: map[string]bool{}, importers: map[string]bool{},
		handlerNames: map[*playbook.Task]string{}, throttles: map[fault.Pos]chan struct{}{}, stepping: r.options.Step,
	}
	for i, name := range names {
		host := r.host(name)
		b.members = append(b.members, &member{
			host: host, name: name, index: i, wasOut: host.losses(), wasUnreachable: host.unreachable, lost: host.losses() > 0,
		})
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
	first := b.layOut()
	for _, m := range b.members {
		m.position.at = first
		if m.failed {
			m.fail()
			m.failed = false // only what fails in this batch counts towards max_fail_percentage
		}
	}
	if b.settings.strategy == "linear" {
		b.runLinear(first)
	} else {
		b.runApart()
	}
}

func (b *batch) unlocked(work func()) {
	b.mu.Unlock()
	defer b.mu.Lock()
	work()
}

// findStart returns the first task of a name that a host would come to without failing.
func findStart(s *stop, name string) *stop {
	for s != nil && (s.kind != taskStop || !isStart(s.task, name)) {
		s = s.next
	}
	return s
}

func isStart(task *playbook.Task, startAt string) bool {
	name, _ := value.Text(task.Name)
	return slices.ContainsFunc([]string{name, task.Title(name)}, func(name string) bool {
		return name != "" && (name == startAt || fnmatch.Match(startAt, name))
	})
}

// settle carries the batch's failures over to the run, and reports whether it lost every host.
func (b *batch) settle() (lostAll bool) {
	failed := false
	for _, m := range b.members {
		delete(b.down, m.name)
	}
	for _, host := range b.down {
		failed = failed || host.failed
	}
	losses := 0
	for _, m := range b.members {
		if !m.unreachable {
			m.position = b.next(m, m.position)
		}
		// A host that was only counted as failed, and then rescued, is out of later plays but leaves this status alone.
		if m.position.failedOutright() {
			m.failed, failed = true, true
		}
		if m.doomed && b.ending != running {
			b.cutShort[m.name] = true
		}
		if m.losses() > 0 {
			b.down[m.name] = m.host
		}
		losses += m.losses() - m.wasOut
	}
	b.setStatus(failed)
	return losses == len(b.members)
}

func (b *batch) setStatus(failed bool) {
	b.status = StatusOK
	if failed || b.overLimit || len(b.cutShort) > 0 {
		b.status = StatusFailed
	}
	for _, host := range b.down {
		if host.unreachable && !b.overLimit {
			b.status = StatusUnreachable
		}
	}
}
