package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
)

// remedy returns advice, with the keys to set on the task as pairs of name and value.
func remedy(advice string, keys ...value.Value) Remedy {
	r := Remedy{Text: advice}
	if len(keys) > 0 {
		r.YAML, _ = yamlout.Style{Width: -1, Flow: yamlout.Block, LiteralLines: true}.Encode(value.NewDict(keys...)) // plain data
	}
	return r
}

// replacement returns advice to call another module in place of the task's.
func replacement(advice, module string, args ...value.Value) Remedy {
	r := remedy(advice, "ansible.builtin."+module, value.NewDict(args...))
	r.Replaces = true
	return r
}

// options returns advice to set options of the task's own module.
func (o *outcome) options(advice string, args ...value.Value) Remedy {
	return remedy(advice, o.task.Action, value.NewDict(args...))
}

// source returns the first of the named options that the task has, as it is written.
func (o *outcome) source(names ...string) string {
	for _, name := range names {
		if v, ok := written(o.task.Args.Get(name)); ok && v != nil {
			return value.Str(v)
		}
	}
	return ""
}

// everAltered reports whether the task was seen to alter any host in any run, or may have unseen.
func (o *outcome) everAltered() bool {
	return slices.ContainsFunc(o.run.history.runs, func(r *run) bool {
		return slices.ContainsFunc(r.outcomes, func(other *outcome) bool {
			return other.id() == o.id() && (len(other.altered()) > 0 || other.whyNotProved() != "")
		})
	})
}

func (o *outcome) remedy(f *Finding, conflicting *outcome) Remedy {
	state := o.args().Text("state")
	switch {
	case conflicting != nil:
		return o.remedyAgainst(f, conflicting)
	case o.resent != nil:
		return remedyForDevice(o.resent)
	case o.is("file") && state == "touch":
		return o.options("Keep the times, so that the file is only made if it is missing.", "access_time", "preserve", "modification_time", "preserve")
	case state == "restarted" || state == "reloaded":
		return o.options("Only keep it running here. Restart it from a handler, which the tasks that change its settings notify.", "state", "started")
	case f.Effect == NoSideEffect && o.is("uri"): // with changed_when: false, a plan would send it
		return remedy("It altered nothing that was watched. Let changed_when look at the answer.")
	case f.Effect == NoSideEffect && !o.everAltered():
		return remedy("It altered nothing in these runs. If it never does, say so; if it can, guard it with when.", "changed_when", false)
	case f.Cause == Inherent:
		return remedy("This module acts whenever it runs. Move it to a handler, guard it with when, or tag it " + AcceptTag + " if that is meant.")
	case o.command:
		return o.remedyForCommand(f)
	case o.is("uri"):
		return o.remedyForRequest()
	case o.is("user") && slices.ContainsFunc(o.altered(), func(t touch) bool { return t.Alters(change.PasswordFacet) }):
		return o.options("The hash differs on every run. Give password_hash a fixed salt as its second argument, or set the password only once.", "update_password", "on_create")
	case o.is("lineinfile") && strings.Contains(strings.TrimSuffix(o.args().Text("line"), "\n"), "\n") && o.source("line") != "":
		return replacement("lineinfile compares single lines, so it never finds these. Keep them as a block.", "blockinfile",
			"path", o.source("path", "dest", "destfile", "name"), "block", o.source("line"))
	case o.is("lineinfile") && f.Effect == SideEffect:
		return o.remedyForLine()
	case o.is("replace") && f.Effect == SideEffect:
		return o.remedyForReplace()
	case o.is("template", "copy", "blockinfile") && f.Effect == SideEffect:
		return remedy("The content differs on every run. Take the date or random value out of it, or seed it: random(seed=inventory_hostname).")
	case o.is("apt") && f.Effect == NoSideEffect && o.args().Has("update_cache"):
		return remedy("Set cache_valid_time, so that the package lists are not fetched on every run.")
	case f.Effect == Error:
		return remedy("It fails on what its first run left. Look for that first, and guard the task with when.")
	}
	return remedy("Its arguments differ between runs, or the host stores them in another form. Give it fixed values, as the host keeps them, or guard it with when.")
}

func (o *outcome) remedyAgainst(f *Finding, conflicting *outcome) Remedy {
	other := fmt.Sprintf("%q", conflicting.task.Name)
	shares := func(kind change.Kind) bool {
		return slices.ContainsFunc(conflicting.touches, func(t touch) bool { return t.Kind == kind })
	}
	switch {
	case f.Effect == Error && o.is("apt") && strings.Contains(strings.ToLower(f.Evidence.Error), "downgrade"):
		return o.options("This ends the error, but "+other+" will still upgrade the package: also hold it, with dpkg_selections.", "allow_downgrade", true)
	case f.Effect == Error:
		return remedy("The play defeats its own check: " + other + " makes what this task refuses. Accept the state that the play leaves, or skip both once it is reached.")
	case shares(change.Package):
		return remedy("It undoes the version that " + other + " installs. Hold that package, with dpkg_selections, or pin it in apt's preferences.")
	case f.Evidence.Course == Settles:
		return remedy("It depends on what " + other + " does later in the play. Move that task ahead of it, and of the task that looks.")
	}
	return remedy("It and " + other + " undo each other on " + f.Evidence.Changes[0].Name + ". Let one task set the final state, and drop that setting from the other.")
}

func (o *outcome) remedyForRequest() Remedy {
	first := o.in(o.run.history.runs[0])
	if failure := o.newFailure(); failure != nil && first != nil && failure.data.Get("status") == 409 && first.items[0].data.Has("status") {
		return o.options("The API answers 409 when the thing is there already. Accept that, and let changed_when look at the status.",
			"status_code", value.NewList(first.items[0].data.Get("status"), 409))
	}
	return remedy("Send a GET first, register its answer, and let when skip this request if the thing is there. Or PUT to an address that names it.")
}

func (o *outcome) remedyForLine() Remedy {
	key := regexp.MustCompile(`^[\w .-]*\w *[=:]`).FindString(o.source("line"))
	if key != "" && !o.args().Has("regexp") && o.previous() != nil && o.previous().args().Text("line") != o.args().Text("line") {
		return remedy("The line differs on every run, and is added anew. Make it constant, and let regexp: '^" + regexp.QuoteMeta(key) + "' find the old one.")
	}
	return remedy("Make the line constant, and give a regexp that matches it both before and after the edit.")
}

func (o *outcome) remedyForReplace() Remedy {
	const advice = "The regexp matches its own replacement. Make it pass over what has been replaced."
	pattern, anchored := strings.CutPrefix(o.source("regexp"), "^")
	if altered := o.altered(); anchored && len(altered) > 0 && !value.HasMarkup(pattern+o.source("replace")) {
		before, after, known := altered[0].Sides()
		start, end := commonEnds(before, after)
		if added := strings.TrimSpace(after[start : len(after)-end]); known && added != "" && !strings.Contains(added, "\n") && strings.Contains(o.source("replace"), added) {
			return o.options(advice, "regexp", "^(?!.*"+regexp.QuoteMeta(added)+")"+pattern)
		}
	}
	return remedy(advice)
}

func (o *outcome) remedyForCommand(f *Finding) Remedy {
	if better, ok := moduleFor(o.source("_raw_params", "cmd"), o.is("shell", "raw")); ok && !o.task.Args.Has("chdir") && !o.is("script") {
		return better
	}
	if path := o.firstCreation(); path != "" && !o.is("raw") {
		return remedy("Run it only while what it made the first time is missing.", "args", value.NewDict("creates", path))
	}
	if slices.ContainsFunc(o.altered(), func(t touch) bool { return t.Kind == change.Unit }) {
		return remedy("Restart the service from a handler, which the tasks that change its settings notify.")
	}
	advice := "Look at the state with a task that only reads, and guard this one with when; or use the module for the job."
	if f.Effect == NoSideEffect {
		advice = "It did its work in the first run only. " + advice
	}
	return remedy(advice)
}

// firstCreation returns a file that the task made in the first run, and that is still there.
func (o *outcome) firstCreation() string {
	first := o.in(o.run.history.runs[0])
	if first == nil || len(first.items) != 1 || o.task.Args == nil || o.task.Args.Has("creates") {
		return ""
	}
	var best string
	for _, t := range first.altered() {
		all := first.run.touches[t.key()]
		if t.Kind != change.File || t.File.Before.Exists() || !all[len(all)-1].File.After.Exists() ||
			strings.HasSuffix(t.Name, "-") || strings.ContainsAny(t.Name, "*?[{") || change.Covered(t.Name, []string{"/tmp", "/var/tmp"}) {
			continue
		}
		if mentions(allText(first.args()), t.Name) {
			best = t.Name
		} else if best == "" && o.previous() != nil && !o.grows() {
			best = t.Name
		}
	}
	return best
}

func remedyForDevice(resent *change.DeviceChange) Remedy {
	var advice []string
	for _, spelling := range resent.Spellings {
		advice = append(advice, fmt.Sprintf("Write %q in place of %q.", spelling.After, spelling.Before))
	}
	return remedy(cmp.Or(strings.Join(advice, " "),
		"The device does not show these as they were sent: "+strings.Join(resent.Commands, "; ")+". Use its spelling; for a default, set defaults: true."))
}
