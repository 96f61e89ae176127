package engine

import (
	"cmp"
	"slices"

	"fixpoint/internal/project/playbook"
)

// A layout turns steps into stops, in the order that they are written. It leaves out what tags do not select.
type layout struct {
	*batch
	stops   []*stop
	errands int            // how many of the stops are more than marks
	handler *playbook.Task // whose include is laid out
}

func (l *layout) add(s *stop) *stop {
	s.handler = l.handler
	l.stops = append(l.stops, s)
	l.errands += count(s.kind < entrance || s.kind == repetition)
	return s
}

func (l *layout) mark(k kind, in *section) *stop {
	return l.add(&stop{errand: errand{kind: k}, in: in})
}

// link chains the stops, and gives them their turns right after that of another, if there is one.
func (l *layout) link(after *stop) {
	for i := 1; i < len(l.stops); i++ {
		before := l.stops[i-1]
		before.later = l.stops[i]
		before.next = cmp.Or(before.next, l.stops[i])
	}
	if after != nil && len(l.stops) > 0 {
		l.stops[len(l.stops)-1].later = after.later
		after.later = l.stops[0]
	}
}

// layOut makes the play's route, and returns its first stop.
func (b *batch) layOut() *stop {
	l := &layout{batch: b}
	l.block(nil, func(in *section) {
		l.mark(entrance, in)
		if l.selected(b.play.Gather) {
			l.add(&stop{errand: errand{kind: gatherStop, task: b.play.Gather}, use: b.use.within("gather"), in: in})
		}
	}, nil, nil)
	setUp := l.stops[len(l.stops)-1]
	for i := range b.play.Sections {
		l.playSection(i)
	}
	l.link(nil)
	if b.options.StartAt != "" {
		start := findStart(setUp.next, b.options.StartAt)
		if start == nil {
			l.stops[0].next = nil
			return l.stops[0]
		}
		setUp.next = start
		b.options.StartAt = ""
	}
	return l.stops[0]
}

// playSection lays out pre_tasks, tasks or post_tasks. To force handlers is to flush them in an always.
func (l *layout) playSection(i int) {
	steps := l.play.Sections[i]
	tasks := func(in *section) {
		l.file(steps, l.use.within(i), in)
		if len(steps) == 0 && in != nil && Selects(l.project.Config, l.tags(&l.play.Scope)) {
			l.mark(emptySection, in)
		}
		if i == len(l.play.Sections)-1 && l.options.Memory != nil {
			l.alone(errand{kind: recallStop}, in)
		}
	}
	flush := func(in *section) {
		if l.selectedAsAlways(&l.play.Scope) {
			l.alone(errand{kind: sectionEnd}, in)
		}
	}
	if l.settings.forceHandlers {
		l.block(nil, tasks, nil, flush)
		return
	}
	tasks(nil)
	flush(nil)
}

// alone adds a stop in a block of its own.
func (l *layout) alone(e errand, outer *section) {
	l.block(outer, func(in *section) { l.add(&stop{errand: e, in: in}) }, nil, nil)
}

// file lays out the steps of a file or of a play's section. There, as in Ansible, each run of
// steps outside any block is a block, which decides where a host goes on after clear_host_errors.
func (l *layout) file(steps []playbook.Step, place use, outer *section) {
	for i := 0; i < len(steps); {
		if !isBare(steps[i]) {
			l.step(steps[i], place.within(i), outer)
			i++
			continue
		}
		l.block(outer, func(in *section) {
			for ; i < len(steps) && isBare(steps[i]); i++ {
				l.step(steps[i], place.within(i), in)
			}
		}, nil, nil)
	}
}

func isBare(step playbook.Step) bool {
	block, isBlock := step.(*playbook.Block)
	return !isBlock || block.Imported
}

func (l *layout) step(step playbook.Step, place use, in *section) {
	if task, isTask := step.(*playbook.Task); isTask {
		if task.Handler || l.selected(task) {
			l.add(&stop{errand: errand{kind: taskStop, task: task}, use: place, in: in})
		}
		return
	}
	switch block := step.(*playbook.Block); {
	case block.Repeated != nil:
		l.add(&stop{errand: errand{kind: repetition}, use: place, in: in, repeated: block.Repeated})
	case block.Role != nil:
		l.role(block, place, in)
	case block.Imported:
		l.file(block.Body, place, in)
	default:
		l.block(in, l.each(block.Body, place), l.each(block.Rescue, place.within("rescue")), l.each(block.Always, place.within("always")))
	}
}

func (l *layout) each(steps []playbook.Step, place use) func(*section) {
	return func(in *section) {
		for i, step := range steps {
			l.step(step, place.within(i), in)
		}
	}
}

func (l *layout) role(own *playbook.Block, place use, in *section) {
	if len(own.Body) == 0 {
		l.emptyRoles[own.Role.Key] = true
	}
	for task := range playbook.Tasks(own.Body, true) {
		if task.Role != own.Role && task.Role.AllowDuplicates {
			l.importers[own.Role.Key] = true
		}
	}
	l.file(own.Body, place, in)
	if l.handler == nil && l.selectedAsAlways(own.Scope) {
		l.alone(errand{kind: roleEnd, role: own.Role}, in)
	}
}

func (l *layout) block(outer *section, body, rescue, always func(*section)) {
	if l.handler != nil { // handlers run no rescue or always
		body(nil)
		return
	}
	b := &block{outer: outer}
	main := &section{b, inBody}
	body(main)
	ends := []*stop{l.mark(bodyEnd, main)}
	b.rescue = l.section(&section{b, inRescue}, rescue)
	if b.rescue != nil {
		ends = append(ends, l.mark(rescueEnd, b.rescue.in))
	}
	b.always = l.section(&section{b, inAlways}, always)
	b.end = l.mark(blockEnd, &section{b, atEnd})
	for _, end := range ends {
		end.next = cmp.Or(b.always, b.end)
	}
}

// section lays out a rescue or an always, and returns its entrance. One without a task is as none.
func (l *layout) section(in *section, fill func(*section)) *stop {
	if fill == nil {
		return nil
	}
	stops, errands := len(l.stops), l.errands
	first := l.mark(entrance, in)
	fill(in)
	if l.errands == errands {
		l.stops = slices.Delete(l.stops, stops, len(l.stops))
		return nil
	}
	return first
}

// detour lays out steps that only some hosts go through at a stop, and returns their entrance.
func (l *layout) detour(from *stop, steps []playbook.Step, place use) *stop {
	l.handler = from.handler
	first := l.mark(entrance, from.in)
	l.file(steps, place, from.in)
	l.mark(detourEnd, from.in).next = from.next
	return first
}

// unfold returns the entrance to the roles that a repetition stands for.
func (b *batch) unfold(s *stop) *stop {
	if s.unfolded == nil {
		steps, err := s.repeated.Steps()
		b.abort(err)
		l := &layout{batch: b}
		s.unfolded = l.detour(s, steps, s.use)
		l.link(s)
	}
	return s.unfolded
}

// layOutHandlers returns an entrance and then the handlers, in the order that they are written.
func (b *batch) layOutHandlers() *layout {
	l := &layout{batch: b}
	l.mark(entrance, nil)
	for _, handler := range slices.Concat(b.handlers...) {
		l.handler = handler
		l.add(&stop{errand: errand{kind: handlerStop, task: handler}})
	}
	return l
}
