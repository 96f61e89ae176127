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
	Notes     []Task // unknown, held back, failed, or run ahead
}

// Folds groups the hosts, in the order of their names.
func (p *Plan) Folds() []*Fold {
	var folds []*Fold
	byContent := map[string]*Fold{}
	for _, host := range p.Hosts {
		fold := &Fold{Resources: host.Resources, Notes: slices.DeleteFunc(slices.Clone(host.Tasks), func(task Task) bool {
			return !task.isUnknown() && !task.isFailure() && !task.RanAhead
		})}
		key, _ := json.Marshal(fold) // plain data
		if byContent[string(key)] == nil {
			byContent[string(key)], folds = fold, append(folds, fold)
		}
		byContent[string(key)].Hosts = append(byContent[string(key)].Hosts, host.Name)
	}
	return folds
}

// Sign is the mark of an action in a summary.
func (a Action) Sign() string {
	return map[Action]string{Add: "+", Change: "~", Remove: "-", Run: "!"}[a]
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
	case t.RanAhead:
		return "really ran (check_mode: false), ahead of pending changes"
	}
	return ""
}

func (t Totals) String() string {
	if t == (Totals{}) {
		return "nothing to do"
	}
	text := fmt.Sprintf("%d to add, %d to change, %d to remove", t.Add, t.Change, t.Remove)
	for i, n := range []int{t.Run, t.Unknown, t.Failed} {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, []string{"to run", "unknown", "failed"}[i])
		}
	}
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
		color := map[Action]report.Color{Add: report.DiffAdd, Remove: report.DiffRemove, Change: report.Changed, Run: report.Changed}[r.Action]
		line(color, r.Action.Sign(), r.Kind, r.Name, r.Detail)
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
		default:
			line(report.Warn, "*", "ran", task.Label(), task.Note())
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
