package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fixpoint/internal/core/event"
	"fixpoint/internal/report"
)

// A Fold is hosts whose plans are the same.
type Fold struct {
	Hosts     []string
	Resources []Resource
	Notes     []Task // unknown, held back, failed, or really run
}

// Folds groups the hosts, in the order of their names.
func (p *Plan) Folds() []*Fold {
	var folds []*Fold
	byContent := map[string]*Fold{}
	for _, host := range p.Hosts {
		fold := &Fold{Resources: host.Resources, Notes: slices.DeleteFunc(slices.Clone(host.Tasks), func(task Task) bool {
			return !task.isUnknown() && !task.isFailure() && !task.Ran
		})}
		key, _ := json.Marshal(fold) // plain data
		if byContent[string(key)] == nil {
			byContent[string(key)] = fold
			folds = append(folds, fold)
		}
		byContent[string(key)].Hosts = append(byContent[string(key)].Hosts, host.Name)
	}
	return folds
}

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
	case t.Status == event.Unknown:
		return fmt.Sprintf("depends on %q", t.DependsOn)
	case t.Status == event.HeldBack:
		return "held back: " + t.Message
	case t.Message != "":
		return t.Message
	case t.Ran:
		return t.ranNote()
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

func (t Totals) String() string {
	text := "nothing to do"
	if t != (Totals{Ran: t.Ran}) {
		text = fmt.Sprintf("%d to add, %d to change, %d to remove", t.Add, t.Change, t.Remove)
	} else if t.Ran > 0 {
		text = "nothing more to do"
	}
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, what)
		}
	}
	add(t.Run, "to run")
	add(t.Unknown, "unknown")
	add(t.Failed, "failed")
	add(t.Ran, "really ran")
	return text
}

// Print writes the summary for the terminal.
func (p *Plan) Print(screen *report.Screen) {
	screen.Banner("PLAN")
	for _, fold := range p.Folds() {
		title := strings.Join(fold.Hosts[:min(len(fold.Hosts), 8)], ", ")
		if len(fold.Hosts) > 8 {
			title += fmt.Sprintf(" and %d more", len(fold.Hosts)-8)
		}
		if len(fold.Resources)+len(fold.Notes) == 0 {
			screen.Print(report.OK, title+": nothing to do\n\n")
			continue
		}
		screen.Print(report.Plain, title+":")
		fold.print(screen)
		screen.Print(report.Plain, "")
	}
	screen.Print(report.Plain, "Plan: "+p.headline()+".")
}

// headline sums the plan up. A forgotten inventory must not read as hosts that are in order.
func (p *Plan) headline() string {
	if len(p.Hosts) == 0 {
		return "no task would run on any host"
	}
	return p.Totals.String()
}

func (f *Fold) print(screen *report.Screen) {
	line := func(color report.Color, sign, kind, name, detail string) {
		screen.Print(color, strings.TrimRight(fmt.Sprintf("  %s %-9s %s  %s", sign, kind, oneLine(name), oneLine(detail)), " "))
	}
	for _, r := range f.Resources {
		line(r.Action.color(), r.Action.Sign(), r.Kind, r.Name, r.Detail)
		for _, text := range r.Diff {
			screen.Print(report.DiffColor(text), "      "+text)
		}
	}
	for _, task := range f.Notes {
		switch {
		case task.isUnknown():
			line(report.Warn, "?", "unknown", task.Label(), task.Note())
		case task.isFailure():
			line(report.Error, "x", string(task.Status), task.Label(), task.Note())
		}
		if task.Ran {
			line(report.Warn, "*", "ran", task.Label(), task.ranNote())
		}
		for _, r := range task.Altered {
			screen.Print(report.Warn, "      "+r.Done())
		}
	}
}

// oneLine fits a script or a message on a line, and lets no control character through.
func oneLine(text string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }), " "))
	if len(runes) > 160 {
		return string(runes[:159]) + "…"
	}
	return string(runes)
}
