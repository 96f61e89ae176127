package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
)

// A remedy follows from what was seen of a task, and from the options that its module declares. Where
// that shows the cause, it names the cause and may have YAML. Where it does not, it says what was seen.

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
	return call(advice, module, args...).remedy()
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

// hasOption reports whether the task's module is native, and declares an option.
func (o *outcome) hasOption(name string) bool {
	declared, native := o.declaration()
	if !native {
		return false
	}
	_, has := declared.Spec().Option(name)
	return has
}

func (o *outcome) remedy(f *Finding, conflicting *outcome) Remedy {
	altered := o.altered()
	switch {
	case conflicting != nil:
		return o.remedyAgainst(f, conflicting)
	case o.resent != nil:
		return remedyForDevice(o.resent)
	case len(f.Evidence.Handlers) > 0:
		return remedy(fmt.Sprintf("It says changed on every run, which sets off %q. Let changed_when say when there is cause, "+
			"or notify from the tasks that change something.", f.Evidence.Handlers[0].Task))
	case f.Cause == Inherent:
		return o.remedyForDesign(f)
	case len(f.Evidence.Ignored) > 0:
		return remedy("It works on " + f.Evidence.Ignored[0] + ", where changes are ignored, so it may be right to say changed. " +
			"Make it settle there, or tag it " + AcceptTag + " if it is meant to act on every run.")
	case o.command && (f.Effect != NoSideEffect || o.everAltered()):
		return o.remedyForCommand(f)
	case f.Effect == Error:
		return o.remedyForFailure()
	case f.Effect == NoSideEffect:
		return o.remedyForFalseReport()
	case len(altered) == 0:
		return remedy("It says changed on every run, and what it did was not seen. Look at the state first, and guard it with when.")
	case altered[0].Alters(change.PasswordFacet) && o.hasOption("update_password"):
		advice := "It sets another hash on every run. Give password_hash a fixed salt as its second argument, or set the password only once."
		return o.options(advice, "update_password", "on_create")
	case o.isOpaque():
		return remedy("On every run it " + altered[0].deed() + ". Look at the state first, and guard it with when.")
	}
	if at := slices.IndexFunc(altered, func(t touch) bool { return t.writesContent() && !t.Alters(change.ExistsFacet) }); at >= 0 {
		return o.remedyForContent(altered[at])
	}
	if option := o.varyingOption(); option != "" {
		return remedy("Its option " + option + " is rendered differently on every run. Give it a fixed value.")
	}
	return remedy(fmt.Sprintf("With the same arguments, it %s on every run (%s). Give it values as the host keeps them, or guard it with when.",
		altered[0].deed(), detail(altered[0].Change)))
}

// remedyForDesign is for a call that its module declares to act on every run.
func (o *outcome) remedyForDesign(f *Finding) Remedy {
	bounces := slices.ContainsFunc(o.altered(), func(t touch) bool { return t.Kind == change.Unit && t.Unit.After.Bounced != "" })
	switch {
	case bounces && o.args().Has("state"):
		return o.options("Only keep it running here. Restart it from a handler, which the tasks that change its settings notify.", "state", "started")
	case f.Effect == NoSideEffect && o.hasOption("modification_time"):
		return o.options("Keep the times, so that the file is only made if it is missing.", "access_time", "preserve", "modification_time", "preserve")
	}
	return remedy("This module acts whenever it runs. Move it to a handler, guard it with when, or tag it " + AcceptTag + " if that is meant.")
}

func (o *outcome) remedyForFailure() Remedy {
	first := o.in(o.run.history.runs[0])
	const conflict = 409
	if o.hasOption("status_code") && o.newFailure().data.Get("status") == conflict && first != nil && first.items[0].data.Has("status") {
		return o.options("The API answers 409, a conflict, once the first run has made the thing. Accept that, and let changed_when look at the status.",
			"status_code", value.NewList(first.items[0].data.Get("status"), conflict))
	}
	return remedy("It succeeded in the first run, and fails now. Look at the state first, and guard it with when.")
}

// remedyForFalseReport is for a task that says changed, and was seen to alter nothing.
func (o *outcome) remedyForFalseReport() Remedy {
	switch {
	case o.hasOption("cache_valid_time") && o.items[0].data.Is("cache_updated"):
		return o.options("It fetches the package lists on every run. Let it keep them for a while.", "cache_valid_time", 3600)
	case o.hasOption("status_code"): // with changed_when: false, a plan would send it
		return remedy("It altered nothing that was watched. Let changed_when look at the answer.")
	case o.everAltered():
		return remedy("It did its work in the first run only, and goes on saying changed. Let changed_when tell the two apart.")
	case o.isOpaque() && len(o.run.history.Ignore) > 0:
		return remedy("What it did in the ignored paths was not watched, and elsewhere it altered nothing. "+
			"Only if it never writes there either, say so.", "changed_when", false)
	}
	return remedy("It altered nothing in these runs. If it never does, say so; if it can, guard it with when.", "changed_when", false)
}

func remedyForDevice(resent *change.DeviceChange) Remedy {
	var advice []string
	for _, spelling := range resent.Spellings {
		advice = append(advice, fmt.Sprintf("Write %q in place of %q.", spelling.After, spelling.Before))
	}
	return remedy(cmp.Or(strings.Join(advice, " "),
		"The device does not show these as they were sent: "+strings.Join(resent.Commands, "; ")+". Use its spelling; for a default, set defaults: true."))
}
