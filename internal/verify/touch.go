package verify

import (
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// A touch is a change that alters a machine.
type touch struct {
	change.Change
	by      *outcome
	machine string
}

func (t touch) key() machineName { return machineName{t.machine, string(t.Kind) + " " + t.Name} }

func alters(c change.Change) bool {
	if c.Kind == change.Unit && c.Unit.After.Bounced != "" {
		return true
	}
	return c.Observed || len(c.Differences()) > 0 // the observer reports only what differs
}

func (t touch) folder() string { return t.Name[:strings.LastIndexByte(t.Name, '/')+1] }

// movesByItself reports whether the thing was seen to change with no task running, or has come or
// gone, unnamed, in a folder where others do.
func (t touch) movesByItself() bool {
	noise := t.by.run.history.noise
	inBusyFolder := t.Kind == change.File && t.Alters(change.ExistsFacet) && noise[machineName{t.machine, t.folder()}]
	return noise[machineName{t.machine, t.Name}] || inBusyFolder && !t.by.names(t.Name)
}

// place is the folder of a file, or the sort of a setting.
func (t touch) place() string {
	if t.Kind == change.Setting {
		sort, _, _ := strings.Cut(t.Name, " ")
		return sort
	}
	return t.folder()
}

// isCoincidence reports whether a change seen during a task is likely another process's: it is outside
// /etc, the task does not name the place, and in its other runs, a repeat among them, nothing changed there.
func (t touch) isCoincidence() bool {
	o := t.by
	if !t.Observed || t.Kind != change.File && t.Kind != change.Setting || o.run.number < 2 || strings.HasPrefix(t.Name, "/etc/") {
		return false
	}
	repeated := false
	for _, r := range o.run.history.runs {
		if other := o.in(r); other != nil && other != o {
			if slices.ContainsFunc(other.touches, func(theirs touch) bool { return theirs.place() == t.place() }) {
				return false
			}
			if r.number > 1 && other.status == o.status {
				repeated = true
			}
		}
	}
	return repeated && !slices.ContainsFunc(o.items, func(it *item) bool {
		return it.args == nil || strings.Contains(allText(it.args), strings.TrimSuffix(t.place(), "/"))
	})
}

// isScratch reports whether the file, or a folder that it lies in, was made and removed in the run.
func (t touch) isScratch() bool {
	for name := t.Name; t.Kind == change.File && name != ""; name = name[:max(0, strings.LastIndexByte(name, '/'))] {
		all := t.by.run.touches[machineName{t.machine, string(change.File) + " " + name}]
		if len(all) > 0 && !all[0].File.Before.Exists() && !all[len(all)-1].File.After.Exists() {
			return true
		}
	}
	return false
}
