package system

import (
	"cmp"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/change"
)

// These say which pending work, by its Name, may make the run find otherwise than a plan does. Each
// returns "" if there is none, and always outside a plan.

// PendingCommand returns a command that a plan has passed over.
func (s *System) PendingCommand() string {
	if s.pending == nil {
		return ""
	}
	return s.pending.command
}

// PendingArrivals returns a package or command, which may bring accounts and units.
func (s *System) PendingArrivals() string {
	if s.pending == nil {
		return ""
	}
	return s.pending.bringer
}

// PendingInstaller returns work that may install packages of which the plan knows nothing.
func (s *System) PendingInstaller() string {
	if s.pending == nil {
		return ""
	}
	return s.pending.installer
}

// MayArrive returns a package or command that may bring a path which is not there now.
func (s *System) MayArrive(path string) string {
	if s.PendingArrivals() == "" || path == "" {
		return ""
	}
	resolved, err := s.resolve(path, false)
	if state, _ := s.Lstat(path); err != nil || state.Exists() {
		return ""
	}
	if id, named := s.pending.names[resolved]; named && id == (change.FileID{}) && s.pending.command == "" {
		return "" // the plan itself removes it
	}
	return s.pending.bringer
}

// MentionedBy returns undeclared work that names a path, an account or a service. With inFolders, it
// is enough that it names a folder around the path, below the top level.
func (s *System) MentionedBy(name string, inFolders bool) string {
	if s.pending == nil || len(s.pending.mentioned) == 0 || name == "" {
		return ""
	}
	name = filepath.Clean(name)
	cause := s.mentionOf(name, inFolders)
	if cause == "" && filepath.IsAbs(name) {
		cause = s.mentionOf(s.realName(name), inFolders)
	}
	return cause
}

func (s *System) mentionOf(name string, inFolders bool) string {
	for ; ; name = filepath.Dir(name) {
		cause := s.pending.mentioned[name]
		if cause != "" || !inFolders || strings.Count(name, "/") <= 2 {
			return cause
		}
	}
}

// realName returns a path without the links among its folders.
func (s *System) realName(name string) string {
	resolved, _ := s.resolve(filepath.Clean(name), false)
	return cmp.Or(resolved, name)
}

// fillingOf stands in mentioned for what is still to come into a package's empty folder.
func fillingOf(folder string) string { return "filling of " + folder }

// FilledBy returns a package whose own programs may put something at a path, which lies in a folder that it brings empty.
func (s *System) FilledBy(name string) string {
	if s.pending == nil || len(s.pending.mentioned) == 0 {
		return ""
	}
	for name = s.realName(name); name != filepath.Dir(name); name = filepath.Dir(name) {
		if cause := s.pending.mentioned[fillingOf(filepath.Dir(name))]; cause != "" {
			return cause
		}
	}
	return ""
}

// MadeByTask reports whether a path is one that a task of the plan makes itself.
func (s *System) MadeByTask(name string) bool {
	return s.pending != nil && s.pending.made[s.realName(name)]
}

// ReadStale returns undeclared work that names a file which this request has read or made, or a folder that it has listed.
func (s *System) ReadStale() string {
	if cause := s.stale.Load(); cause != nil {
		return *cause
	}
	return ""
}

func (s *System) noteRead(name string) {
	if cause := s.MentionedBy(name, false); cause != "" {
		s.stale.Store(&cause)
	}
}

func (s *System) noteListing(folder string) {
	if s.pending == nil || len(s.pending.mentioned) == 0 {
		return
	}
	if cause := cmp.Or(s.MentionedBy(entriesOf(folder), false), s.MentionedBy(folder, true), s.FilledBy(folder+"/*")); cause != "" {
		s.stale.Store(&cause)
	}
}
