package engine

import (
	"cmp"

	"fixpoint/internal/project/playbook"
)

// A stop is a place on a route: a task, a step that the engine takes unseen, or a mere mark.
type stop struct {
	errand
	use      use
	in       *section       // nil among handlers
	handler  *playbook.Task // the one that it is, or that included it
	next     *stop          // for a host that has not failed
	later    *stop          // in the order of turns
	repeated *playbook.Repeated
	unfolded *stop // where the repeated roles begin, once a host has needed them
}

// An errand is what is done at a stop. Hosts with the same errand do it together, wherever they are.
type errand struct {
	kind kind
	task *playbook.Task
	role *playbook.Role // of a roleEnd
}

type kind int

const (
	taskStop kind = iota
	gatherStop
	handlerStop
	// Ansible has a hidden task for each of the next three, so they too wait for a turn, and move a host on.
	sectionEnd // handlers are flushed
	emptySection
	roleEnd
	recallStop // of what earlier runs left pending
	// A host only passes the rest.
	entrance
	repetition
	bodyEnd
	rescueEnd
	blockEnd
	detourEnd
)

// A block is where failures go: to the first stop of its rescue or always, if it has one, and last to its end.
type block struct {
	outer               *section
	rescue, always, end *stop
}

// A section is one part of a block.
type section struct {
	*block
	part part
}

type part int

const (
	inBody part = iota
	inRescue
	inAlways
	atEnd
)

// onFailure returns where a host goes that fails here.
func (s *section) onFailure() *stop {
	switch s.part {
	case inBody:
		return cmp.Or(s.rescue, s.always, s.end)
	case inRescue:
		return cmp.Or(s.always, s.end)
	default:
		return s.end
	}
}

// rescuer returns the block that would rescue a failure here, or nil.
func (s *section) rescuer() *block {
	for ; s != nil; s = s.outer {
		if s.part == inBody && s.rescue != nil {
			return s.block
		}
	}
	return nil
}
