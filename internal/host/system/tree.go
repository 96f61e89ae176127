package system

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/wholefile"
)

func (s *System) recordFile(path string, before, after change.FileState) {
	s.Record(s.fileChange(path, before, after))
}

func (s *System) fileChange(path string, before, after change.FileState) change.Change {
	if s.options.Record || s.Simulated() {
		if resolved, err := s.resolve(strings.TrimRight(path, "/"), false); err == nil && path != "/" {
			path = resolved
		}
	}
	for _, state := range []*change.FileState{&before, &after} {
		if s.options.Record && state.Exists() {
			state.Owner = s.UserName(state.UID)
			state.Group = s.GroupName(state.GID)
		}
	}
	after.Changed = time.Now()
	public := s.options.Record && s.isPublic(path, before, after)
	return change.Change{Kind: change.File, Name: path, Public: public, File: &FileStep{Before: before, After: after}}
}

// newState returns what the kernel would make for us at path.
func (s *System) newState(path string, kind change.FileType, mode uint32) change.FileState {
	now := time.Now()
	state := change.FileState{
		Type: kind, ID: change.FileID{Device: change.PendingDevice, Inode: rand.Uint64() >> 12},
		Mode: mode, UID: os.Geteuid(), GID: os.Getegid(), Links: 1, Accessed: now, Modified: now,
	}
	if kind != change.Symlink {
		state.Mode &^= processUmask()
	}
	if parent, _ := s.Stat(folderOf(path)); parent.Mode&setGID != 0 {
		state.GID = parent.GID
		if kind == change.Directory {
			state.Mode |= setGID
		}
	}
	return state
}

// folderOf is filepath.Dir without its cleaning, which is wrong where .. follows a link.
func folderOf(path string) string {
	folder, _ := filepath.Split(strings.TrimRight(path, "/"))
	return folder + "."
}

// mayCreate predicts whether an entry could be made or removed at path.
func (s *System) mayCreate(op, path string) error {
	parent, err := s.Stat(strings.TrimSuffix(folderOf(path), "/."))
	if folderOf(path) == "/." {
		parent, err = s.Stat("/")
	}
	switch {
	case s.CheckMode():
		return nil
	case err != nil:
		return err
	case !parent.Exists():
		return pathError(op, path, unix.ENOENT)
	case !parent.IsDir():
		return pathError(op, path, unix.ENOTDIR)
	case !s.Can(Write|Execute, folderOf(path)):
		return pathError(op, path, unix.EACCES)
	}
	return nil
}

// commit takes path from before to after: by perform if live, and in either case on the record.
func (s *System) commit(op, path string, before, after change.FileState, perform func() error) error {
	s.noteRead(path)
	var holds contents
	if s.options.Record && before.IsDir() && !after.Exists() {
		holds = s.filesUnder(path)
	}
	if err := s.admitFile(path, before, after, holds); err != nil {
		return err
	}
	if s.Simulated() {
		if err := s.mayCreate(op, path); err != nil {
			return err
		}
	} else if err := perform(); err != nil {
		return err
	} else if made, _ := realStat(path, false); made.Exists() && after.Exists() {
		after.ID = made.ID
		after.Mode = made.Mode
		after.UID = made.UID
		after.GID = made.GID
		after.Size = made.Size
	}
	made := s.fileChange(path, before, after)
	made.Holds = holds.count
	s.Record(made)
	return nil
}

// MakeDirs makes a folder and its missing parents, gives attributes to those that it made, and
// returns them, outermost first.
func (s *System) MakeDirs(path string, attributes Attributes) ([]FileStep, error) {
	path = strings.TrimRight(path, "/")
	if path == "" || s.IsDir(path) {
		return nil, nil
	}
	parent, _ := filepath.Split(path)
	steps, err := s.MakeDirs(parent, attributes)
	if err != nil || s.IsDir(path) {
		return steps, err
	}
	if err := s.MakeDir(path, 0o777); err != nil {
		return steps, err
	}
	step, err := s.SetAttributes(path, attributes)
	return append(steps, step), err
}

// MakeDir makes one folder as mkdir does: within the umask, and with what its parent hands down.
func (s *System) MakeDir(path string, permissions uint32) error {
	if before, err := s.Lstat(path); err != nil {
		return err
	} else if before.Exists() {
		return pathError("mkdir", path, unix.EEXIST)
	}
	after := s.newState(path, change.Directory, permissions)
	after.Links = 2
	after.Size = 4096
	err := s.commit("mkdir", path, change.FileState{}, after, func() error { return os.Mkdir(path, os.FileMode(permissions)) })
	if errors.Is(err, unix.EEXIST) && s.IsDir(path) { // another task has just made it
		return nil
	}
	return err
}

// NewGroup returns the group that a new file at path would get: its folder's if that is setgid, else ours.
func (s *System) NewGroup(path string) int { return s.newState(path, change.Regular, 0).GID }

// Remove removes a file, a link or a whole tree, if there is one.
func (s *System) Remove(path string) error {
	before, err := s.Lstat(path)
	if err != nil || !before.Exists() {
		return err
	}
	if s.RealPath(path) == "/" && !before.IsLink() {
		return errors.New("refusing to remove the root folder")
	}
	if before.IsRegular() {
		unlock, err := s.lockFile(path, true)
		if err != nil {
			return err
		}
		defer unlock()
	}
	s.keepContent(path, &before)
	return s.commit("remove", path, before, change.FileState{}, func() error { return os.RemoveAll(path) })
}

// RemoveEmptyDir removes a folder, and fails if anything is in it.
func (s *System) RemoveEmptyDir(path string) error {
	before, err := s.Lstat(path)
	if err != nil {
		return err
	}
	return s.commit("rmdir", path, before, change.FileState{}, func() error { return pathError("rmdir", path, unix.Rmdir(path)) })
}

// Symlink makes path a link to target, unless it is one already. It replaces a file or an empty folder.
func (s *System) Symlink(target, path string) error {
	before, err := s.Lstat(path)
	if err != nil {
		return err
	}
	if before.IsLink() && before.Target == target {
		return nil
	}
	after := s.newState(path, change.Symlink, 0o777)
	after.Target = target
	after.Size = int64(len(target))
	return s.link(path, before, after, func(name string) error { return os.Symlink(target, name) })
}

// HardLink makes path another name for source, unless it is one already.
func (s *System) HardLink(source, path string) error {
	before, err := s.Lstat(path)
	if err != nil {
		return err
	}
	after, err := s.Lstat(source)
	switch {
	case err != nil:
		return err
	case !after.Exists():
		return pathError("link", source, unix.ENOENT)
	case after.IsDir():
		return pathError("link", source, unix.EPERM)
	case after.ID == before.ID:
		return nil
	}
	if s.Held() && after.IsRegular() && after.SHA1 == "" { // a plan knows it where the source is still to be written
		after.SHA1, _ = s.SHA1(source)
	}
	after.Links++
	return s.link(path, before, after, func(name string) error { return os.Link(source, name) })
}

func (s *System) link(path string, before, after change.FileState, create func(name string) error) error {
	if before.IsDir() {
		if names, _ := s.ReadDir(path); len(names) > 0 {
			return pathError("link", path, unix.ENOTEMPTY)
		}
	}
	s.keepContent(path, &before)
	return s.commit("link", path, before, after, func() error {
		if !before.Exists() {
			return create(path)
		}
		temporary := wholefile.Beside(path)
		if err := create(temporary); err != nil {
			return err
		}
		defer os.Remove(temporary)
		if before.IsDir() {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		return os.Rename(temporary, path)
	})
}

// mirror records, in a simulation, a copy of everything under one folder in another. adjust may
// alter each copy.
func (s *System) mirror(from, to string, adjust func(*change.FileState)) error {
	var copies []change.Change
	err := s.Walk(from, func(path string, state change.FileState) error {
		state.ID = s.newState(to, state.Type, 0).ID
		adjust(&state)
		name := to + strings.TrimPrefix(path, strings.TrimSuffix(from, "/"))
		copies = append(copies, change.Change{Name: name, File: &FileStep{After: state}})
		return nil
	})
	for _, c := range copies {
		s.recordFile(c.Name, c.File.Before, c.File.After)
	}
	return err
}
