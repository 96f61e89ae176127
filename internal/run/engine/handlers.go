package engine

import (
	"fmt"
	"slices"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
)

// A notification asks for handlers. In a plan, dependsOn names the unknown task that may or may not send it.
type notification struct{ name, dependsOn string }

// notify queues a notification. It is matched to handlers only when they are flushed, since an
// include may yet bring a better match; but it must have one now.
func (b *batch) notify(m *member, n notification, pos fault.Pos) {
	name := n.name
	handlers := b.answering(name)
	switch {
	case len(handlers) == 0:
		msg := fmt.Sprintf("The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", name)
		if !b.project.Config.ErrorOnMissingHandler {
			b.project.Warn(msg, fault.Pos{})
			return
		}
		var known []string
		for _, name := range b.handlerNames {
			known = append(known, name)
		}
		b.abort(fault.At(pos, "%s", msg).WithHint(fault.DidYouMean(name, known)))
	case m.position.handling != nil:
		b.mark(m, handlers, n.dependsOn)
	case !slices.Contains(m.notifications, n):
		m.notifications = append(m.notifications, n)
	}
}

func (b *batch) mark(m *member, handlers []*playbook.Task, dependsOn string) {
	if m.notified == nil {
		m.notified = map[*playbook.Task]string{}
	}
	for _, handler := range handlers {
		_, marked := m.notified[handler]
		if !marked {
			b.due++
			b.project.Tell(project.Notified{Handler: handler, Use: b.handlerUse(handler).String(), Host: m.name})
		}
		if !marked || dependsOn == "" {
			m.notified[handler] = dependsOn
		}
	}
}

func (b *batch) unmark(m *member, handler *playbook.Task) {
	if _, marked := m.notified[handler]; marked {
		delete(m.notified, handler)
		b.due--
	}
}

func (b *batch) unmarkAll(handler *playbook.Task) {
	for _, m := range b.members {
		b.unmark(m, handler)
	}
	b.othersMoved = true
}

// answering returns the one handler of that name and, of those that listen for it, one of each name.
func (b *batch) answering(notification string) []*playbook.Task {
	if b.answers == nil {
		b.indexHandlers()
	}
	return b.answers[notification]
}

func (b *batch) indexHandlers() {
	type listener struct{ topic, name string }
	named, listening := map[string]bool{}, map[listener]bool{}
	b.answers = map[string][]*playbook.Task{}
	for _, group := range slices.Backward(b.handlers) {
		for _, handler := range group {
			name := b.handlerName(handler)
			for _, spelling := range spellings(handler, name) {
				if name != "" && !named[spelling] {
					named[spelling] = true
					b.answers[spelling] = append(b.answers[spelling], handler)
				}
			}
			for _, topic := range handler.Listen {
				for _, spelling := range spellings(handler, value.Str(topic)) {
					if l := (listener{spelling, name}); name == "" || !listening[l] {
						listening[l] = true
						b.answers[spelling] = append(b.answers[spelling], handler)
					}
				}
			}
		}
	}
}

// spellings returns a handler's name or topic, alone and after the names of its role.
func spellings(handler *playbook.Task, name string) []string {
	if handler.Role == nil {
		return []string{name}
	}
	return slices.Compact([]string{name, handler.Role.FullName() + " : " + name, handler.Role.Name + " : " + name})
}

func (b *batch) handlerName(handler *playbook.Task) string {
	name, known := b.handlerNames[handler]
	if known || handler.Name == nil {
		return name
	}
	rendered, err := b.project.RenderStatic(b.ctx, handler.Name, b.play, b.vars.Roles(), &handler.Scope)
	if err == nil {
		name = value.Str(rendered)
	} else if len(handler.Listen) == 0 {
		b.project.Warn(fmt.Sprintf("This handler is unusable, because it has no listen topics and its name cannot be rendered without a host: %v", err), handler.Pos)
	}
	b.handlerNames[handler] = name
	return name
}

// flush sends hosts along the handlers. As in Ansible, one that failed in its last flush only goes on from there.
func (b *batch) flush(hosts []*member) {
	if len(hosts) == 0 {
		return
	}
	if b.handlerStops == nil {
		l := b.layOutHandlers()
		l.link(nil)
		b.handlerStops = l.stops
	}
	if b.turn != nil {
		b.layOutHandlers().link(b.turn)
	}
	for _, m := range hosts {
		for _, n := range m.notifications {
			b.mark(m, b.answering(n.name), n.dependsOn)
		}
		m.notifications = nil
		m.position.handling = b.handlerStops[min(m.position.passed, len(b.handlerStops)-1)]
	}
}

func (b *batch) handlerUse(handler *playbook.Task) use {
	return b.use.within(b.relative(handler.Pos.File), handler.Pos.Line, handler.Pos.Column)
}
