package system

import (
	"path/filepath"

	"fixpoint/internal/core/change"
)

// isPublic reports whether every user of the host may read a file, on both sides of a change.
func (s *System) isPublic(path string, before, after change.FileState) bool {
	if before.IsPrivate() || after.IsPrivate() {
		return false
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if folder, err := s.Stat(path); err != nil || folder.IsPrivate() {
			return false
		}
	}
	return true
}
