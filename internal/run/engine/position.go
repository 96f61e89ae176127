package engine

import (
	"cmp"
	"slices"

	"fixpoint/internal/project/playbook"
)

// A position is where a host is on the route. It is a value, so that one can look ahead from a copy.
type position struct {
	at       *stop
	handling *stop          // where it is among the handlers, during a flush
	passed   int            // handlers, in this flush or in one that a failure cut short
	failures *stack[*block] // the blocks around it that have failed, and are not rescued yet
	detours  *stack[*stop]  // after which it goes on at each detourEnd
	finished bool
}

// A stack is never changed, so copies of a position can share it.
type stack[T any] struct {
	top  T
	rest *stack[T]
}

func (s *stack[T]) with(top T) *stack[T] { return &stack[T]{top, s} }

func (p *position) here() *stop { return cmp.Or(p.handling, p.at) }

func (p *position) moveTo(s *stop) {
	if p.handling == nil {
		p.finished = s == nil
		p.at = cmp.Or(s, p.at)
		return
	}
	p.handling = s
	if s == nil {
		p.passed = 0
	} else if s.task != nil {
		p.passed++
	}
}

// divert sends the host through detours, one after another, and then on from where it is.
func (p *position) divert(entrances ...*stop) {
	p.detours = p.detours.with(p.here())
	for _, s := range slices.Backward(entrances[1:]) {
		p.detours = p.detours.with(s)
	}
	p.moveTo(entrances[0])
}

func (p *position) hasFailed(b *block) bool { return p.failures != nil && p.failures.top == b }

// fail takes the host to the next section of the innermost block. Outer blocks learn of it as the host moves on.
func (p *position) fail() {
	p.handling = nil
	if !p.finished {
		p.failIn(p.at.in)
	}
}

func (p *position) failIn(in *section) {
	if !p.hasFailed(in.block) && in.part != atEnd {
		p.failures = p.failures.with(in.block)
	}
	for p.detours != nil && (p.detours.top.in == in || p.detours.top.handler != nil) {
		p.detours = p.detours.rest
	}
	p.at = in.onFailure()
	p.finished = p.at == in.end && in.outer == nil
}

// failedOutright reports whether Ansible takes the host for failed. Of a host that was stopped on
// its way, it looks only at the outermost block.
func (p *position) failedOutright() bool {
	if !p.finished && p.handling == nil {
		return p.at.kind == blockEnd && p.hasFailed(p.at.in.block) && p.at.in.rescuer() == nil
	}
	for s := p.failures; s != nil; s = s.rest {
		if s.top.outer == nil {
			return true
		}
	}
	return false
}

// finish ends the play for the host. A rescue that it is in has then done its work.
func (p *position) finish() {
	if p.handling == nil && p.at.in.part == inRescue {
		p.failures = nil
	}
	p.handling = nil
	p.finished = true
}

// next returns where a host would have its next errand.
func (b *batch) next(m *member, p position) position {
	for !p.finished {
		inFlush := p.handling != nil
		b.step(m, &p)
		backFromFlush := inFlush && p.handling == nil
		if !p.finished && !backFromFlush && b.concerns(m, p.here()) {
			break
		}
	}
	return p
}

// step moves a position on by one stop.
func (b *batch) step(m *member, p *position) {
	switch s := p.here(); {
	case s.kind == detourEnd:
		p.moveTo(p.detours.top.next)
		p.detours = p.detours.rest
	case s.kind == repetition && b.hasRolesLeft(m, s.repeated):
		p.divert(b.unfold(s))
	case s.kind == bodyEnd && m.doubts[s.in.block] != "" && m.supposition(p) == "":
		p.at = s.in.rescue
	case s.kind == rescueEnd && p.hasFailed(s.in.block):
		p.failures = p.failures.rest
		p.at = s.next
	case s.kind == blockEnd && p.hasFailed(s.in.block) && s.in.outer == nil:
		p.finished = true
	case s.kind == blockEnd && p.hasFailed(s.in.block):
		p.failures = p.failures.rest
		p.failIn(s.in.outer)
	default:
		p.moveTo(s.next)
	}
}

// concerns reports whether a host has anything to do at a stop.
func (b *batch) concerns(m *member, s *stop) bool {
	switch s.kind {
	case taskStop:
		return s.handler != nil || !m.isDoneWith(s.task.Role)
	case gatherStop:
		return b.needsFacts(m)
	case handlerStop:
		_, notified := m.notified[s.task]
		return notified
	case sectionEnd: // as in Ansible, a handler that is due anywhere holds up every host
		return len(m.notifications) > 0 || b.due > 0
	case roleEnd:
		return !m.isDoneWith(s.role)
	default:
		return s.kind < entrance
	}
}

func (b *batch) needsFacts(m *member) bool {
	asked := b.settings.gatherFacts
	switch {
	case asked != nil && !*asked:
		return false
	case b.project.Config.Gathering == "explicit":
		return asked != nil
	case b.project.Config.Gathering == "smart":
		return !m.vars.Facts().Is("_ansible_facts_gathered")
	}
	return true
}

// hasRolesLeft reports whether one of some roles has tasks for a host.
func (b *batch) hasRolesLeft(m *member, again *playbook.Repeated) bool {
	return slices.ContainsFunc(again.Roles, func(role *playbook.Role) bool {
		return b.importers[role.Key] || !m.roles[role.Key].completed && !b.emptyRoles[role.Key]
	})
}

// leaveRole passes over a host's tasks up to the next end of a role, which as in Ansible may be that of
// one that this role imports. Where there is none, and Ansible crashes, it passes over the role's own.
func (b *batch) leaveRole(m *member, role *playbook.Role) {
	for p, last := m.position, m.position; ; last = p {
		p = b.next(m, p)
		switch {
		case p.finished:
			return
		case p.here().kind == roleEnd:
			m.position = last
			return
		case p.here().task != nil && isWithin(p.here().task.Role, role):
			m.position = p
		}
	}
}

func isWithin(role, outer *playbook.Role) bool {
	return role != nil && (role == outer || isWithin(role.Parent, outer))
}
