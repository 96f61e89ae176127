package redact

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
)

type last struct{ event.Event }

func (l *last) Handle(e event.Envelope) { l.Event = e.Event }

func edit(path, before, after string, public bool) []change.Change {
	state := func(text string) change.FileState {
		return change.FileState{Type: change.Regular, SHA1: fmt.Sprint(len(text)), Content: []byte(text), HasContent: true}
	}
	return []change.Change{{Kind: change.File, Name: path, Public: public, File: &change.Step[change.FileState]{Before: state(before), After: state(after)}}}
}

func TestContent(t *testing.T) {
	for _, c := range []struct {
		name    string
		options Options
		result  event.Result
		want    string // the content after, or nothing if it is withheld
	}{
		{"public", Options{}, event.Result{Changes: edit("/etc/motd", "", "hello\n", true)}, "hello\n"},
		{"with a secret", Options{}, event.Result{Changes: edit("/etc/motd", "", "key=hunter22\n", true)}, "key=********\n"},
		{"private", Options{}, event.Result{Changes: edit("/etc/shadow", "", "hello\n", false)}, ""},
		{"private, with --diff", Options{PrivateContent: true}, event.Result{Changes: edit("/etc/shadow", "", "hello\n", false)}, "hello\n"},
		{"no_log", Options{PrivateContent: true}, event.Result{NoLog: true, Changes: edit("/etc/motd", "", "hello\n", true)}, ""},
		{"after no_log", Options{PrivateContent: true}, event.Result{Changes: edit("/etc/token", "a\n", "a\nhello\n", true)}, ""},
	} {
		var got last
		secrets := secret.NewRegistry()
		secrets.Values().Add("hunter22")
		sink := New(&got, secrets, c.options)
		sink.Handle(event.Envelope{Event: &event.Result{NoLog: true, Changes: edit("/etc/token", "", "a\n", true)}})
		sink.Handle(event.Envelope{Event: &c.result})
		redacted := got.Event.(*event.Result).Changes[0]
		_, after, _ := redacted.Sides()
		if redacted.Withheld && !strings.Contains(after, "hello") {
			after = ""
		}
		if after != c.want || !redacted.Alters(change.ContentFacet) {
			t.Errorf("%s: %q, want %q", c.name, after, c.want)
		}
	}
}

func TestCommandLines(t *testing.T) {
	for options, want := range map[Options]string{
		{}:                    "join ******** ********",
		{WholeCommands: true}: "join from-outside ********",
	} {
		const line = "join from-outside hunter22"
		var got last
		secrets := secret.NewRegistry()
		secrets.Values().Add("hunter22")
		secrets.Fetched().Add("from-outside")
		result := &event.Result{Data: value.NewDict("cmd", line), Changes: []change.Change{{Kind: change.Effect, Name: line}}}
		New(&got, secrets, options).Handle(event.Envelope{Event: result})
		if result = got.Event.(*event.Result); result.Changes[0].Name != want || result.Data.Text("cmd") != want {
			t.Errorf("%+v: %q and %q", options, result.Changes[0].Name, result.Data.Text("cmd"))
		}
	}
}

func TestEveryEventIsRedacted(t *testing.T) {
	const canary = "hunter22"
	data := value.NewDict("msg", value.NewList(canary))
	task := &event.Task{Name: canary, Args: data, When: []string{canary}}
	secrets := secret.NewRegistry()
	secrets.Values().Add(canary)
	var got last
	sink := New(&got, secrets, Options{})
	for _, e := range []event.Event{
		event.PlayStart{Name: canary},
		task,
		&event.Result{Task: task, Delegate: canary, Data: data, Args: data, Label: canary, Diff: []*value.Dict{data}, Err: errors.New(canary)},
		event.Retry{Task: task, Data: data},
		event.Included{Task: task, Name: canary, Label: data},
		event.Notice{Text: canary},
		event.Recap{Custom: data, Hosts: []event.Totals{{Custom: data}}},
	} {
		sink.Handle(event.Envelope{Event: e})
		var texts []string
		Copy(got.Event, func(text string) string {
			texts = append(texts, text)
			return text
		})
		if all := strings.Join(texts, " "); strings.Contains(all, canary) || !strings.Contains(all, secret.Stars) {
			t.Errorf("%T has %s", e, all)
		}
	}
	if task.Name != canary {
		t.Error("the run's own task was altered")
	}
}
