package system

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"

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
func (s *System) ScratchDir() (string, error) {
	if s.scratch != nil {
		return s.scratch.Name(), nil
	}
	var first error
	for _, parent := range s.scratchParents() {
		if _, swept := s.options.Cache.swept.LoadOrStore(parent, true); !swept {
			sweepScratch(parent)
		}
		var err error
		s.scratch, err = claimScratch(parent)
		if err == nil {
			return s.scratch.Name(), nil
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

// scratchParents prefers the places where programs may run, and among those the ones with room.
func (s *System) scratchParents() []string {
	if s.scratchParent != "" {
		return []string{s.scratchParent}
	}
	var parents []string
	for _, folder := range s.options.ScratchFolders {
		parents = append(parents, s.Expand(folder))
	}
	// Downloads and unpacked archives may be large, and /tmp is often in memory.
	home := os.Getenv("HOME")
	parents = append(parents, cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"), "/var/tmp", "/tmp", home+"/.ansible", home)
	const room = 256 << 20
	var good, cramped, rest []string
	for _, parent := range parents {
		var volume unix.Statfs_t
		switch err := unix.Statfs(parent, &volume); {
		case err != nil || volume.Flags&noExec != 0:
			rest = append(rest, parent)
		case volume.Bavail*uint64(volume.Bsize) < room:
			cramped = append(cramped, parent)
		default:
			good = append(good, parent)
		}
	}
	return slices.Concat(good, cramped, rest, []string{"/dev/shm"})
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
	if s.scratch != nil {
		removeScratch(s.scratch.Name())
		s.scratch.Close()
	}
}
