package verify

import (
	"fmt"
	"strings"
	"testing"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// An edit is a task that turns a file's text into another.
type edit func(text string, run int) string

// verifyEdits verifies a play of edits to one file, and returns a line for each finding.
func verifyEdits(t *testing.T, edits ...edit) string {
	var text string
	var runs int
	state := func(text string) change.FileState {
		return change.FileState{Type: change.Regular, SHA1: text, Size: int64(len(text)), Content: []byte(text), HasContent: true}
	}
	report, _, err := Verify(Options{Runs: 3, NoCheckMode: true}, func(_ Pass, sink event.Sink) (int, error) {
		runs++
		for i, edit := range edits {
			task := &event.Task{Name: fmt.Sprint(i), Pos: fault.Pos{File: "site.yml", Line: i + 1}}
			result := &event.Result{Task: task, Module: "ansible.builtin.copy", Host: "h", Machine: "h", Status: event.OK, Real: true}
			if next := edit(text, runs); next != text {
				step := &change.Step[change.FileState]{Before: state(text), After: state(next)}
				text, result.Status, result.Changes = next, event.Changed, []change.Change{{Kind: change.File, Name: "/etc/f", File: step}}
			}
			sink.Handle(event.Envelope{Event: result})
		}
		return 0, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{fmt.Sprint(report.Runs, " runs")}
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Task, " ", f.Scope, " ", f.Evidence.Course))
	}
	return strings.Join(lines, "; ")
}

func TestScopeAndCourse(t *testing.T) {
	write := func(content string) edit { return func(string, int) string { return content } }
	add := func(line string) edit { return func(text string, _ int) string { return text + line } }
	dated := func(_ string, run int) string { return fmt.Sprintf("# %d\n", run*4) }
	for want, edits := range map[string][]edit{
		"2 runs":                             {write("a\n")},
		"3 runs; 0 task grows; 1 task grows": {add("a\n"), add("b\n")},
		"3 runs; 0 playbook repeats; 1 playbook repeats": {write("a\n"), write("bb\n")},
		"3 runs; 0 task repeats; 1 playbook repeats":     {dated, add("b\n")},
		"3 runs; 0 task settles":                         {func(_ string, run int) string { return fmt.Sprint(min(run, 2)) }},
	} {
		if got := verifyEdits(t, edits...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAChangeSeenOnceIsNotBlamedOnTheTask(t *testing.T) {
	for command, findings := range map[string]int{"sleep 1": 0, "index /srv/data": 1} {
		runs := 0
		report, _, _ := Verify(Options{Runs: 3, NoCheckMode: true}, func(_ Pass, sink event.Sink) (int, error) {
			result := &event.Result{Task: &event.Task{}, Host: "h", Status: event.OK, Args: value.NewDict("cmd", command), Observation: &event.Observation{}}
			runs++
			if runs == 2 {
				step := &change.Step[change.FileState]{After: change.FileState{Type: change.Regular}}
				result.Changes = []change.Change{{Kind: change.File, Name: "/srv/data/x", Observed: true, File: step}}
			}
			sink.Handle(event.Envelope{Event: result})
			return 0, nil
		})
		if len(report.Findings) != findings || len(report.Unwatched) != 1-findings {
			t.Errorf("%s: %s", command, report.Headline())
		}
	}
}

func TestCommandsThatAreNotUnderstoodGetNoModule(t *testing.T) {
	for _, command := range []string{
		"echo $HOME >>/etc/f", `echo "$(date)" >>/etc/f`, "echo -n a >>/etc/f", "echo a >/etc/f", "echo a >>/etc/f; true", `echo 'a\nb' >>/etc/f`,
		"mkdir /a /b", "mkdir -m 700 /a", "mkdir /a && true", "rm -rf /a/*", "ln /a /b", "chmod -R 700 /a", "useradd -N bob", "", "mkdir",
	} {
		if found, ok := moduleFor(command, true); ok {
			t.Errorf("%s: %s", command, found.remedy().YAML)
		}
	}
	if found, _ := moduleFor("echo 'PATH=$PATH:{{ dir | default('/x') }}' >> /etc/f", true); !strings.Contains(found.remedy().YAML, "line: PATH=$PATH:{{ dir | default('/x') }}") {
		t.Errorf("got %q", found.remedy().YAML)
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]bool{"/etc/a": true, "ls /etc/a/": true, "ls /etc/a/*": true, "/etc/ab": false, "/etc/a.conf": false, "/etc/a/b": false, "/x/etc/a": false} {
		if mentions(text, "/etc/a") != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestACommandThatNamesAnIgnoredPathIsNotCalledHarmless(t *testing.T) {
	report, _, _ := Verify(Options{Runs: 2, NoCheckMode: true, Ignore: []string{"/srv/state"}}, func(_ Pass, sink event.Sink) (int, error) {
		args := value.NewDict("cmd", "date >>/srv/state/stamp")
		sink.Handle(event.Envelope{Event: &event.Result{Task: &event.Task{}, Host: "h", Status: event.Changed, Command: true, Args: args, Observation: &event.Observation{}}})
		return 0, nil
	})
	if advice := report.Findings[0].Remedy; advice.YAML != "" || !strings.Contains(advice.Text, "/srv/state/stamp") {
		t.Errorf("got %+v", advice)
	}
}
