package verify

import (
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/report"
)

// Brief is the event.Sink that shows a pass in one line. Of the first run it shows what fails, as play does.
type Brief struct {
	Screen  *report.Screen
	Pass    Pass
	Reports event.Sinks

	announced *event.Task
}

// Handle implements event.Sink.
func (b *Brief) Handle(e event.Envelope) {
	for _, sink := range b.Reports {
		if _, live := sink.(*report.LiveLine); live {
			sink.Handle(e)
		} else {
			b.pass(sink, e)
		}
	}
	if recap, ok := e.Event.(event.Recap); ok {
		var changed, failed int
		for _, host := range recap.Hosts {
			changed += host.Changed
			failed += host.Failed + host.Unreachable
		}
		b.Screen.Print(report.Plain, fmt.Sprintf("%s: %d changed, %d failed (%s)", b.Pass.Title, changed, failed, recap.Elapsed.Round(10*time.Millisecond)))
	}
}

func (b *Brief) pass(sink event.Sink, envelope event.Envelope) {
	if _, forPeople := sink.(*report.Default); !forPeople {
		return
	}
	switch e := envelope.Event.(type) {
	case event.Notice:
		if b.Pass.First || e.Level == event.Message { // a pause's prompt is one
			sink.Handle(envelope)
		}
	case *event.Result:
		failed := e.Status == event.Failed || e.Status == event.Unreachable
		if b.Pass.First && failed && !e.Ignored && !e.Rescued {
			if b.announced != e.Task {
				b.announced = e.Task
				sink.Handle(event.Envelope{ID: envelope.Parent, Event: e.Task})
			}
			sink.Handle(envelope)
		}
	case event.Recap:
		if b.Pass.First && slices.ContainsFunc(e.Hosts, func(t event.Totals) bool { return t.Failed+t.Unreachable > 0 }) {
			sink.Handle(envelope)
		}
	}
}
