package system

import (
	"path/filepath"
	"slices"

	"fixpoint/internal/core/change"
)

// An Overlay is the sum of pending changes. It is not safe for concurrent use.
type Overlay struct {
	// names holds the paths, free of links, that would be made, replaced or removed (a zero id).
	// Each hides whatever is really under it. inodes holds new files and real ones that would
	// be altered, so that a change shows through every hard link. children leads from each
	// folder towards the names below it.
	names    map[string]change.FileID
	inodes   map[change.FileID]change.FileState
	children map[string]map[string]bool

	users    map[string]change.UserState
	groups   map[string]change.GroupState
	crontabs map[string]string
	settings map[string]string
	packages map[string]change.PackageState
	units    map[unitKey]change.UnitState

	// mentioned has the paths and accounts that undeclared work may alter, with that work's Name.
	mentioned map[string]string
	made      map[string]bool // the paths that tasks make, unlike those that packages bring
	latest
	lists aptLists

	undo []func() // not nil during a Trial
}

// latest holds the Names of the last pending changes of some sorts.
type latest struct {
	opaque     string // its outcome is not in the overlay
	bringer    string // it may bring any file: a new package, or a command
	installer  string // a bringer of which not even the packages are known
	command    string // it may alter anything
	aptUpdated bool
	aptAltered bool // apt's own settings or sources
	altered    bool
}

type unitKey struct{ scope, name string }

// NewOverlay returns an overlay with nothing pending.
func NewOverlay() *Overlay {
	return &Overlay{
		names: map[string]change.FileID{}, inodes: map[change.FileID]change.FileState{}, children: map[string]map[string]bool{},
		users: map[string]change.UserState{}, groups: map[string]change.GroupState{}, crontabs: map[string]string{},
		packages: map[string]change.PackageState{}, units: map[unitKey]change.UnitState{}, settings: map[string]string{},
		mentioned: map[string]string{}, made: map[string]bool{},
	}
}

// Close removes what the overlay keeps on disk.
func (o *Overlay) Close() { o.lists.close() }

// Trial returns a function that takes back all that has been applied since.
func (o *Overlay) Trial() (takeBack func()) {
	kept := o.latest
	o.undo = []func(){func() { o.latest = kept }}
	return func() {
		for _, step := range slices.Backward(o.undo) {
			step()
		}
		o.undo = nil
	}
}

// remember lets a Trial restore one entry of a map.
func remember[K comparable, V any](o *Overlay, entries map[K]V, key K) {
	if o.undo == nil {
		return
	}
	old, had := entries[key]
	o.undo = append(o.undo, func() {
		delete(entries, key)
		if had {
			entries[key] = old
		}
	})
}

func put[K comparable, V any](o *Overlay, entries map[K]V, key K, v V) {
	remember(o, entries, key)
	entries[key] = v
}

func drop[K comparable, V any](o *Overlay, entries map[K]V, key K) {
	remember(o, entries, key)
	delete(entries, key)
}

// Apply adds a change, whether this agent recorded it or another did.
func (o *Overlay) Apply(c change.Change) {
	o.altered = o.altered || !c.Incidental
	switch c.Kind {
	case change.File:
		o.applyFile(c.Name, c.File.Before, c.File.After)
		if !c.Incidental && !c.File.Before.Exists() {
			put(o, o.made, c.Name, true)
		}
		o.aptAltered = o.aptAltered || !c.Incidental && configuresApt(c.Name)
	case change.User:
		put(o, o.users, c.Name, c.User.After)
	case change.Group:
		put(o, o.groups, c.Name, c.Group.After)
		if !c.Group.After.Exists() {
			o.dropMembers(c.Name)
		}
	case change.Crontab:
		put(o, o.crontabs, c.Name, c.Crontab.After)
	case change.Setting:
		put(o, o.settings, c.Name, c.Setting.After)
	case change.Unit:
		put(o, o.units, unitKey{c.Unit.After.Scope, c.Name}, c.Unit.After)
	case change.Package:
		put(o, o.packages, c.Name, c.Package.After)
		if c.Package.After.Version != c.Package.Before.Version {
			o.opaque = c.Name
		}
		if c.Package.After.Version != "" && c.Package.Before.Version == "" {
			o.bringer = c.Name
		}
	case change.Effect:
		o.applyEffect(c)
	case change.Device:
	}
}

func (o *Overlay) applyEffect(c change.Change) {
	o.aptUpdated = o.aptUpdated || c.Name == aptUpdate
	if !c.Incidental {
		o.opaque = c.Name
	}
	if c.Installs {
		o.bringer = c.Name
		o.installer = c.Name
	}
	if c.Unbounded {
		o.command = c.Name
	}
	for _, name := range c.Mentions {
		put(o, o.mentioned, name, c.Name)
		if filepath.IsAbs(name) && !c.Incidental {
			put(o, o.mentioned, entriesOf(filepath.Dir(name)), c.Name)
		}
		o.aptAltered = o.aptAltered || !c.Incidental && configuresApt(name)
	}
}

// entriesOf stands in mentioned for the list of what a folder holds.
func entriesOf(folder string) string { return "entries of " + filepath.Clean(folder) }

func (o *Overlay) dropMembers(group string) {
	for name, user := range o.users {
		user.Groups = slices.DeleteFunc(slices.Clone(user.Groups), func(other string) bool { return other == group })
		put(o, o.users, name, user)
	}
}

func (o *Overlay) applyFile(path string, before, after change.FileState) {
	if after.Exists() {
		put(o, o.inodes, after.ID, after)
	}
	if before.ID == after.ID {
		return
	}
	switch {
	case before.IsDir():
		o.dropBelow(path)
	case before.Links > 1:
		if kept, ok := o.inodes[before.ID]; ok { // the journal has left the content out of before
			before = kept
		}
		before.Links--
		put(o, o.inodes, before.ID, before)
	case before.IsPending():
		drop(o, o.inodes, before.ID)
	}
	put(o, o.names, path, after.ID)
	drop(o, o.mentioned, path)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		folder := filepath.Dir(path)
		if o.children[folder] == nil {
			put(o, o.children, folder, map[string]bool{})
		}
		if o.children[folder][path] {
			break
		}
		put(o, o.children[folder], path, true)
	}
}

func (o *Overlay) dropBelow(folder string) {
	for child := range o.children[folder] {
		o.dropBelow(child)
		drop(o, o.names, child)
	}
	drop(o, o.children, folder)
}

// Opaque returns the Name of the latest pending change whose outcome the overlay does not hold: an
// effect, or a package with all that its scripts do.
func (o *Overlay) Opaque() string { return o.opaque }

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
