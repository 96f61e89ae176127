package event

import (
	"cmp"
	"time"

	"fixpoint/internal/core/fault"
)

// An ID numbers the events of one run, from 1.
type ID uint64

// An Envelope is an event, with where it stands in its run.
type Envelope struct {
	ID ID
	// Parent is the event that opened the task, play or playbook in which this one happened, or 0.
	Parent ID
	Time   time.Time
	// Use, Role and Pos are those of the event's task, if it has one.
	Use  string
	Role string
	Pos  fault.Pos

	Event Event
}

// A Sink takes events, one at a time.
type Sink interface{ Handle(Envelope) }

// Sinks passes each event to several.
type Sinks []Sink

// Handle implements Sink.
func (s Sinks) Handle(e Envelope) {
	for _, sink := range s {
		sink.Handle(e)
	}
}

// A Sequence puts the events of one run into envelopes. The zero value is ready.
type Sequence struct {
	last, playbook, play ID
}

// Next returns the envelope of the run's next event.
func (s *Sequence) Next(e Event) Envelope {
	s.last++
	envelope := Envelope{ID: s.last, Parent: cmp.Or(s.play, s.playbook), Time: time.Now(), Event: e}
	var task *Task
	switch e := e.(type) {
	case PlaybookStart:
		envelope.Parent = 0
		s.playbook, s.play = s.last, 0
	case PlayStart:
		envelope.Parent = s.playbook
		s.play = s.last
	case Recap:
		envelope.Parent = s.playbook
		s.playbook, s.play = 0, 0
	case *Task:
		task = e
		task.announcement = s.last
	case ofTask:
		task = e.task()
		envelope.Parent = task.announcement
	}
	if task != nil {
		envelope.Use = task.Use
		envelope.Role = task.Role
		envelope.Pos = task.Pos
	}
	return envelope
}

// ofTask is an event that happens within a task.
type ofTask interface{ task() *Task }

func (e HostStart) task() *Task   { return e.Task }
func (e *Result) task() *Task     { return e.Task }
func (e Retry) task() *Task       { return e.Task }
func (e AsyncStatus) task() *Task { return e.Task }
func (e Included) task() *Task    { return e.Task }
func (e Output) task() *Task      { return e.Task }
