package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/load/source"
)

const (
	maxFailureLength = 2000
	maxListed        = 50 // warnings of a run, and changes of a host
)

// A watcher keeps what a result needs of a run's events. It never looks at a diff.
type watcher struct {
	recap    event.Recap
	coverage coverage
	failures map[string]string // the last of each host
	changes  map[string][]string
	warnings []string
	mistaken bool // a task failed in a way that another try cannot mend
}

func (w *watcher) Handle(envelope event.Envelope) {
	switch e := envelope.Event.(type) {
	case event.PlaybookStart:
		w.failures = map[string]string{}
		w.changes = map[string][]string{}
	case event.Recap:
		w.recap = e
	case event.Notice:
		if e.Level == event.Warning {
			w.warn(strings.TrimPrefix(e.Pos.String()+": "+e.Text, ": "))
		}
	case *event.Result:
		w.result(e)
	}
}

func (w *watcher) warn(text string) {
	if len(w.warnings) < maxListed {
		w.warnings = append(w.warnings, text)
	}
}

func (w *watcher) result(e *event.Result) {
	w.coverage.add(e)
	switch {
	case e.Status == event.Changed && e.Task.CheckMode && !e.IsItem && len(w.changes[e.Host]) < maxListed:
		w.changes[e.Host] = append(w.changes[e.Host], e.Task.Name)
	case e.Status != event.Failed && e.Status != event.Unreachable:
	case e.Ignored || e.Rescued:
		delete(w.failures, e.Host)
	case !e.Looped || w.failures[e.Host] == "":
		w.failures[e.Host] = describe(e)
		_, malformed := errors.AsType[*source.SyntaxError](e.Err)
		missing := e.Err != nil && e.Task.Module == "ansible.builtin.include_role"
		if malformed || missing || e.BadArguments {
			w.mistaken = w.mistaken || !e.IsItem
		}
	}
}

func describe(e *event.Result) string {
	return fmt.Sprintf("task %q (%s)", e.Task.Name, e.Task.Pos) + causeOf(e)
}

// causeOf returns what a failed result says, each part after a colon.
func causeOf(e *event.Result) (text string) {
	for _, key := range []string{"censored", "msg", "stderr", "stdout"} {
		if v := e.Data.Get(key); value.Truth(v) {
			text += ": " + strings.TrimSpace(value.Str(v))
		}
	}
	if e.Err != nil && !e.NoLog && !e.Data.Has("msg") {
		text += ": " + e.Err.Error()
	}
	return text
}

// mask makes text fit to be stored: without secrets, and with paths as they are in the artifact.
func (s *session) mask(text string) string {
	if s.root != "" {
		text = strings.ReplaceAll(text, s.root+"/", "")
	}
	for _, root := range s.innerRoots {
		text = strings.ReplaceAll(text, root+"/", "")
	}
	return s.hidden.Values().Mask(text)
}

func (s *session) hosts() (hosts []Host) {
	for _, t := range s.watcher.recap.Hosts {
		host := Host{Host: s.mask(t.Host), Name: t.Host, OK: t.OK, Changed: t.Changed, Unreachable: t.Unreachable, Failed: t.Failed, Skipped: t.Skipped, Rescued: t.Rescued, Ignored: t.Ignored}
		if t.Failed+t.Unreachable > 0 {
			host.Failure = shorten(s.mask(s.watcher.failures[t.Host]), maxFailureLength)
		}
		for _, name := range s.watcher.changes[t.Host] {
			host.Changes = append(host.Changes, s.mask(name))
		}
		if covered := s.watcher.coverage.hosts[t.Host]; s.Job.DryRun {
			host.Compared = covered.answered
			for _, name := range covered.unchecked {
				host.Unchecked = append(host.Unchecked, s.mask(name))
			}
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func (s *session) outputs() map[string]chain.Output {
	outputs := map[string]chain.Output{}
	for name, v := range s.watcher.recap.Custom.Named() {
		text, isText := value.Text(v)
		if !isText {
			text = compactJSON(v)
		}
		outputs[name] = chain.Output{Text: text, List: !isText && strings.HasPrefix(text, "["), Secret: strings.Contains(text, secret.Stars)}
	}
	return outputs
}

func compactJSON(v value.Value) string {
	text, err := value.JSONStyle{ItemSeparator: ",", KeySeparator: ":"}.Encode(v)
	if err != nil {
		quoted, _ := json.Marshal(value.Str(v)) // a string always encodes
		return string(quoted)
	}
	return text
}
