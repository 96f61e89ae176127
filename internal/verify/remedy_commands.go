package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

const guardAdvice = "Look at the state with a task that only reads, and guard this one with when; or use the module for the job."

func (o *outcome) remedyForCommand(f *Finding) Remedy {
	if better, ok := o.moduleInPlace(); ok {
		return better
	}
	if o.hasOption("creates") && !o.args().Has("creates") && !o.args().Has("removes") {
		if name := o.asWritten(o.lasting(true)); name != "" {
			return remedy("Run it only while what it made the first time is missing.", "args", value.NewDict("creates", name))
		}
		if name := o.asWritten(o.lasting(false)); name != "" {
			return remedy("Run it only while what it removed the first time is still there.", "args", value.NewDict("removes", name))
		}
	}
	switch altered := o.altered(); {
	case f.Effect == Error:
		return remedy("It succeeded in the first run, and fails on what that left. " + guardAdvice)
	case len(altered) == 0 && f.Effect == NoSideEffect:
		return remedy("It did its work in the first run only. " + guardAdvice)
	case len(altered) == 0:
		return remedy("It says changed on every run, and what it did was not seen. " + guardAdvice)
	case altered[0].Kind == change.Unit && altered[0].Unit.After.Bounced != "":
		return remedy(fmt.Sprintf("It %ss %s on every run. Do that in a handler, which the tasks that change its settings notify.", altered[0].Unit.After.Bounced, altered[0].Name))
	default:
		return remedy("On every run it " + altered[0].deed() + ". " + guardAdvice)
	}
}

// deed words a change as what a task does.
func (t touch) deed() string {
	was, is := t.Exists()
	program, isProcess := strings.CutPrefix(t.Name, "process ")
	switch {
	case t.Kind == change.Setting && isProcess:
		return "leaves " + program + " running"
	case t.Kind == change.Unit && t.Unit.After.Active:
		return "starts " + t.Name
	case t.Kind == change.File && !was:
		return "makes a new file in " + path.Dir(t.Name)
	case !is:
		return "removes " + t.Name
	case t.Kind == change.File && t.onlyInserts():
		return "adds to " + t.Name
	}
	return "alters " + t.Name
}

// firstRun returns what the task altered when it converged the host.
func (o *outcome) firstRun() []touch {
	if first := o.in(o.run.history.runs[0]); first != nil {
		return first.altered()
	}
	return nil
}

// lasting returns a file that the task made, or removed, in the first run, and that stayed so. Of
// those, it is the last that the task names. One that it does not name serves only if the task does
// not go on to make others.
func (o *outcome) lasting(made bool) (best string) {
	first := o.in(o.run.history.runs[0])
	if first == nil || len(first.items) != 1 || o.task.Args == nil {
		return ""
	}
	makesOthers := slices.ContainsFunc(o.altered(), func(t touch) bool { return t.Alters(change.ExistsFacet) })
	for _, t := range first.altered() {
		all := first.run.touches[t.key()]
		stayed := t.Kind == change.File && t.File.Before.Exists() != made && all[len(all)-1].File.After.Exists() == made
		if !stayed || makesOthers || strings.HasSuffix(t.Name, "-") || strings.ContainsAny(t.Name, "*?[{") || change.Covered(t.Name, []string{"/tmp", "/var/tmp"}) {
			continue
		}
		if first.names(t.Name) {
			best = t.Name
		} else if best == "" && made && !o.grows() {
			best = t.Name
		}
	}
	return best
}

// asWritten returns a path with the templates that the command has for it, so that it also holds in
// other uses and on other hosts. It returns "" if the command has templates, and they may matter.
func (o *outcome) asWritten(name string) string {
	source := o.source("_raw_params", "cmd")
	if name == "" || !value.HasMarkup(source+o.source("chdir")) {
		return name
	}
	rendered := o.args().Text("_raw_params") + o.args().Text("cmd")
	written, seen := splitWords(source), splitWords(rendered)
	for i := range min(len(written), len(seen)) {
		folder := o.args().Text("chdir")
		isRelative := folder != "" && !path.IsAbs(seen[i]) && path.Join(folder, seen[i]) == name // creates is read from there too
		if len(written) == len(seen) && (path.Clean(seen[i]) == name || isRelative) {
			return written[i]
		}
	}
	return ""
}

// splitWords splits a command line at spaces, quotes and operators, but not within {{ }}.
func splitWords(line string) []string {
	depth := 0
	return strings.FieldsFunc(line, func(c rune) bool {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth <= 0 && strings.ContainsRune(" \t\n\"';&|<>()", c)
	})
}

// moduleInPlace returns the module call that does what the command says, if the first run bears that out.
func (o *outcome) moduleInPlace() (Remedy, bool) {
	if o.task.Args == nil || o.task.Args.Len() != 1 || !o.hasOption("cmd") && o.hasOption("creates") {
		return Remedy{}, false // it has other options, or names a script of the project
	}
	throughShell := !o.hasOption("expand_argument_vars")
	written, ok := moduleFor(o.source("_raw_params", "cmd"), throughShell)
	rendered, _ := moduleFor(o.args().Text("_raw_params")+o.args().Text("cmd"), throughShell)
	if !ok || rendered.args == nil {
		return Remedy{}, false
	}
	target := path.Clean(rendered.args.Text("path"))
	touches := slices.Concat(o.firstRun(), o.altered())
	isAt := func(name string) func(touch) bool { return func(t touch) bool { return t.Name == name } }
	if source := rendered.args.Text("src"); source != "" && slices.ContainsFunc(touches, isAt(path.Join(target, path.Base(source)))) {
		inFolder := strings.TrimSuffix(written.args.Text("path"), "/") + "/" + path.Base(written.args.Text("src"))
		written.args.Set("path", inFolder)
		target = path.Join(target, path.Base(source))
		ok = path.Base(source) == path.Base(written.args.Text("src"))
	}
	at := slices.IndexFunc(touches, isAt(target))
	switch {
	case rendered.args.Has("name"): // an account
	case at < 0:
		ok = false
	case rendered.args.Has("line"):
		ok = !touches[at].Withheld // the line may be a secret
	}
	return written.remedy(), ok
}
