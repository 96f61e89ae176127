package engine

import (
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// A walk goes through a play's tree with a set of hosts.
type walk struct {
	*batch
	startAt     string         // tasks are passed over until one has this name
	rescueDepth int            // how many blocks around the current task would rescue a failure
	alwaysDepth int            // how many would run an always after it
	after       *playbook.Task // tasks are passed over, up to and including this one
	last        *playbook.Task // if set, the walk has arrived once this one has run
	arrived     bool
	ahead       []*member
	outermost   *playbook.Task    // the task of the play's own tree that is running
	rest        [][]playbook.Step // what follows the current task at each level, outermost first
	flushing    bool              // handlers are running
	blockDepth  int               // how many blocks are around the current task
	outerRescue bool              // the outermost has a rescue
}

func (w *walk) sections(hosts []*member) {
	if gatherers := only(hosts, w.needsFacts); len(gatherers) > 0 && w.after == nil && w.selected(w.play.Gather) {
		done := w.toCome(slices.Concat(w.play.Sections[:]...))
		w.task(w.play.Gather, w.use.within("gather"), gatherers)
		done()
	} else if w.after == w.play.Gather {
		w.after = nil
	}
	for i, section := range w.play.Sections {
		present := only(hosts, (*member).active)
		done := w.toCome(slices.Concat(w.play.Sections[i+1:]...))
		w.steps(section, w.use.within(i), present)
		done()
		if i == len(w.play.Sections)-1 {
			w.recallRest(present)
		}
		if !w.runsHiddenTasks() {
			continue
		}
		if w.settings.forceHandlers {
			w.evenIfFailing(present, func() { w.flush(present) })
		} else {
			w.flush(present)
		}
	}
}

// runsHiddenTasks reports whether handlers run after each section, and a role counts as done after its tasks.
// In Ansible each is a hidden task tagged always, which --skip-tags can take away.
func (w *walk) runsHiddenTasks() bool {
	return !slices.Contains(w.project.Config.SkipTags, "always")
}

func (w *walk) needsFacts(m *member) bool {
	asked := w.settings.gatherFacts
	switch {
	case !m.active(), asked != nil && !*asked:
		return false
	case w.project.Config.Gathering == "explicit":
		return asked != nil
	case w.project.Config.Gathering == "smart":
		return !m.vars.Facts().Is("_ansible_facts_gathered")
	}
	return true
}

func (w *walk) steps(steps []playbook.Step, place use, hosts []*member) {
	defer w.toCome(nil)()
	for i, step := range steps {
		w.rest[len(w.rest)-1] = steps[i+1:]
		present := only(hosts, (*member).active)
		if len(present) == 0 || w.stopped() {
			return
		}
		switch step := step.(type) {
		case *playbook.Task:
			if w.takes(step) {
				w.task(step, place.within(i), present)
			}
		case *playbook.Block:
			switch {
			case step.Repeated != nil:
				w.repeat(step.Repeated, place.within(i), present)
			case step.Role != nil:
				w.role(step, place.within(i), present)
			default:
				w.block(step, place.within(i), present)
			}
			leaveBlock(present)
		}
	}
}

// takes reports whether a task is to run: its tags are selected, and the walk has come to where it starts.
func (w *walk) takes(t *playbook.Task) bool {
	if !t.Handler && !w.selected(t) {
		return false
	}
	if w.startAt != "" && !isStart(t, w.startAt) {
		return false
	}
	w.startAt = ""
	passedOver := w.after != nil
	if t == w.after {
		w.after = nil
	}
	return !passedOver
}

func (w *walk) block(block *playbook.Block, place use, hosts []*member) {
	rescues, cleans := count(w.hasTask(block.Rescue)), count(w.hasTask(block.Always))
	if w.blockDepth == 0 && w.outermost == nil {
		w.outerRescue = rescues > 0
		defer func() { w.outerRescue = false }()
	}
	w.blockDepth++
	defer func() { w.blockDepth-- }()
	w.rescueDepth += rescues
	w.alwaysDepth += cleans
	var earlier map[*member]string
	if rescues > 0 {
		earlier = takeDoubts(hosts)
	}
	done := w.toCome(block.Always)
	w.steps(block.Body, place, hosts)
	done()
	w.rescueDepth -= rescues
	if rescues > 0 {
		w.rescue(block, place.within("rescue"), hosts, earlier)
	}
	w.alwaysDepth -= cleans
	if cleans > 0 {
		w.evenIfFailing(hosts, func() { w.steps(block.Always, place.within("always"), hosts) })
	}
}

// takeDoubts returns, and forgets, the tasks that a plan takes to have succeeded on each host.
func takeDoubts(hosts []*member) map[*member]string {
	doubts := map[*member]string{}
	for _, m := range hosts {
		if m.mayFail != "" {
			doubts[m] = m.mayFail
			m.mayFail = ""
		}
	}
	return doubts
}

// rescue runs a block's rescue. A plan also goes through it, as unknown, where the body may have failed.
func (w *walk) rescue(block *playbook.Block, place use, hosts []*member, earlier map[*member]string) {
	doubts := takeDoubts(hosts)
	failing := resume(hosts)
	supposed := only(hosts, func(m *member) bool { return doubts[m] != "" && m.supposes == "" && !slices.Contains(failing, m) })
	for _, m := range supposed {
		m.supposes = doubts[m]
		m.vars.Set("ansible_failed_task", value.Unknown{Task: m.supposes})
		m.vars.Set("ansible_failed_result", value.Unknown{Task: m.supposes})
	}
	w.steps(block.Rescue, place, slices.Concat(failing, supposed))
	for _, m := range supposed {
		m.supposes = ""
	}
	for m, task := range earlier {
		m.mayFail = task
	}
}

// hasTask reports whether the run's tags leave any task of a section. A rescue without one rescues nothing.
func (w *walk) hasTask(section []playbook.Step) bool {
	for task := range playbook.Tasks(section, true) {
		if task.Handler || w.selected(task) {
			return true
		}
	}
	return false
}

// resume returns the failing hosts, and lets them take part again.
func resume(hosts []*member) (failing []*member) {
	for _, m := range hosts {
		if m.failing && !m.missesNextRescue {
			m.failing = false
			failing = append(failing, m)
		}
		m.missesNextRescue = false
	}
	return failing
}

// leaveBlock ends a block, a role or an include. Only its own rescue or always can be missed, and not an outer one.
func leaveBlock(hosts []*member) {
	for _, m := range hosts {
		m.missesNextRescue = false
	}
}

// evenIfFailing lets failing hosts take part in work, after which they are failing again.
func (w *walk) evenIfFailing(hosts []*member, work func()) {
	failing := resume(hosts)
	work()
	for _, m := range failing {
		m.failing = true
	}
}

// role runs a role's own tasks, for the hosts on which the same use of it has not run yet.
func (w *walk) role(block *playbook.Block, place use, hosts []*member) {
	role := block.Role
	if len(block.Body) == 0 {
		w.emptyRoles[role.Key] = true
	}
	hosts = only(hosts, func(m *member) bool { return role.AllowDuplicates || !m.roles[role.Key].completed })
	w.steps(block.Body, place, hosts)
	for _, m := range hosts {
		if m.leftRole == role {
			m.leftRole = nil
		}
		if m.roles[role.Key].ranTask && !m.failing && w.runsHiddenTasks() {
			m.roles[role.Key] = roleProgress{ranTask: true, completed: true}
		}
	}
}

// repeat goes through roles again, for the hosts that have one left that has tasks and has not run.
func (w *walk) repeat(again *playbook.Repeated, place use, hosts []*member) {
	hosts = only(hosts, func(m *member) bool {
		return slices.ContainsFunc(again.Roles, func(role *playbook.Role) bool { return !m.roles[role.Key].completed && !w.emptyRoles[role.Key] })
	})
	if len(hosts) > 0 {
		steps, err := again.Steps()
		w.abort(err)
		w.steps(steps, place, hosts)
	}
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
