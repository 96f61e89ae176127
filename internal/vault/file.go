package vault

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteFile replaces the file at path whole, or makes it private if it is new. A link is
// followed, and mode and owner are kept.
func WriteFile(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".vault-")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, temporary.Chmod(old.Mode().Perm()))
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			if chownErr := temporary.Chown(int(owner.Uid), int(owner.Gid)); !errors.Is(chownErr, fs.ErrPermission) {
				err = errors.Join(err, chownErr)
			}
		}
	}
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
