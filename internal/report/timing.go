package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/event"
)

// Timer says how long the run took.
type Timer struct{ Screen *Screen }

// Handle implements event.Sink.
func (t Timer) Handle(envelope event.Envelope) {
	if recap, ok := envelope.Event.(event.Recap); ok {
		seconds := int(recap.Elapsed.Seconds())
		t.Screen.Banner("PLAYBOOK RECAP")
		t.Screen.Print(Plain, fmt.Sprintf("Playbook run took %d days, %d hours, %d minutes, %d seconds", seconds/86400, seconds/3600%24, seconds/60%60, seconds%60))
	}
}

// Profile times each task, as the profile_tasks callback does and with its settings.
type Profile struct {
	Screen *Screen

	start, last time.Time
	timings     []timing
}

type timing struct {
	task *event.Task
	took time.Duration
}

// Handle implements event.Sink.
func (p *Profile) Handle(envelope event.Envelope) {
	switch e := envelope.Event.(type) {
	case *event.Task:
		if line := p.lap(); !p.Screen.Config.Bool("profile_tasks.summary_only") {
			p.Screen.Print(Plain, line)
		}
		p.timings = append(p.timings, timing{task: e})
	case event.Recap:
		p.Screen.Banner("TASKS RECAP")
		p.Screen.Print(Plain, p.lap()+"\n"+strings.Repeat("=", 79))
		p.summary()
	}
}

// lap ends the running task's time.
func (p *Profile) lap() string {
	now := time.Now()
	if p.start.IsZero() {
		p.start, p.last = now, now
	}
	took := now.Sub(p.last)
	p.last = now
	if len(p.timings) > 0 {
		p.timings[len(p.timings)-1].took = took
	}
	line := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clock(took), clock(now.Sub(p.start)))
	return line + strings.Repeat("*", max(79-len(line), 3))
}

func clock(d time.Duration) string {
	ms := d.Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
}

func (p *Profile) summary() {
	cfg, timings := p.Screen.Config, slices.Clone(p.timings)
	if order := cfg.Text("profile_tasks.sort_order"); order != "none" {
		slices.SortStableFunc(timings, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
		if order == "ascending" {
			slices.Reverse(timings)
		}
	}
	if limit, err := strconv.Atoi(cfg.Text("profile_tasks.output_limit")); err == nil {
		timings = timings[:min(max(limit, 0), len(timings))]
	}
	for _, t := range timings {
		took := fmt.Sprintf(" %.2fs", t.took.Seconds())
		line := t.task.Name + " " + strings.Repeat("-", max(78-len(t.task.Name)-len(took), 0)) + took
		if cfg.Verbosity > 1 {
			line += fmt.Sprintf("\n%s:%d", t.task.Pos.File, t.task.Pos.Line)
		}
		p.Screen.Print(Plain, line)
	}
}
