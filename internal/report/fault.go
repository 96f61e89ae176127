package report

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/load/source"
	"fixpoint/internal/load/vault"
)

// Describe words an error with its place, the lines there, and its hint.
func Describe(err error) string {
	text := err.Error()
	located, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return text
	}
	if located.Pos.File != "" {
		text = strings.Replace(text, located.Pos.String()+": ", "", 1) + origin(located.Pos)
	}
	for ; ok; located, ok = errors.AsType[*fault.Error](located.Cause) {
		if located.Hint != "" {
			return text + "\nhint: " + located.Hint
		}
	}
	return text
}

// origin shows a place and the lines that lead up to it. A vault's lines are never shown.
func origin(pos fault.Pos) string {
	if pos.File == "" {
		return ""
	}
	out := "\nOrigin: " + pos.String()
	if info, err := os.Stat(pos.File); err != nil || !info.Mode().IsRegular() || pos.Line == 0 {
		return out
	}
	content, err := os.ReadFile(pos.File)
	if err != nil || vault.IsVault(content) {
		return out
	}
	text := source.Text(content)
	const longest = 120
	out += "\n"
	width := len(strconv.Itoa(pos.Line))
	for n := max(pos.Line-2, 1); n <= pos.Line; n++ {
		line := []rune(source.Line(text, n))
		if len(line) > longest {
			line = append(line[:longest-3], '.', '.', '.')
		}
		out += fmt.Sprintf("\n%*d %s", width, n, string(line))
	}
	if pos.Column > 0 && pos.Column <= longest {
		out += fmt.Sprintf("\n%*s^ column %d", width+pos.Column, "", pos.Column)
	}
	return out + "\n"
}

// Notices shows warnings, messages and traces. Every report has one beside it.
type Notices struct {
	Screen *Screen
	// Quiet keeps standard output clear for a report that programs read.
	Quiet bool
}

// Handle implements event.Sink.
func (n Notices) Handle(envelope event.Envelope) {
	notice, ok := envelope.Event.(event.Notice)
	if !ok {
		return
	}
	display, show := n.Screen.Config.Display, n.Screen.Print
	if notice.ForLog {
		show = n.Screen.LogOnly
	} else if n.Quiet || notice.Level == event.Trace && display.VerboseToStderr {
		show = n.Screen.Complain
	}
	switch notice.Level {
	case event.Message:
		show(Plain, notice.Text)
	case event.Trace:
		show(Verbose, notice.Text)
	case event.Warning:
		n.Screen.Complain(Warn, "[WARNING]: "+notice.Text+origin(notice.Pos))
	case event.Deprecation:
		if display.Deprecations {
			n.Screen.Complain(Deprecate, "[DEPRECATION WARNING]: "+notice.Text+origin(notice.Pos))
		}
	}
}
