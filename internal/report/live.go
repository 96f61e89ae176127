package report

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/event"
)

// LiveLine shows the progress of a long task on a terminal: hosts done, time, and the latest output.
type LiveLine struct {
	Screen *Screen

	mu      sync.Mutex
	task    *event.Task
	started time.Time
	done    int
	latest  string
	timer   *time.Timer
}

const liveDelay, liveInterval = time.Second, 200 * time.Millisecond

// Handle implements event.Sink.
func (l *LiveLine) Handle(envelope event.Envelope) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := envelope.Event.(type) {
	case *event.Task:
		l.stop()
		if e.Module != "ansible.builtin.pause" && e.Module != "ansible.builtin.meta" {
			l.task, l.started, l.done, l.latest = e, time.Now(), 0, ""
			l.timer = time.AfterFunc(liveDelay, l.draw)
		}
	case *event.Result:
		if e.Task == l.task && !e.IsItem {
			l.done++
			if l.done == e.Task.Hosts {
				l.stop()
			}
		}
	case event.Output:
		lines := strings.FieldsFunc(withoutColors(e.Text), func(r rune) bool { return r == '\n' || r == '\r' })
		if len(lines) > 0 {
			l.latest = e.Host + ": " + Printable(lines[len(lines)-1], "")
		}
	case event.PlayStart, event.Recap:
		l.stop()
	}
}

// Close takes the line away.
func (l *LiveLine) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stop()
}

func (l *LiveLine) stop() {
	if l.task != nil {
		l.task = nil
		l.timer.Stop()
		l.Screen.Live("")
	}
}

func (l *LiveLine) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.task != nil {
		l.Screen.Live(fmt.Sprintf("%d/%d hosts done  %s  %s", l.done, l.task.Hosts, time.Since(l.started).Truncate(time.Second), l.latest))
		l.timer.Reset(liveInterval)
	}
}
