// Package engine decides who runs what next: plays, batches, strategies, blocks, handlers and
// includes. It says what happens through events, and knows nothing of who reads them.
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
	task.Options
	StartAt string // skip to the first task of this name
	Step    bool   // ask before each task
}

// A Run is a series of playbooks that share hosts, facts and totals.
type Run struct {
	options  Options
	project  *project.Project
	executor *task.Executor
	started  time.Time
	status   int
	hosts    map[string]*host
	down     map[string]*host // failed or unreachable when their last batch ended
	custom   *value.Dict      // from set_stats
}

// A host is what the run remembers of one from play to play.
type host struct {
	vars        *vars.Host
	totals      event.Totals
	failed      bool
	unreachable bool
	warmed      bool
}

// New returns a run that has not contacted any host. Close it when done.
func New(p *project.Project, options Options) *Run {
	return &Run{options: options, project: p, executor: task.New(p, options.Options), started: time.Now(), hosts: map[string]*host{}, down: map[string]*host{}}
}

// Close hangs up on every host.
func (r *Run) Close() { r.executor.Close() }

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
	r.project.Emit(event.PlaybookStart{Path: book.Path, Plays: len(book.Plays)})
	for _, play := range book.Plays {
		goOn, err := r.play(ctx, play)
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
