// Package wholefile writes files so that each is wholly old or wholly new.
package wholefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// Write replaces the file at path, keeping its mode, owner and access list, or makes one with mode. A link is
// followed, and a device or pipe is simply written to.
func Write(path string, content []byte, mode fs.FileMode) error {
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	return WriteWithMode(path, content, mode)
}

// CheckWritable returns the error that a write to path would meet at its start, and leaves nothing behind.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return &fs.PathError{Op: "write", Path: path, Err: syscall.EISDIR}
	} else if err == nil && !info.Mode().IsRegular() {
		return unix.Access(path, unix.W_OK) // opening a pipe would end it for its reader
	}
	temporary, _, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(temporary.Close(), os.Remove(temporary.Name()))
}

// createBeside makes a temporary file in the folder of target, which is where path leads.
func createBeside(path string) (temporary *os.File, target string, err error) {
	target, err = Destination(path)
	if err != nil {
		return nil, "", err
	}
	temporary, err = os.CreateTemp(filepath.Dir(target), ".fixpoint-")
	if err != nil {
		return nil, "", &fs.PathError{Op: "write", Path: target, Err: errors.Unwrap(err)} // the temporary name would only puzzle
	}
	return temporary, target, nil
}

// Destination follows the links at path, also to a file that is not there yet.
func Destination(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return "", &fs.PathError{Op: "write", Path: path, Err: syscall.ELOOP}
}

// WriteWithMode is Write, but a file that was there gets the mode too.
func WriteWithMode(path string, content []byte, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, mode)
	}
	temporary, path, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	err = errors.Join(err, CopyAccess(path, temporary.Name()))
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// CopyAccess gives a draft the access list of the file that it will replace, if there is one, and
// its owner where that is allowed.
func CopyAccess(from, draft string) error {
	old, err := os.Stat(from)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to keep
	}
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		if err := os.Chown(draft, int(owner.Uid), int(owner.Gid)); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return CopyACL(from, draft)
}

// CopyTo writes all of a file's content to a writer.
func CopyTo(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
