package report

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// JSON prints one document for each playbook, in the shape of the ansible.posix.json callback.
type JSON struct {
	Screen *Screen

	plays   []*value.Dict
	tasks   map[*event.Task]*value.Dict
	idStart string
	ids     int
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

func (j *JSON) heading(name string, pos fault.Pos) *value.Dict {
	if j.idStart == "" {
		var random [10]byte
		rand.Read(random[:])
		j.idStart = fmt.Sprintf("%x-%x-%x-%x", random[:4], random[4:6], random[6:8], random[8:])
	}
	j.ids++
	pos.Column = 0
	return value.NewDict("name", name, "id", fmt.Sprintf("%s-%012x", j.idStart, j.ids), "path", pos.String(), "duration", value.NewDict("start", timestamp()))
}

// Handle implements event.Sink.
func (j *JSON) Handle(envelope event.Envelope) {
	switch e := envelope.Event.(type) {
	case event.PlayStart:
		j.plays = append(j.plays, value.NewDict("play", j.heading(e.Name, e.Pos), "tasks", value.NewList()))
		j.tasks = map[*event.Task]*value.Dict{}
	case *event.Task:
		j.tasks[e] = value.NewDict("task", j.heading(e.Name, e.Pos), "hosts", value.NewDict())
		j.plays[len(j.plays)-1].List("tasks").Append(j.tasks[e])
	case *event.Result:
		if !e.IsItem {
			task := j.tasks[e.Task]
			task.Dict("hosts").Set(e.Host, hostResult(e))
			task.Dict("task").Dict("duration").Set("end", timestamp())
			j.plays[len(j.plays)-1].Dict("play").Dict("duration").Set("end", timestamp())
		}
	case event.Recap:
		j.print(e)
	}
}

func hostResult(e *event.Result) *value.Dict {
	data := e.Data.Copy()
	data.Delete("failed")
	data.Delete("skipped")
	data.Set("action", e.Task.Action)
	if !e.Looped {
		data.Set("_ansible_no_log", e.NoLog)
	}
	if e.Verbose {
		data.Set("_ansible_verbose_always", true)
	}
	if e.Status == event.Failed || e.Status == event.Skipped {
		data.Set(string(e.Status), true)
	}
	return data
}

func (j *JSON) print(recap event.Recap) {
	cfg := j.Screen.Config
	stats, custom, global := value.NewDict(), value.NewDict(), value.NewDict()
	for _, t := range recap.Hosts {
		stats.Set(t.Host, value.NewDict("ok", t.OK, "failures", t.Failed, "unreachable", t.Unreachable, "changed", t.Changed,
			"skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
		if t.Custom != nil && cfg.Display.CustomStats {
			custom.Set(t.Host, t.Custom)
		}
	}
	if cfg.Display.CustomStats {
		global.Update(recap.Custom)
	}
	setting, _ := cfg.Setting("json.json_indent")
	indent, _ := setting.(int)
	style := value.JSONStyle{SortKeys: true, ASCII: true, Multiline: indent > 0, Indent: strings.Repeat(" ", max(indent, 0))}
	text, _ := style.Encode(value.NewDict("plays", value.ListOf(j.plays), "stats", stats, "custom_stats", custom, "global_custom_stats", global))
	j.Screen.Print(Plain, text)
}
