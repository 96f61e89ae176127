package verify

import (
	"cmp"
	"maps"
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

// facets are the parts of a thing's state that count. Times and inode numbers do not.
type facets map[string]string

func facetsOf(c change.Change) (before, after facets) {
	switch c.Kind {
	case change.File:
		return fileFacets(c.File.Before), fileFacets(c.File.After)
	case change.User:
		return userFacets(c.User.Before), userFacets(c.User.After)
	case change.Group:
		of := func(g change.GroupState) facets {
			return facets{"exists": text(g.Exists()), "gid": text(g.GID), "members": strings.Join(g.Members, ",")}
		}
		return of(c.Group.Before), of(c.Group.After)
	case change.Package:
		of := func(p change.PackageState) facets {
			return facets{"version": cmp.Or(p.Version, "none"), "purged": text(!p.ConfigOnly), "held": text(p.Held)}
		}
		return of(c.Package.Before), of(c.Package.After)
	case change.Unit:
		of := func(u change.UnitState) facets {
			return facets{"running": text(u.Active), "enabled": text(u.Enabled), "masked": text(u.Masked)}
		}
		return of(c.Unit.Before), of(c.Unit.After)
	case change.Device:
		return facets{contentFacet: c.Device.Before}, facets{contentFacet: c.Device.After}
	case change.Crontab:
		return facets{contentFacet: c.Crontab.Before}, facets{contentFacet: c.Crontab.After}
	}
	return nil, nil
}

// differing returns the names of the facets that a change alters.
func differing(c change.Change) (names []string) {
	before, after := facetsOf(c)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			names = append(names, name)
		}
	}
	return names
}

func alters(c change.Change) bool {
	// The observer reports only what differs, and a crontab under no_log shows neither side.
	return c.Observed || c.Kind == change.Crontab || len(differing(c)) > 0 || c.Kind == change.Unit && c.Unit.After.Bounced != ""
}

func (t touch) folder() string { return t.Name[:strings.LastIndexByte(t.Name, '/')+1] }

// isCoincidence reports whether a change seen during a task is likely another process's: it is outside
// /etc, the task does not name the place, and in its other runs, a repeat among them, nothing changed there.
func (t touch) isCoincidence() bool {
	o := t.by
	if !t.Observed || t.Kind != change.File || o.run.number < 2 || strings.HasPrefix(t.Name, "/etc/") {
		return false
	}
	repeated := false
	for _, r := range o.run.history.runs {
		if other := o.in(r); other != nil && other != o {
			if slices.ContainsFunc(other.touches, func(theirs touch) bool { return theirs.folder() == t.folder() }) {
				return false
			}
			repeated = repeated || r.number > 1 && other.status == o.status
		}
	}
	return repeated && !slices.ContainsFunc(o.items, func(it *item) bool {
		return it.args == nil || strings.Contains(allText(it.args), strings.TrimSuffix(t.folder(), "/"))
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

const contentFacet = "content"
