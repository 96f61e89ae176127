package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/wholefile"
)

// Minimal reads like the output of the ansible command, or with OneLine like its -o.
type Minimal struct {
	Screen  *Screen
	OneLine bool
}

// Handle implements event.Sink.
func (m Minimal) Handle(envelope event.Envelope) {
	result, ok := envelope.Event.(*event.Result)
	if !ok || result.IsItem {
		return
	}
	color, word := OK, "SUCCESS"
	switch result.Status {
	case event.Skipped:
		m.Screen.Print(Skip, result.Host+" | SKIPPED")
		return
	case event.Changed:
		color, word = Changed, "CHANGED"
	case event.Failed:
		color, word = Error, "FAILED!"
	case event.Unreachable:
		color, word = Unreachable, "UNREACHABLE!"
	case event.OK, event.Unknown, event.HeldBack:
	}
	if diff := m.Screen.Diff(result.Diff); diff != "" && !m.OneLine {
		m.Screen.Print(Plain, diff)
	}
	m.Screen.Print(color, result.Host+" | "+m.describe(result, word))
}

func (m Minimal) describe(result *event.Result, word string) string {
	data := abridged(result, m.Screen.Config.Verbosity)
	commands := []string{"ansible.builtin.command", "ansible.builtin.shell", "ansible.builtin.raw"}
	isCommand := slices.Contains(commands, result.Task.Module) && result.Status != event.Unreachable && !data.Has("ansible_job_id")
	rc, hasRC := data.Lookup("rc")
	if !hasRC {
		rc = -1
	}
	bare := strings.TrimSuffix(word, "!")
	escape := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
	switch {
	case isCommand && m.OneLine && data.Is("stderr"):
		return fmt.Sprintf("%s | rc=%v | (stdout) %s (stderr) %s", bare, rc, escape(data.Text("stdout")), escape(data.Text("stderr")))
	case isCommand && m.OneLine:
		return fmt.Sprintf("%s | rc=%v | (stdout) %s", bare, rc, escape(data.Text("stdout")))
	case isCommand:
		return fmt.Sprintf("%s | rc=%v >>\n%s%s%s\n", bare, rc, data.Text("stdout"), data.Text("stderr"), data.Text("msg"))
	case m.OneLine && result.Status == event.Unreachable:
		return word + ": " + data.Text("msg")
	case m.OneLine:
		text, _ := value.JSONStyle{Multiline: true, SortKeys: true}.Encode(data)
		return word + " => " + strings.ReplaceAll(text, "\n", "")
	}
	return word + " => " + m.Screen.dump(data, true)
}

// Tree writes each host's last result to a file of its name.
type Tree struct {
	Screen *Screen
	Dir    string
}

// Handle implements event.Sink.
func (t Tree) Handle(envelope event.Envelope) {
	result, ok := envelope.Event.(*event.Result)
	if !ok || result.IsItem || result.Status == event.Skipped {
		return
	}
	text, _ := value.JSONStyle{SortKeys: true}.Encode(abridged(result, t.Screen.Config.Verbosity))
	t.Screen.save(filepath.Join(t.Dir, filepath.Base(result.Host)), []byte(text))
}

// save writes a report's file. Failing to is worth a warning, not the run.
func (s *Screen) save(path string, content []byte) {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = wholefile.Write(path, content, 0o644)
	}
	if err != nil {
		s.Complain(Warn, "[WARNING]: Could not write a report: "+err.Error())
	}
}

// RetryFile lists the hosts that failed, for --limit @FILE.
type RetryFile struct {
	Screen *Screen
	path   string
}

// Handle implements event.Sink.
func (r *RetryFile) Handle(envelope event.Envelope) {
	switch e := envelope.Event.(type) {
	case event.PlaybookStart:
		r.path = strings.TrimSuffix(e.Path, filepath.Ext(e.Path)) + ".retry"
		if dir := r.Screen.Config.Text("RETRY_FILES_SAVE_PATH"); dir != "" {
			r.path = filepath.Join(dir, filepath.Base(r.path))
		}
	case event.Recap:
		var names []byte
		for _, totals := range e.Hosts {
			if totals.Failed+totals.Unreachable > 0 {
				names = append(names, totals.Host+"\n"...)
			}
		}
		if names != nil {
			r.Screen.save(r.path, names)
			r.Screen.Print(Plain, "\tto retry, use: --limit @"+r.path+"\n")
		}
	}
}
