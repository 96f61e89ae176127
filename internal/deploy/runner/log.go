package runner

import (
	"fmt"
	"strings"
	"time"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
)

const maxLineText = 16 << 10

// A Line is what one task did on one host, or the start of a play. It holds no secret, and is stored as JSON.
type Line struct {
	Time    time.Time `json:"time"`
	Status  string    `json:"status"` // that of a result; or play, retry, ignored, rescued or warning
	Host    string    `json:"host,omitempty"`
	Task    string    `json:"task,omitempty"`
	Handler bool      `json:"handler,omitempty"`
	Where   string    `json:"where,omitempty"`
	Item    string    `json:"item,omitempty"`
	Text    string    `json:"text,omitempty"` // what play would print
}

// A logger turns events into lines. It never looks at a diff.
type logger struct{ *session }

func (l logger) Handle(envelope event.Envelope) {
	var line Line
	switch e := envelope.Event.(type) {
	case event.PlayStart:
		line = Line{Status: "play", Task: e.Name}
	case event.NoHostsMatched:
		line = Line{Status: string(event.Skipped), Text: "no hosts matched"}
	case event.Retry:
		line = Line{Status: "retry", Host: e.Host, Task: e.Task.Name, Text: fmt.Sprintf("%d retries left", e.Left)}
	case event.Included:
		line = Line{Status: string(event.OK), Host: strings.Join(e.Hosts, ", "), Task: e.Task.Name, Text: "included " + e.Name}
	case event.Notice:
		if e.Level != event.Warning {
			return
		}
		line = Line{Status: "warning", Text: e.Text}
	case *event.Result:
		if e.Looped && e.Data.List("results").Len() > 0 && !e.Ignored && !e.Rescued {
			return // its items have had their lines
		}
		line = lineOf(e)
	default:
		return
	}
	line.Time = envelope.Time.UTC()
	if envelope.Pos.File != "" {
		line.Where = fmt.Sprintf("%s:%d", envelope.Pos.File, envelope.Pos.Line)
	}
	for _, text := range []*string{&line.Host, &line.Task, &line.Where, &line.Item, &line.Text} {
		*text = shorten(l.mask(*text), maxLineText)
	}
	l.Log(line)
}

func lineOf(e *event.Result) Line {
	line := Line{Status: string(e.Status), Host: e.Host, Task: e.Task.Name, Handler: e.Task.Handler}
	if e.Delegate != "" {
		line.Host += " -> " + e.Delegate
	}
	if e.IsItem {
		line.Item = value.Str(e.Label)
	}
	switch {
	case e.Status == event.Failed || e.Status == event.Unreachable:
		line.Text = strings.TrimPrefix(causeOf(e), ": ")
	case e.Verbose && !e.NoLog && e.Status != event.Skipped:
		line.Text = shownData(e.Data)
	}
	if e.Ignored {
		line.Status = "ignored"
	} else if e.Rescued {
		line.Status = "rescued"
	}
	return line
}

// shownData words a result that is its task's whole point, as debug's is.
func shownData(data *value.Dict) string {
	if message, isText := data.Get("msg").(string); isText {
		return message
	}
	shown := value.NewDict()
	for name, v := range data.Named() {
		if name != "changed" && name != "failed" && name != "ansible_loop_var" && !strings.HasPrefix(name, "_ansible_") {
			shown.Set(name, v)
		}
	}
	return compactJSON(shown)
}

func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length], "") + "..."
}
