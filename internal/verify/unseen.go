package verify

import (
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
)

// whyUnseen says why what a task did may have been missed altogether, or returns "".
func (o *outcome) whyUnseen() string {
	for _, it := range o.items {
		switch {
		case it.status == event.HeldBack:
			return "it was held back: " + it.data.Text("msg")
		case it.status == event.Unknown:
			return "it depends on a task that was held back"
		case it.status == event.Skipped:
		case it.observation != nil && it.observation.Missed != "":
			return it.observation.Missed
		case it.beyond && it.status == event.Changed && len(o.touches) == 0:
			return "what this module does is not watched"
		case it.untried:
			return "it asked about the host's processes, services or network, which a rehearsal does not have"
		case it.observation != nil && len(it.observation.Contacts) > 0 && o.mayTell(it):
			return "it talked to a service, on " + strings.Join(it.observation.Contacts, " and ") + ", and what that keeps is not watched"
		}
	}
	return o.whyNotWalked()
}

// mayTell reports whether what an item sends to a service may alter it. A native module records each
// request that does more than read.
func (o *outcome) mayTell(it *item) bool {
	declared, native := o.declaration()
	return !native || declared.Command || it.sends
}

// whyNotWalked says where a task may have written without that being held against it, or returns "".
func (o *outcome) whyNotWalked() string {
	if !o.isOpaque() {
		return ""
	}
	for _, t := range o.asides {
		switch named := o.names(t.Name); {
		case t.Aside == change.Bookkeeping:
		case t.Aside == change.Busy && (named || o.names(path.Dir(t.Name))):
			return "it names " + path.Dir(t.Name) + ", where files come and go by themselves"
		case t.Aside == change.Busy, t.movesByItself():
		case t.Aside == change.Cache || named:
			return t.Name + " changed while it ran, and logs and caches are not judged"
		}
	}
	for _, it := range o.items {
		if it.observation == nil {
			continue
		}
		for _, name := range change.PathsIn(allText(it.args)) {
			isUnwalked := func(place string) bool { return change.Within(name, place) && !isKernels(place) }
			if slices.ContainsFunc(it.observation.Unwalked, isUnwalked) {
				return "it names " + name + ", where the walk does not look"
			}
			if o.run.history.noise[machineName{o.machine, name}] && !isKernels(name) {
				return "it names " + name + ", which also changes by itself"
			}
		}
	}
	return ""
}

func isKernels(name string) bool {
	return change.Within(name, "/proc") || change.Within(name, "/sys") || change.Within(name, "/dev")
}

// names reports whether the task's arguments have a path.
func (o *outcome) names(name string) bool {
	return slices.ContainsFunc(o.items, func(it *item) bool { return mentions(allText(it.args), name) })
}

// whyNotProved says why a task was not wholly watched, or returns "".
func (o *outcome) whyNotProved() string {
	if why := o.whyUnseen(); why != "" {
		return why
	}
	if at := slices.IndexFunc(o.touches, touch.isCoincidence); at >= 0 {
		return o.touches[at].Name + " changed while it ran, in one run only, which may be another process's doing"
	}
	for _, it := range o.items {
		switch {
		case it.observation == nil && it.effects && it.status == event.Changed:
			return "its module ran a program whose effects it does not record"
		case it.observation == nil:
		case it.observation.Rootless:
			return "without root, only what the login user can read was watched"
		case it.data.Has("ansible_job_id") && !it.data.Is("finished"):
			return "it was still running when the task ended"
		}
	}
	return ""
}

// ignoredPaths returns the paths that do not count, and that the task altered on its host in any run.
// The walk does not look there, so of a task that is only watched they are those that it names.
func (o *outcome) ignoredPaths() (paths []string) {
	h := o.run.history
	for _, r := range h.runs {
		if same := o.in(r); same != nil {
			paths = append(paths, same.ignored...)
		}
	}
	for _, it := range o.items {
		for _, name := range change.PathsIn(allText(it.args)) {
			if it.observation != nil && change.Covered(name, h.Ignore) {
				paths = append(paths, name)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
