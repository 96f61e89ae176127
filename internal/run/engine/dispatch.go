package engine

import (
	"slices"
	"strings"
	"sync/atomic"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/run/task"
	"fixpoint/internal/template"
)

// alone runs the task for a host that waits for no other.
func (r *round) alone() {
	var limits []chan struct{}
	if r.throttle > 0 {
		if r.throttles[r.task.Pos] == nil {
			r.throttles[r.task.Pos] = make(chan struct{}, r.throttle)
		}
		limits = append(limits, r.throttles[r.task.Pos])
	}
	if r.settings.strategy == "free" {
		limits = append(limits, r.slots)
	}
	for _, limit := range limits {
		select {
		case limit <- struct{}{}:
		default:
			r.unlocked(func() { limit <- struct{}{} })
		}
		defer func() { <-limit }()
	}
	if r.stopped() || r.hasLeft(r.hosts[0]) {
		return
	}
	var done finished
	r.unlocked(func() { done = r.execute(0, false) })
	r.conclude(done)
}

// hasLeft reports whether another host has failed, ended or removed this one since the round began.
func (r *round) hasLeft(m *member) bool {
	return m.absent || m.position.finished || m.position.here().errand != r.stop.errand
}

// A finished job waits to be concluded.
type finished struct {
	index    int
	outcome  *task.Outcome
	held     []event.Event
	err      error
	reported bool // the debugger has shown it
}

func (r *round) execute(index int, holdEvents bool) finished {
	done, job := finished{index: index}, r.job(r.hosts[index])
	job.Upcoming = r.upcoming(r.hosts[index])
	job.BeforeActing = r.writeAhead(r.hosts[index])
	if holdEvents {
		job.Emit = func(e event.Event) { done.held = append(done.held, e) }
	}
	job.Emit(event.HostStart{Task: r.info, Host: job.Host.Name})
	done.outcome, done.err = r.tasks.Run(r.ctx, job)
	return done
}

// inLockstep runs the task for all hosts, as many at once as forks and throttle allow. What only
// the controller does is reported in the hosts' order; the rest as it ends.
func (r *round) inLockstep() {
	module := r.task.Module
	local := module != nil && module.IsLocal()
	workers := min(max(r.project.Config.Forks, 1), len(r.hosts))
	if r.throttle > 0 {
		workers = min(workers, r.throttle)
	}
	if module != nil && module.Sets() == action.Inventory {
		workers = 1                               // hosts join in order
		defer r.project.Inventory.HoldMembers()() // the task does not see its own additions
	}
	if !local {
		r.warm(workers)
	}
	if workers == 1 {
		for i := 0; i < len(r.hosts) && !r.stopped(); i++ {
			done := r.execute(i, false)
			r.refreshLists() // Ansible readies each host while the one before it runs, so it knows of the losses before that
			r.conclude(done)
		}
		return
	}
	inOrder := local && r.task.Keyword(playbook.Until) == nil
	results := make(chan finished, len(r.hosts))
	var next atomic.Int64
	for range workers {
		go func() {
			for i := int(next.Add(1)) - 1; i < len(r.hosts); i = int(next.Add(1)) - 1 {
				if err := r.ctx.Err(); err != nil {
					results <- finished{index: i, err: err}
				} else {
					results <- r.execute(i, inOrder)
				}
			}
		}()
	}
	waiting, turn := map[int]finished{}, 0
	for range r.hosts {
		done := <-results
		if !inOrder {
			r.conclude(done)
			continue
		}
		for waiting[done.index] = done; waiting[turn].outcome != nil || waiting[turn].err != nil; turn++ {
			r.conclude(waiting[turn])
			delete(waiting, turn)
		}
	}
}

// warm opens connections ahead of forks, where the task is sure to need them.
func (r *round) warm(workers int) {
	for _, k := range []playbook.Keyword{playbook.When, playbook.DelegateTo} {
		if r.task.Keyword(k) != nil {
			return
		}
	}
	agentless := r.task.Module != nil && r.task.Module.Agentless()
	if r.task.Loop != nil || agentless || r.throttle > 0 {
		return
	}
	if module := r.task.Module; module != nil && module.Plugin != "" && !module.HasScript {
		return // the plugin may never contact the host
	}
	if !r.hosts[0].warmed && r.waitsForPython() {
		workers = 0
	}
	for i, m := range r.hosts {
		if !m.warmed && i >= workers {
			r.tasks.Warm(r.ctx, r.job(m))
		}
		m.warmed = true
	}
}

// waitsForPython reports whether a plugin runs before the task's first request, so that hosts can connect while Python starts.
func (r *round) waitsForPython() bool {
	if r.task.Module != nil && r.task.Module.Plugin != "" {
		return true
	}
	return slices.ContainsFunc(r.project.Templates.Uses(r.task.Args), func(use template.Use) bool {
		return template.Natives(use.Kind)[strings.TrimPrefix(use.Name, "ansible.builtin.")] == nil
	})
}
