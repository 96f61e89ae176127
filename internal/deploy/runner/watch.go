package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/load/source"
)

const (
	maxFailureLength = 2000
	maxListed        = 50 // warnings of a run, and changes of a host
)

// A watcher keeps what a result needs of a run's events. It never looks at a diff.
type watcher struct {
	recap    event.Recap
	tasks    int
	failures map[string]string // the last of each host
	changes  map[string][]string
	markers  map[string]string // what slurp has read, in base64
	warnings []string
	mistaken bool // a task failed in a way that another try cannot mend
}

func (w *watcher) Handle(e event.Event) {
	switch e := e.(type) {
	case event.PlaybookStart:
		w.failures, w.changes, w.markers = map[string]string{}, map[string][]string{}, map[string]string{}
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
	w.tasks++
	switch {
	case e.Status == event.Changed && e.Task.CheckMode && !e.IsItem && len(w.changes[e.Host]) < maxListed:
		w.changes[e.Host] = append(w.changes[e.Host], e.Task.Name)
	case e.Status == event.OK && e.Task.Name == readMarkerTask:
		w.markers[e.Host] = e.Data.Text("content")
	case e.Status != event.Failed && e.Status != event.Unreachable:
	case e.Ignored || e.Rescued:
		delete(w.failures, e.Host)
	case !e.Looped || w.failures[e.Host] == "":
		w.failures[e.Host] = describe(e)
		_, malformed := errors.AsType[*source.SyntaxError](e.Err)
		missing := e.Err != nil && strings.HasSuffix(e.Task.Module, ".include_role")
		w.mistaken = w.mistaken || !e.IsItem && (malformed || missing || strings.HasPrefix(e.Data.Text("msg"), "Unsupported parameters"))
	}
}

func describe(e *event.Result) string {
	text := fmt.Sprintf("task %q (%s)", e.Task.Name, e.Task.Pos)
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

func (s *session) masker() *strings.Replacer {
	hidden := s.hidden
	if s.project != nil {
		hidden = slices.Concat(hidden, secrets.Lines(s.project.Files.Secrets()...))
	}
	return secrets.Masker(hidden)
}

// mask makes text fit to be stored: without secrets, and with paths as they are in the artifact.
func (s *session) mask(text string) string {
	if s.root != "" {
		text = strings.ReplaceAll(text, s.root+"/", "")
	}
	return s.masker().Replace(text)
}

func (s *session) hosts() (hosts []Host) {
	for _, t := range s.watcher.recap.Hosts {
		host := Host{Host: s.mask(t.Host), OK: t.OK, Changed: t.Changed, Unreachable: t.Unreachable, Failed: t.Failed, Skipped: t.Skipped, Rescued: t.Rescued, Ignored: t.Ignored}
		if t.Failed+t.Unreachable > 0 {
			host.Failure = s.mask(s.watcher.failures[t.Host])
			if len(host.Failure) > maxFailureLength {
				host.Failure = host.Failure[:maxFailureLength] + "..."
			}
		}
		for _, name := range s.watcher.changes[t.Host] {
			host.Changes = append(host.Changes, s.mask(name))
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func (s *session) outputs() map[string]chain.Output {
	outputs, masker := map[string]chain.Output{}, s.masker()
	for name, v := range s.watcher.recap.Custom.Named() {
		text, isText := value.Text(v)
		if !isText {
			text = compactJSON(v)
		}
		masked := masker.Replace(text)
		outputs[masker.Replace(name)] = chain.Output{Text: masked, List: !isText && strings.HasPrefix(text, "["), Secret: masked != text}
	}
	return outputs
}

// maskPlan drops the plan's diffs, and masks its names, which the engine leaves as they are.
func (s *session) maskPlan() {
	if s.result.Plan == nil {
		return
	}
	for _, host := range s.result.Plan.Hosts {
		for i := range host.Resources {
			r := &host.Resources[i]
			r.Name, r.Detail, r.Diff = s.mask(r.Name), s.mask(r.Detail), nil
			for j := range r.Tasks {
				r.Tasks[j] = s.mask(r.Tasks[j])
			}
		}
		for i := range host.Tasks {
			t := &host.Tasks[i]
			t.Name, t.Item, t.File, t.DependsOn, t.Message, t.Diff = s.mask(t.Name), s.mask(t.Item), s.mask(t.File), s.mask(t.DependsOn), s.mask(t.Message), nil
		}
	}
}
