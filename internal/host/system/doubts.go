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
	for name = filepath.Clean(name); ; name = filepath.Dir(name) {
		cause := s.pending.mentioned[name]
		if cause != "" || !inFolders || strings.Count(name, "/") <= 2 {
			return cause
		}
	}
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
	if cause := cmp.Or(s.MentionedBy(entriesOf(folder), false), s.MentionedBy(folder, true)); cause != "" {
		s.stale.Store(&cause)
	}
}
