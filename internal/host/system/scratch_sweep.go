package system

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A scratch folder is locked for as long as it is in use. One that is not has lost its agent.
const scratchPrefix = "fixpoint-task-"

// claimScratch makes a scratch folder, and returns it open and locked.
func claimScratch(parent string) (*os.File, error) {
	for {
		path, err := os.MkdirTemp(parent, scratchPrefix)
		if err != nil {
			return nil, err
		}
		folder, err := os.Open(path)
		if os.IsNotExist(err) { // another agent swept it before it was locked
			continue
		} else if err != nil {
			return nil, err
		}
		_ = unix.Flock(int(folder.Fd()), unix.LOCK_EX) // where there are no locks, nobody sweeps
		if _, err := os.Lstat(path); !os.IsNotExist(err) {
			return folder, nil
		}
		folder.Close()
	}
}

// sweepScratch removes the folders that killed agents of this user have left. They may be large,
// and may hold secrets.
func sweepScratch(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		folder, err := os.OpenFile(filepath.Join(parent, entry.Name()), os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		var state unix.Stat_t
		fd := int(folder.Fd())
		ours := unix.Fstat(fd, &state) == nil && int(state.Uid) == os.Geteuid()
		if ours && unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) == nil {
			removeScratch(folder.Name())
		}
		folder.Close()
	}
}

func removeScratch(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	// An archive may have brought read-only folders.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder)
}
