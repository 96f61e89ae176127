package plan

import (
	"fmt"
	"strings"
	"unicode"

	"fixpoint/internal/core/event"
	"fixpoint/internal/report"
)

// Sign is the mark of an action in a summary.
func (a Action) Sign() string {
	switch a {
	case Add:
		return "+"
	case Change:
		return "~"
	case Remove:
		return "-"
	case Run:
	}
	return "!"
}

func (a Action) color() report.Color {
	switch a {
	case Add:
		return report.DiffAdd
	case Remove:
		return report.DiffRemove
	case Change, Run:
	}
	return report.Changed
}

// Label is the task's name, with its item.
func (t Task) Label() string {
	if t.Item == "" {
		return t.Name
	}
	return t.Name + " (" + t.Item + ")"
}

// Note says why a task stands in the summary.
func (t Task) Note() string {
	switch {
	case t.Status == event.Unknown && t.Message == "":
		return fmt.Sprintf("depends on %q", t.DependsOn)
	case t.Status == event.HeldBack:
		return "held back: " + t.Message
	case t.Message != "":
		return t.Message
	case t.Ran:
		return t.ranNote()
	case t.Unlisted > 0:
		return count(t.Unlisted, "more change") + ", not listed"
	case t.Assumed:
		return "taken at its word"
	}
	return ""
}

func (t Task) ranNote() string {
	note := "really ran (check_mode: false)"
	if t.RanAhead {
		note += ", ahead of pending changes"
	}
	if len(t.Altered) == 0 {
		note += ", and recorded no change"
	}
	return note
}

// Done words a resource that a task has really altered.
func (r Resource) Done() string {
	var verb string
	switch r.Action {
	case Add:
		verb = "added"
	case Change:
		verb = "changed"
	case Remove:
		verb = "removed"
	case Run:
		return fmt.Sprintf("ran %s %s; what that altered was not watched", r.Kind, oneLine(r.Name))
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s  %s", verb, r.Kind, oneLine(r.Name), oneLine(r.Detail)))
}

func (t Totals) String() string { return t.words(false) }

// words sums the totals up, in the past tense for a run that has been applied.
func (t Totals) words(applied bool) string {
	counts, nothing, run := "%d to add, %d to change, %d to remove", "nothing to do", "to run"
	if applied {
		counts, nothing, run = "%d added, %d changed, %d removed", "nothing changed", "ran"
	}
	text := nothing
	if t != (Totals{Ran: t.Ran, Assumed: t.Assumed}) {
		text = fmt.Sprintf(counts, t.Add, t.Change, t.Remove)
	} else if t.Ran > 0 {
		text = "nothing more to do"
	}
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, what)
		}
	}
	add(t.Unlisted, "more not listed")
	add(t.Run, run)
	add(t.Unknown, "unknown")
	add(t.Failed, "failed")
	add(t.Ran, "really ran")
	add(t.Unvalidated, "not validated")
	if t.Assumed == 1 {
		add(t.Assumed, "command taken at its word")
	} else {
		add(t.Assumed, "commands taken at their word")
	}
	return text
}

// Print writes the summary for the terminal.
func (p *Plan) Print(screen *report.Screen) {
	screen.Banner(strings.ToUpper(p.word()))
	for _, fold := range p.Folds() {
		if fold.Empty() {
			screen.Print(report.OK, fold.Title()+": "+Totals{Assumed: fold.Totals.Assumed}.words(p.Applied)+"\n\n")
			continue
		}
		screen.Print(report.Plain, fold.Title()+":")
		fold.each(screen.Print)
		screen.Print(report.Plain, "")
	}
	screen.Print(report.Plain, p.Headline())
}

func (p *Plan) word() string {
	if p.Applied {
		return "Applied"
	}
	return "Plan"
}

// Headline sums the plan up. A forgotten inventory must not read as hosts that are in order.
func (p *Plan) Headline() string {
	if len(p.Hosts) == 0 {
		return p.word() + ": no task would run on any host."
	}
	return p.word() + ": " + p.Totals.words(p.Applied) + "."
}

// Title names the fold's hosts.
func (f *Fold) Title() string {
	const most = 8
	title := strings.Join(f.Hosts[:min(len(f.Hosts), most)], ", ")
	if len(f.Hosts) > most {
		title += fmt.Sprintf(" and %d more", len(f.Hosts)-most)
	}
	return title
}

// A printer takes the lines of a summary.
type printer func(report.Color, string)

func (write printer) line(color report.Color, sign, kind, name, detail string) {
	write(color, strings.TrimRight(fmt.Sprintf("  %s %-9s %s  %s", sign, kind, oneLine(name), oneLine(detail)), " "))
}

func (write printer) diff(lines []string) {
	for _, text := range lines {
		write(report.DiffColor(text), "      "+text)
	}
}

func (f *Fold) each(write printer) {
	for _, task := range f.Failures {
		write.line(report.Error, "x", string(task.Status), task.Label(), task.Note())
		for _, r := range task.Refused {
			write(report.Error, strings.TrimRight(fmt.Sprintf("      not made: %s %s %s  %s", r.Action, r.Kind, oneLine(r.Name), oneLine(r.Detail)), " "))
			write.diff(r.Diff)
		}
	}
	write.groups(f.Removals)
	write.groups(f.Groups)
	if len(f.Notes) > 0 && len(f.Removals)+len(f.Groups) > 0 {
		write(report.Plain, "")
	}
	for _, task := range f.Notes {
		if task.isUnknown() {
			write.line(report.Warn, "?", "unknown", task.Label(), task.Note())
		} else if task.Unlisted > 0 {
			write.line(report.Warn, "?", "more", task.Label(), task.Note())
		}
		if task.Ran {
			write.line(report.Warn, "*", "ran", task.Label(), task.ranNote())
		}
		for _, r := range task.Altered {
			write(report.Warn, "      "+r.Done())
		}
	}
}

func (write printer) groups(groups []Group) {
	for _, group := range groups {
		heading := oneLine(group.Task)
		if group.Role != "" {
			heading = oneLine(group.Role) + " : " + heading
		}
		write(report.Plain, " # "+heading)
		for _, line := range group.Lines {
			write.line(line.Action.color(), line.Action.Sign(), line.Kind, line.Name, line.Note())
			write.diff(line.Diff)
		}
	}
}

// printable lets no control character through.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
}

// oneLine fits a script or a message on a line.
func oneLine(text string) string {
	runes := []rune(printable(text))
	if len(runes) > 160 {
		return string(runes[:159]) + "…"
	}
	return string(runes)
}
