// Package engine decides who runs what next: plays, batches, strategies, blocks, handlers and
// includes. It says what happens through events, and knows nothing of who reads them.
//
// A play's hosts are split into batches by serial. A batch walks the play's tree with a set of
// hosts, and at each task holds a round: it runs the task for the hosts of the set that are still
// active, as many at once as forks allows, and takes each outcome into that host's state.
//
// No host has a position of its own. A host that fails is only marked as failing, and so drops out
// of the rounds that follow. When a block's body ends, its rescue is walked with the hosts that are
// failing, which are unmarked first; its always is walked with all of them, and those that were
// failing are marked again afterwards. An include loads its file after its round, and walks it with
// the hosts that asked for it. So blocks, roles and includes are all plain recursion.
//
// The linear strategy walks once, with all the batch's hosts. free and host_pinned walk once for
// each host, in a goroutine of its own. The walkers share one lock, which is released only while a
// task runs.
//
// A notification is queued on its host, and matched to handlers when they are flushed: after each
// section of the play, or at meta: flush_handlers.
package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/run/task"
)

// The exit statuses of a run that came to its recap.
const (
	StatusOK          = 0
	StatusFailed      = 2
	StatusUnreachable = 4
)

// Options shape a run.
type Options struct {
	StartAt string  // skip to the first task of this name
	Step    bool    // ask before each task
	Memory  *Memory // nil when no run comes before or after
}

// A Run is a series of playbooks that share hosts, facts and totals.
type Run struct {
	options   Options
	project   *project.Project
	tasks     *task.Runner
	playbooks int // how many have been begun
	started   time.Time
	status    int
	hosts     map[string]*host
	down      map[string]*host // failed or unreachable when their last batch ended
	custom    *value.Dict      // from set_stats
}

// A host is what the run remembers of one from play to play.
type host struct {
	vars        *vars.Host
	totals      event.Totals
	failed      bool
	unreachable bool
	warmed      bool
}

// New returns a run that has not contacted any host.
func New(p *project.Project, tasks *task.Runner, options Options) *Run {
	return &Run{options: options, project: p, tasks: tasks, started: time.Now(), hosts: map[string]*host{}, down: map[string]*host{}}
}

// ForgetHosts drops what the run remembers of failures and totals.
func (r *Run) ForgetHosts() {
	clear(r.hosts)
	clear(r.down)
	r.status = StatusOK
}

func (r *Run) host(name string) *host {
	known, ok := r.hosts[name]
	if !ok {
		known = &host{vars: r.project.Vars.Host(name), totals: event.Totals{Host: name}}
		r.hosts[name] = known
	}
	return known
}

// Playbook runs a playbook and returns the exit status so far. An error ended it before its recap.
func (r *Run) Playbook(ctx context.Context, book *playbook.Playbook) (status int, err error) {
	r.project.Tell(project.PlaybookOpening{Playbook: book})
	r.project.Emit(event.PlaybookStart{Path: book.Path, Plays: len(book.Plays)})
	r.playbooks++
	for i, play := range book.Plays {
		goOn, err := r.play(ctx, play, use(r.playbooks).within(i))
		if err != nil {
			return 0, err
		} else if !goOn {
			break
		}
	}
	r.project.Emit(r.recap())
	return r.status, nil
}

func (r *Run) recap() event.Recap {
	recap := event.Recap{Custom: r.custom, Elapsed: time.Since(r.started)}
	for name, host := range r.hosts {
		if host.totals != (event.Totals{Host: name}) {
			recap.Hosts = append(recap.Hosts, host.totals)
		}
	}
	slices.SortFunc(recap.Hosts, func(a, b event.Totals) int { return cmp.Compare(a.Host, b.Host) })
	return recap
}
