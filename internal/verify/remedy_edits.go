package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// remedyForContent is for a module that writes a file on every run, with no other task in the way.
func (o *outcome) remedyForContent(t touch) Remedy {
	if option := o.varyingOption(); option != "" {
		return remedy(fmt.Sprintf("Its option %s is rendered differently on every run. Give it a fixed value; "+
			"a random one can be seeded, as in random(seed=inventory_hostname).", option))
	}
	before, after, known := t.Sides()
	start, end := commonEnds(before, after)
	if known && t.onlyInserts() {
		return o.remedyForGrowth(t, after[start:len(after)-end])
	}
	if last, wrote := o.lastWrote(t); wrote && last.File.After.SHA1 == t.File.After.SHA1 {
		return remedy("It writes the same content on every run, so something that was not watched changes " + t.Name + " in between.")
	}
	advice := "It writes other content on every run"
	if known {
		advice += fmt.Sprint(", from line ", strings.Count(after[:start], "\n")+1)
	}
	return remedy(advice + ". Take out of its source what varies.")
}

// varyingOption returns an option that the last run rendered otherwise, or "".
func (o *outcome) varyingOption() string {
	if previous := o.previous(); previous != nil {
		for name, now := range o.args().Named() {
			if previous.args().Has(name) && !value.Equal(now, previous.args().Get(name)) {
				return name
			}
		}
	}
	return ""
}

// lastWrote returns the task's change to the same thing in the last run.
func (o *outcome) lastWrote(t touch) (touch, bool) {
	if previous := o.previous(); previous != nil {
		if at := slices.IndexFunc(previous.touches, func(last touch) bool { return last.key() == t.key() }); at >= 0 {
			return previous.touches[at], true
		}
	}
	return touch{}, false
}

// remedyForGrowth is for an edit that adds the same text again. YAML quotes that only from a file that may be shown.
func (o *outcome) remedyForGrowth(t touch, added string) Remedy {
	line := o.args().Text("line")
	if strings.Contains(strings.TrimSuffix(line, "\n"), "\n") && o.hasOption("line") {
		return o.remedyForLines(t)
	}
	pattern := o.args().Text("regexp")
	if matcher, err := regexp.Compile("(?m)" + pattern); pattern == "" || err != nil || t.Withheld || !matcher.Match(t.File.After.Content) {
		return remedy("It adds to " + t.Name + " on every run. Give it a regexp that finds what it has added.")
	}
	const advice = "The regexp matches its own replacement. Make it pass over what has been replaced."
	written, anchored := strings.CutPrefix(o.source("regexp"), "^")
	replacement := o.source("replace", "line")
	added = strings.TrimSpace(added)
	if !anchored || added == "" || strings.Contains(added, "\n") || value.HasMarkup(written+replacement) || !strings.Contains(replacement, added) {
		return remedy(advice)
	}
	return o.options(advice, "regexp", "^(?!.*"+regexp.QuoteMeta(added)+")"+written)
}

func (o *outcome) remedyForLines(t touch) Remedy {
	const advice = "Its line is several lines, and single lines are compared, so it never finds them. Keep them as a block."
	args := []value.Value{"path", o.source("path", "dest", "destfile", "name"), "block", o.source("line")}
	for name, given := range o.task.Args.Named() {
		setting, isPlain := written(given)
		switch {
		case slices.Contains([]string{"path", "dest", "destfile", "name", "line"}, name):
		case isPlain && slices.Contains([]string{"insertafter", "insertbefore", "create", "mode", "owner", "group", "backup", "validate"}, name):
			args = append(args, name, setting)
		default: // a block has no such option
			return remedy(advice)
		}
	}
	if t.Withheld || o.source("line") == "" {
		return remedy(advice)
	}
	return replacement(advice, "blockinfile", args...)
}

func (t touch) writesContent() bool { return t.Kind == change.File && t.Alters(change.ContentFacet) }
