package system

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// PlaceScratch says where a live system makes its scratch folder, if it has none yet.
func (s *System) PlaceScratch(parent string) {
	if !s.Simulated() {
		s.scratchParent = parent
	}
}

// ScratchDir returns a private folder that is really there, in a simulation too, until the
// request ends. What happens in it is not recorded.
func (s *System) ScratchDir() (folder string, err error) {
	if s.scratch == "" {
		parent := s.scratchParent
		// Downloads and unpacked archives may be large, and /tmp is often in memory.
		if parent == "" && os.Getenv("TMPDIR") == "" && unix.Access("/var/tmp", unix.W_OK) == nil {
			parent = "/var/tmp"
		}
		s.scratch, err = os.MkdirTemp(parent, "fixpoint-")
	}
	return s.scratch, err
}

// ScratchFile stores what source gives under a name in the scratch folder, and returns its path.
func (s *System) ScratchFile(name string, mode uint32, source io.Reader) (string, error) {
	folder, err := s.ScratchDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, filepath.Base(name))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, os.FileMode(mode))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, source)
	return path, cmp.Or(err, file.Close())
}

// ScratchFolder makes a folder in the scratch folder, and returns its path.
func (s *System) ScratchFolder(name string) (string, error) {
	folder, err := s.ScratchDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, name)
	return path, os.Mkdir(path, 0o777)
}

// Close removes the scratch folder.
func (s *System) Close() {
	if s.scratch == "" || os.RemoveAll(s.scratch) == nil {
		return
	}
	// An archive may have brought read-only folders.
	_ = filepath.WalkDir(s.scratch, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.scratch)
}
