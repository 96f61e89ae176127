package system

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// An Overlay is the sum of pending changes. It is not safe for concurrent use.
type Overlay struct {
	// names holds the paths, free of links, that would be made, replaced or removed (a zero id).
	// Each hides whatever is really under it. inodes holds new files and real ones that would
	// be altered, so that a change shows through every hard link.
	names  map[string]change.FileID
	inodes map[change.FileID]change.FileState

	users    map[string]change.UserState
	groups   map[string]change.GroupState
	crontabs map[string]string
	settings map[string]string
	packages map[string]change.PackageState
	units    map[unitKey]change.UnitState

	opaque     *change.Change
	installed  string // the latest new package
	aptUpdated bool
	altered    bool
}

type unitKey struct{ scope, name string }

// NewOverlay returns an overlay with nothing pending.
func NewOverlay() *Overlay {
	return &Overlay{
		names: map[string]change.FileID{}, inodes: map[change.FileID]change.FileState{},
		users: map[string]change.UserState{}, groups: map[string]change.GroupState{}, crontabs: map[string]string{},
		packages: map[string]change.PackageState{}, units: map[unitKey]change.UnitState{}, settings: map[string]string{},
	}
}

// Apply adds a change, whether this agent recorded it or another did.
func (o *Overlay) Apply(c change.Change) {
	o.altered = o.altered || !c.Incidental
	switch c.Kind {
	case change.File:
		o.applyFile(c.Name, c.File.Before, c.File.After)
	case change.User:
		o.users[c.Name] = c.User.After
	case change.Group:
		o.groups[c.Name] = c.Group.After
		if !c.Group.After.Exists() {
			o.dropMembers(c.Name)
		}
	case change.Crontab:
		o.crontabs[c.Name] = c.Crontab.After
	case change.Setting:
		o.settings[c.Name] = c.Setting.After
	case change.Unit:
		o.units[unitKey{c.Unit.After.Scope, c.Name}] = c.Unit.After
	case change.Package:
		o.packages[c.Name] = c.Package.After
		if c.Package.After.Version != c.Package.Before.Version {
			o.opaque = &c
		}
		if c.Package.After.Version != "" && c.Package.Before.Version == "" {
			o.installed = c.Name
		}
	case change.Effect:
		o.aptUpdated = o.aptUpdated || c.Name == aptUpdate
		if !c.Incidental {
			o.opaque = &c
		}
	case change.Device:
	}
}

func (o *Overlay) dropMembers(group string) {
	for name, user := range o.users {
		user.Groups = slices.DeleteFunc(slices.Clone(user.Groups), func(other string) bool { return other == group })
		o.users[name] = user
	}
}

func (o *Overlay) applyFile(path string, before, after change.FileState) {
	if after.Exists() {
		o.inodes[after.ID] = after
	}
	if before.ID == after.ID {
		return
	}
	if before.IsDir() {
		maps.DeleteFunc(o.names, func(name string, _ change.FileID) bool { return strings.HasPrefix(name, path+"/") })
	}
	if before.Links > 1 && !before.IsDir() {
		before.Links--
		o.inodes[before.ID] = before
	}
	o.names[path] = after.ID
}

// Opaque returns the latest pending change whose outcome the overlay does not hold: an effect, or
// a package with its files, accounts and units.
func (o *Overlay) Opaque() (change.Change, bool) {
	if o.opaque == nil {
		return change.Change{}, false
	}
	return *o.opaque, true
}

// MayArrive returns a pending package that may bring a path which is not there now, or "".
func (s *System) MayArrive(path string) string {
	if s.pending == nil || s.pending.installed == "" || path == "" {
		return ""
	}
	resolved, err := s.resolve(path, false)
	if state, _ := s.Lstat(path); err != nil || state.Exists() || s.pending.hides(resolved) {
		return ""
	}
	return s.pending.installed
}

func (o *Overlay) hasFiles() bool { return o != nil && len(o.names)+len(o.inodes) > 0 }

// hides reports whether what is really at path is out of sight.
func (o *Overlay) hides(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if _, ok := o.names[path]; ok {
			return true
		}
	}
	return false
}

// lstat looks at a path whose folders are free of links.
func (o *Overlay) lstat(path string) (change.FileState, error) {
	if id, ok := o.names[path]; ok {
		return o.inodes[id], nil
	}
	if o.hides(path) {
		return change.FileState{}, nil
	}
	state, err := realStat(path, false)
	if altered, ok := o.inodes[state.ID]; ok {
		return altered, nil
	}
	return state, err
}
