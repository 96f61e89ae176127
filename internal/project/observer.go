package project

import "fixpoint/internal/project/playbook"

// An Observer follows a run for callback plugins. It gets each event after the reports, as Ansible
// would show it, and this file's types, which no report gets.
type Observer interface {
	// Observe is called for one event at a time. The run goes on once wait, if not nil, has returned.
	Observe(e any) (wait func())
}

// PlaybookOpening comes before the event that starts a playbook.
type PlaybookOpening struct{ Playbook *playbook.Playbook }

// PlayOpening comes before the events that start a play's batches.
type PlayOpening struct {
	Play     *playbook.Play
	Use      string
	Patterns []string
	Strategy string
}

// TaskOpening comes before the event that announces a task.
type TaskOpening struct {
	Task *playbook.Task
	Use  string
}

// A HiddenMeta is a meta task that Ansible adds, and that so many hosts have reached.
type HiddenMeta struct {
	Task  *playbook.Task
	Use   string
	Tags  []string
	Hosts int
}

// Notified says that a handler is to run for a host.
type Notified struct {
	Handler   *playbook.Task
	Use, Host string
}

// SetObserver sets the observer, while no playbook runs. It may be nil.
func (p *Project) SetObserver(observer Observer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.observer = observer
}

// Observed reports whether there is an observer.
func (p *Project) Observed() bool { return p.observer != nil }

// Tell hands the observer one of this file's types, or a playbook.Prompt that is about to be asked.
func (p *Project) Tell(e any) {
	p.mu.Lock()
	wait := p.tell(e)
	p.mu.Unlock()
	wait()
}

func (p *Project) tell(e any) (wait func()) {
	if p.observer != nil {
		wait = p.observer.Observe(e)
	}
	if wait == nil {
		return func() {}
	}
	return wait
}
