package system

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/pytext"
)

const maxLinks = 40

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

//nolint:unconvert // the fields' types differ between platforms
func realStat(path string, follow bool) (change.FileState, error) {
	stat := unix.Lstat
	if follow {
		stat = unix.Stat
	}
	var raw unix.Stat_t
	if err := stat(path, &raw); errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return change.FileState{}, nil
	} else if err != nil {
		return change.FileState{}, pathError("stat", path, err)
	}
	state := change.FileState{
		ID:   change.FileID{Device: uint64(raw.Dev), Inode: raw.Ino},
		Mode: uint32(raw.Mode) & 0o7777, UID: int(raw.Uid), GID: int(raw.Gid), Size: raw.Size, Links: int(raw.Nlink),
		Accessed: time.Unix(raw.Atim.Unix()), Modified: time.Unix(raw.Mtim.Unix()), Changed: time.Unix(raw.Ctim.Unix()),
	}
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		state.Type = change.Directory
	case unix.S_IFLNK:
		state.Type = change.Symlink
		state.Target, _ = os.Readlink(path) // those in /proc may be closed to us
	case unix.S_IFSOCK:
		state.Type = change.Socket
	case unix.S_IFIFO:
		state.Type = change.Pipe
	case unix.S_IFBLK:
		state.Type = change.BlockDevice
	case unix.S_IFCHR:
		state.Type = change.CharDevice
	default:
		state.Type = change.Regular
		state.ContentAt = path
	}
	return state, nil
}

// resolve returns the absolute path without links; the last part is followed only if asked.
// What does not exist is kept as written.
func (s *System) resolve(path string, follow bool) (string, error) {
	lstat := func(path string) (change.FileState, error) { return realStat(path, false) }
	if s.pending.hasFiles() {
		lstat = s.pending.lstat
	}
	done, rest, links := "/", strings.Split(path, "/"), 0
	if !filepath.IsAbs(path) {
		rest = append(strings.Split(s.WorkingDir(), "/"), rest...)
	}
	for len(rest) > 0 {
		next := filepath.Join(done, rest[0])
		rest = rest[1:]
		if len(rest) == 0 && !follow {
			return next, nil
		}
		state, err := lstat(next)
		if err != nil {
			return "", err
		}
		if !state.IsLink() {
			done = next
			continue
		}
		links++
		if links > maxLinks {
			return "", pathError("stat", path, unix.ELOOP)
		}
		if filepath.IsAbs(state.Target) {
			done = "/"
		}
		rest = append(strings.Split(state.Target, "/"), rest...)
	}
	return done, nil
}

// RealPath is Python's os.path.realpath: it follows links as far as it can.
func (s *System) RealPath(path string) string {
	resolved, _ := s.resolve(path, true)
	return cmp.Or(resolved, path)
}

func (s *System) stat(path string, follow bool) (change.FileState, error) {
	if !s.pending.hasFiles() || path == "" {
		state, err := realStat(path, follow)
		if err == nil && !state.Exists() {
			s.noteFile(path, nil, fs.ErrNotExist)
		}
		return state, err
	}
	resolved, err := s.resolve(path, follow)
	if err != nil {
		return change.FileState{}, err
	}
	state, err := s.pending.lstat(resolved)
	if strings.HasSuffix(path, "/") && !state.IsDir() {
		return change.FileState{}, err
	}
	return state, err
}

// Lstat returns what is at path. That nothing is there is no error.
func (s *System) Lstat(path string) (change.FileState, error) { return s.stat(path, false) }

// Stat is Lstat for what a link points to.
func (s *System) Stat(path string) (change.FileState, error) { return s.stat(path, true) }

// Exists is Python's os.path.exists.
func (s *System) Exists(path string) bool {
	state, _ := s.Stat(path)
	return state.Exists()
}

// IsDir is Python's os.path.isdir.
func (s *System) IsDir(path string) bool {
	state, _ := s.Stat(path)
	return state.IsDir()
}

// ErrNotYet is what an early request gets for something that must wait for its turn.
var ErrNotYet = errors.New("it cannot be read ahead")

// beginRead keeps an early request from a pipe or a device, which reading would empty or wait for.
func (s *System) beginRead(path string) error {
	s.noteRead(path)
	if s.options.Disturbed == nil {
		return nil
	}
	if state, _ := realStat(path, true); state.Exists() && !state.IsRegular() && !state.IsDir() {
		s.Disturb()
		return ErrNotYet
	}
	return nil
}

// Open opens a file for reading.
func (s *System) Open(path string) (io.ReadCloser, error) {
	if err := s.beginRead(path); err != nil {
		return nil, err
	}
	if !s.pending.hasFiles() {
		return os.Open(path)
	}
	state, err := s.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !state.Exists():
		return nil, pathError("open", path, unix.ENOENT)
	case state.IsDir():
		return nil, pathError("read", path, unix.EISDIR)
	case state.HasContent:
		return io.NopCloser(bytes.NewReader(state.Content)), nil
	case state.ContentAt != "":
		return os.Open(state.ContentAt)
	case state.IsRegular():
		return nil, pathError("read", path, ErrUnknown)
	}
	return os.Open(s.RealPath(path))
}

// ReadFile returns a file's content.
func (s *System) ReadFile(path string) ([]byte, error) {
	if err := s.beginRead(path); err != nil {
		return nil, err
	}
	if !s.pending.hasFiles() {
		content, err := os.ReadFile(path)
		s.noteFile(path, content, err)
		return content, err
	}
	file, err := s.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// ReadIfThere returns a file's text, which is empty if there is no file.
func (s *System) ReadIfThere(path string) (text string, exists bool, err error) {
	data, err := s.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return string(data), true, err
}

// ReadAsLines is ReadIfThere with every line end made "\n", as Python's text mode does.
func (s *System) ReadAsLines(path string) (text string, exists bool, err error) {
	text, exists, err = s.ReadIfThere(path)
	return pytext.EvenLineEnds(text), exists, err
}

// Hash returns a file's digest in hex.
func (s *System) Hash(path string, digest hash.Hash) (string, error) {
	file, err := s.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if _, err := io.Copy(digest, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}

// SHA1 returns a file's checksum, which is known even for a pending file too large to keep.
func (s *System) SHA1(path string) (string, error) {
	if s.pending.hasFiles() {
		if state, _ := s.Stat(path); state.SHA1 != "" {
			return state.SHA1, nil
		}
	}
	return s.Hash(path, sha1.New())
}

// ReadDir returns the sorted names in a folder.
func (s *System) ReadDir(path string) ([]string, error) {
	names, err := s.ReadDirUnsorted(path)
	slices.Sort(names)
	return names, err
}

// ReadDirUnsorted returns the names in the folder's own order, as Python's os.listdir does. Pending ones come last.
func (s *System) ReadDirUnsorted(path string) ([]string, error) {
	s.noteListing(path)
	if !s.pending.hasFiles() {
		return realNames(path)
	}
	state, err := s.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !state.Exists():
		return nil, pathError("open", path, unix.ENOENT)
	case !state.IsDir():
		return nil, pathError("open", path, unix.ENOTDIR)
	}
	var names []string
	path = s.RealPath(path)
	if !s.pending.hides(path) {
		names, err = realNames(path)
		if err != nil {
			return nil, err
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, replaced := s.pending.names[filepath.Join(path, name)]
		return replaced
	})
	existing := len(names)
	for name := range s.pending.children[path] {
		if s.pending.names[name] != (change.FileID{}) {
			names = append(names, filepath.Base(name))
		}
	}
	slices.Sort(names[existing:])
	return names, nil
}

func realNames(path string) ([]string, error) {
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}

// Walk visits everything under a folder, parents first, without following links. visit may
// return fs.SkipDir to leave out a folder's contents.
func (s *System) Walk(folder string, visit func(path string, state change.FileState) error) error {
	names, err := s.ReadDir(folder)
	err = cmp.Or(err, s.ctx.Err())
	if err != nil {
		return err
	}
	for _, name := range names {
		path := strings.TrimSuffix(folder, "/") + "/" + name
		state, err := s.Lstat(path)
		if err == nil && state.Exists() {
			err = visit(path, state)
		}
		if err == nil && state.IsDir() {
			err = s.Walk(path, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

// An Access is a use of a file.
type Access uint32

// The kinds of access.
const (
	Read    Access = 4
	Write   Access = 2
	Execute Access = 1
)

// Can is Python's os.access.
func (s *System) Can(access Access, path string) bool {
	if !s.pending.hasFiles() {
		return unix.Access(path, uint32(access)) == nil
	}
	state, _ := s.Stat(path)
	if _, pending := s.pending.inodes[state.ID]; !pending {
		return state.Exists() && unix.Access(s.RealPath(path), uint32(access)) == nil
	}
	mode := state.Mode
	switch {
	case os.Geteuid() == 0:
		return access&Execute == 0 || state.IsDir() || mode&0o111 != 0
	case os.Geteuid() == state.UID:
		mode >>= 6
	case inGroup(state.GID):
		mode >>= 3
	}
	return Access(mode)&access == access
}

func inGroup(gid int) bool {
	groups, _ := os.Getgroups()
	return gid == os.Getegid() || slices.Contains(groups, gid)
}

// Blocks holds what stat tells of a real file's storage.
type Blocks struct{ Count, Size, DeviceType int }

// Blocks returns a file's use of storage, which is zero for a pending one.
func (s *System) Blocks(path string) Blocks {
	var raw unix.Stat_t
	_ = unix.Lstat(path, &raw)
	return Blocks{int(raw.Blocks), int(raw.Blksize), int(raw.Rdev)}
}
