// Package filelock tells whether the process that made a file or folder still lives. The kernel
// drops a lock when its process ends, however that happens.
package filelock

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Lock is a folder that is held.
type Lock struct {
	Dir  string
	file *os.File
}

// Make creates the private folder parent/name and holds it. It removes those beside it that nobody holds.
func Make(parent, name string) (*Lock, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	// Holding the parent keeps a sweep from taking a folder that is made but not yet held.
	guard, err := hold(parent, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	entries, err := guard.ReadDir(0)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if path := filepath.Join(parent, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && !Held(path) {
			RemoveAll(path)
		}
	}
	lock := &Lock{Dir: filepath.Join(parent, name)}
	if err := os.Mkdir(lock.Dir, 0o700); err != nil {
		return nil, err
	}
	lock.file, err = hold(lock.Dir, syscall.LOCK_EX)
	return lock, err
}

// Release removes the folder.
func (l *Lock) Release() {
	RemoveAll(l.Dir)
	l.file.Close()
}

// Held reports whether a live process holds the folder. It says yes if it cannot tell.
func Held(dir string) bool {
	file, err := hold(dir, syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		file.Close()
	}
	return err != nil && !errors.Is(err, fs.ErrNotExist)
}

func hold(path string, how int) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// RemoveAll removes what it can of a folder, also where a playbook has left folders read-only.
func RemoveAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
