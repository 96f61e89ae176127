// Package redact is the one place where secrets leave a run's events. Every report is made from
// events, so none has to know about secrets.
//
// What is secret is learnt elsewhere, into a secret.Registry: by the loader as it opens vaults, by
// templates as they call lookups and filters, and by tasks from their arguments and results.
package redact

import (
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
)

// What stands in place of all that a task was to run or set.
const (
	hiddenByNoLog  = "(hidden by no_log)"
	hiddenByNoDiff = "(hidden by diff: false)"
)

// Options say what the user has asked to see.
type Options struct {
	// PrivateContent shows the content of files that not every user of their host may read.
	PrivateContent bool
	// WholeCommands shows what came from outside the project in command lines.
	WholeCommands bool
}

// A Sink passes events on without their secrets.
type Sink struct {
	next    event.Sink
	secrets *secret.Registry
	options Options
	copier  copier
}

// New returns a sink in front of next.
func New(next event.Sink, secrets *secret.Registry, options Options) *Sink {
	c := copier{hide: secrets.Values().Mask, tasks: map[*event.Task]*event.Task{}}
	return &Sink{next: next, secrets: secrets, options: options, copier: c}
}

// Handle implements event.Sink.
func (s *Sink) Handle(e event.Envelope) {
	if result, ok := e.Event.(*event.Result); ok {
		e.Event = s.result(*result)
	}
	e.Event = s.copier.copy(reflect.ValueOf(e.Event)).Interface().(event.Event)
	s.next.Handle(e)
}

// result hides what is secret by its place: the content of files, and command lines.
func (s *Sink) result(e event.Result) *event.Result {
	showsDiff := !slices.ContainsFunc(secret.Texts(e.Args), s.secrets.HidesPlace)
	sources := s.hiddenSources(e.Args)
	e.Changes = slices.Clone(e.Changes)
	for i, c := range e.Changes {
		if e.NoLog || e.NoDiff || mayCopy(sources, c.Name) {
			s.hidePlace(c)
		}
		e.Changes[i] = s.change(c, &e)
		showsDiff = showsDiff && !s.secrets.HidesPlace(c.Name)
	}
	if !showsDiff {
		e.Diff = nil
	}
	e.Diff = slices.Clone(e.Diff)
	for i, diff := range e.Diff {
		e.Diff[i] = s.diff(diff)
	}
	if e.Data.Has("cmd") {
		e.Label = secret.Replace(e.Label, s.command)
	}
	hadDiff := e.Data.Has("diff")
	e.Data = s.data(e.Data)
	if hadDiff && len(e.Diff) > 0 {
		e.Data.Set("diff", diffValue(e.Diff))
	}
	return &e
}

// hiddenSources returns the paths in a task's arguments from which it could take hidden content.
func (s *Sink) hiddenSources(args *value.Dict) []string {
	return slices.DeleteFunc(secret.Paths(args), func(name string) bool { return !s.secrets.HoldsHidden(name) })
}

// mayCopy reports whether one of the sources is more than the folder that a file is written to.
func mayCopy(sources []string, file string) bool {
	return slices.ContainsFunc(sources, func(source string) bool { return !strings.HasPrefix(file, strings.TrimSuffix(source, "/")+"/") })
}

func (s *Sink) hidePlace(c change.Change) {
	if c.Kind != change.Device && c.Alters(change.ContentFacet) {
		s.secrets.HidePlace(c.Name)
	}
}

// diffValue is diffs as a result holds them: one alone, or a list.
func diffValue(diffs []*value.Dict) value.Value {
	if len(diffs) == 1 {
		return diffs[0]
	}
	list := value.NewList()
	for _, diff := range diffs {
		list.Append(diff)
	}
	return list
}

func (s *Sink) diff(diff *value.Dict) *value.Dict {
	before, hasBefore := diff.Get("before").(string)
	after, hasAfter := diff.Get("after").(string)
	if !hasBefore || !hasAfter {
		return diff
	}
	before, after = s.maskSides(before, after)
	diff = diff.Copy()
	diff.Update(value.NewDict("before", before, "after", after))
	return diff
}

// data hides what a command took from outside, and leaves its diff to the event's
// Diff. A loop's summary holds the results of its items.
func (s *Sink) data(data *value.Dict) *value.Dict {
	data = data.Copy()
	data.Delete("diff")
	if data.Has("cmd") {
		data = secret.Replace(data, s.command).(*value.Dict) // programs repeat their arguments when they complain
	}
	if items := data.List("results"); items != nil {
		redacted := value.NewList()
		for _, item := range items.All() {
			if result, ok := item.(*value.Dict); ok {
				item = s.data(result)
			}
			redacted.Append(item)
		}
		data.Set("results", redacted)
	}
	return data
}

func (s *Sink) command(line string) string {
	line = s.secrets.Values().Mask(line)
	if s.options.WholeCommands {
		return line
	}
	return s.secrets.Fetched().Mask(line)
}

func (s *Sink) change(c change.Change, by *event.Result) change.Change {
	mask := s.secrets.Values().Mask
	r := change.Redactor{Name: mask, Command: s.command, Value: mask, Content: s.maskSides}
	switch {
	case by.NoLog:
		r.Command, r.Value = always(hiddenByNoLog), always(hiddenByNoLog)
	case by.NoDiff && c.Kind == change.Setting:
		r.Value = always(hiddenByNoDiff)
	case by.NoDiff && c.Kind == change.Effect:
		r.Command = always(hiddenByNoDiff)
	}
	mayShow := c.Public || s.options.PrivateContent
	c.Withheld = by.NoLog || by.NoDiff || !mayShow || s.secrets.HidesPlace(c.Name)
	if c.Withheld {
		r.Content = func(before, after string) (string, string) { return s.standIn(before), s.standIn(after) }
	}
	c.Identity = s.secrets.Digest(c.Name)
	return c.Redact(r)
}

func always(text string) func(string) string { return func(string) string { return text } }

// standIn returns a text that has the same lines where the real one has, and tells nothing else of them.
func (s *Sink) standIn(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(s.secrets.Digest(line) + "\n")
	}
	return out.String()
}

// maskSides masks a file before and after. Where a secret comes in, the lines that go out are
// hidden too, since one of them is likely the secret that it replaces.
func (s *Sink) maskSides(before, after string) (string, string) {
	values := s.secrets.Values()
	if !values.In(after) {
		return values.Mask(before), after
	}
	kept := map[string]bool{}
	for line := range strings.Lines(after) {
		kept[line] = true
	}
	var out strings.Builder
	for line := range strings.Lines(before) {
		if !kept[line] {
			line = "(a line that may hold an earlier secret)\n"
		}
		out.WriteString(line)
	}
	return values.Mask(out.String()), values.Mask(after)
}
