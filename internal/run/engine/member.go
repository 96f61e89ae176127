package engine

import (
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// A member is a host within one batch.
type member struct {
	*host
	name  string
	index int // in the batch

	position position // the stop that it was last at, until it takes its next turn
	ahead    position // where that will be, under the linear strategy

	wasOut         int  // how often it counted as lost before this batch: as failed, as unreachable, or both
	wasUnreachable bool // before this batch
	lost           bool // it has left ansible_play_hosts
	doomed         bool // it has a failure that no rescue takes up
	absent         bool // the inventory has changed, and the play is no longer for it

	// In a plan, doubts names the task that may fail in a block, and supposes the one that decides
	// whether the rescue in hand is reached. dependsOn decides whether the task in hand is.
	doubts              map[*block]string
	supposes, dependsOn string

	notifications []notification
	notified      map[*playbook.Task]string // to the unknown task that decides whether it runs, if any
	roles         map[string]roleProgress
}

type roleProgress struct{ ranTask, completed bool }

// takesPart reports whether tasks, and what other hosts do, still reach the host.
func (m *member) takesPart() bool { return !m.unreachable && !m.absent }

func only(hosts []*member, keep func(*member) bool) []*member {
	if !slices.ContainsFunc(hosts, func(m *member) bool { return !keep(m) }) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return !keep(m) })
}

// take moves the host to its next errand.
func (m *member) take(p position) {
	m.position = p
	supposes := m.supposition(&p)
	if supposes != "" && supposes != m.supposes {
		m.vars.Set("ansible_failed_task", value.Unknown{Task: supposes})
		m.vars.Set("ansible_failed_result", value.Unknown{Task: supposes})
	}
	m.supposes = supposes
}

// doubt notes that a task, which a plan takes to have succeeded, may fail. The plan then goes through its rescue, as unknown.
func (m *member) doubt(task string) {
	rescuer := m.position.at.in.rescuer()
	if task == "" || rescuer == nil || m.doubts[rescuer] != "" {
		return
	}
	if m.doubts == nil {
		m.doubts = map[*block]string{}
	}
	m.doubts[rescuer] = task
}

// supposition returns the doubted task in whose rescue a position is, although nothing has failed.
func (m *member) supposition(p *position) string {
	failures := p.failures
	for in := p.at.in; in != nil && m.doubts != nil; in = in.outer {
		if failures != nil && failures.top == in.block {
			failures = failures.rest
		} else if in.part == inRescue {
			return m.doubts[in.block]
		}
	}
	return ""
}

func (m *member) isDoneWith(role *playbook.Role) bool {
	return role != nil && !role.AllowDuplicates && m.roles[role.Key].completed
}

func (m *member) ranTaskOf(role *playbook.Role) {
	if role == nil || m.roles[role.Key].ranTask {
		return
	}
	if m.roles == nil {
		m.roles = map[string]roleProgress{}
	}
	m.roles[role.Key] = roleProgress{ranTask: true}
}

// reachedEndOf completes a role, unless all its tasks were skipped.
func (m *member) reachedEndOf(role *playbook.Role) {
	if m.roles[role.Key].ranTask {
		m.roles[role.Key] = roleProgress{ranTask: true, completed: true}
	}
}
