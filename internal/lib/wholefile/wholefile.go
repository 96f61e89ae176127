// Package wholefile writes files so that each is wholly old or wholly new.
package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces the file at path, keeping its mode and owner, or makes one with mode. A link is
// followed, and a device or pipe is simply written to.
func Write(path string, content []byte, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, mode)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".fixpoint-")
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)} // the temporary name would only puzzle
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if old, statErr := os.Stat(path); statErr == nil {
		mode = old.Mode().Perm()
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			if chownErr := temporary.Chown(int(owner.Uid), int(owner.Gid)); !errors.Is(chownErr, fs.ErrPermission) {
				err = errors.Join(err, chownErr)
			}
		}
	}
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
