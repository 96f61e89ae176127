// Package engine decides who runs what next: plays, batches, strategies, blocks, handlers and
// includes. It says what happens through events, and knows nothing of who reads them.
//
// A play's hosts are split into batches by serial. A batch lays the play's tree out as a route: a chain
// of stops, with marks where the parts of each block begin and end. Each host has a position on it, from
// which its next errand follows. An include adds a detour, and the handlers are a short route of their own.
//
// The rules are those that can be observed of Ansible:
//
//   - A host stands at the last stop where it did something, also while it waits for others. A failure
//     that is put on it, by any_errors_fatal, run_once or max_fail_percentage, counts as one there.
//   - A failure takes a host to the next part of its innermost block: rescue, always or end. If it still
//     has the failure when it leaves that block, it fails in the same way in the next block out.
//   - clear_host_errors takes failures away, and leaves each host where it is.
//   - Under the linear strategy a turn goes through all stops as they are written, and starts over while
//     any host has an errand. At each, a round runs the task for the hosts that wait for it, as many at once
//     as forks allows. What is included, and the handlers of a flush, have the very next turns.
//
// Under free and host_pinned each host has a goroutine and rounds of its own. They share one lock, which is
// released only while a task runs.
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
	options    Options
	project    *project.Project
	tasks      *task.Runner
	playbooks  int // how many have been begun
	started    time.Time
	status     int
	hosts      map[string]*host
	down       map[string]*host // failed or unreachable when their last batch ended
	writtenOff map[string]*host // unreachable after a batch: as in Ansible, clear_host_errors brings them back for one play only
	cutShort   map[string]bool  // failed in a play that was ended early, which Ansible's status can overlook
	custom     *value.Dict      // from set_stats
}

// A host is what the run remembers of one from play to play.
type host struct {
	vars        *vars.Host
	totals      event.Totals
	failed      bool
	unreachable bool
	warmed      bool
}

// losses counts a host that is both failed and unreachable twice. So does Ansible, whose playbook then goes on.
func (h *host) losses() int { return count(h.failed) + count(h.unreachable) }

// New returns a run that has not contacted any host.
func New(p *project.Project, tasks *task.Runner, options Options) *Run {
	return &Run{
		options: options, project: p, tasks: tasks, started: time.Now(),
		hosts: map[string]*host{}, down: map[string]*host{}, writtenOff: map[string]*host{}, cutShort: map[string]bool{},
	}
}

// ForgetHosts drops what the run remembers of failures and totals.
func (r *Run) ForgetHosts() {
	clear(r.hosts)
	clear(r.down)
	clear(r.writtenOff)
	clear(r.cutShort)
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
