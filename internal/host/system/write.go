package system

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/shlex"
)

// Content is what a file should hold. It is opened only if the file holds something else.
type Content struct {
	Size int64
	SHA1 string // in hex; what Open gives is checked against it
	Open func() (io.ReadCloser, error)
	// Unrecorded keeps it out of the record, where many files would make that too large.
	Unrecorded bool

	inMemory bool
	at       string // a real file that holds it, and will for the length of a plan
}

// Bytes returns data as content.
func Bytes(data []byte) Content {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return Content{Size: int64(len(data)), SHA1: checksum(data), Open: open, inMemory: true}
}

// UnknownContent is what a plan writes where it cannot know what the run will.
func UnknownContent() Content {
	return Content{Open: func() (io.ReadCloser, error) { return nil, ErrUnknown }}
}

func checksum(data []byte) string {
	sum := sha1.Sum(data)
	return hex.EncodeToString(sum[:])
}

// ReadAll returns the whole content.
func (c Content) ReadAll() ([]byte, error) {
	reader, err := c.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// ContentOf returns the content of a file on the host, or in the scratch folder.
func (s *System) ContentOf(path string) (Content, error) {
	state, err := s.Stat(path)
	if err != nil {
		return Content{}, err
	}
	content := Content{Size: state.Size, inMemory: state.HasContent}
	content.Open = func() (io.ReadCloser, error) { return s.Open(path) }
	if s.scratch == nil || !strings.HasPrefix(path, s.scratch.Name()) {
		content.at = state.ContentAt
	}
	content.SHA1, err = s.SHA1(path)
	return content, err
}

// keepContent adds a small file's content to its state, for the record.
func (s *System) keepContent(path string, state *change.FileState) {
	if s.options.Record && state.IsRegular() && state.Size <= change.MaxContent {
		if data, err := s.ReadFile(path); err == nil {
			state.Content = data
			state.HasContent = true
			state.SHA1 = checksum(data)
		}
	}
}

// WriteOptions say how a file is written.
type WriteOptions struct {
	Attributes
	Backup   bool   // keep the old content beside the file
	Validate string // a command that must accept the new content, whose path replaces %s
	// Staged is for modules whose original in Ansible writes the file in the user's home and moves it
	// into place. If new, it inherits its folder's default access list only on another file system.
	Staged bool
	// Unlinks makes a file that replaces a link like a new one. Otherwise it has the mode and owner of the link's target.
	Unlinks bool

	original string // of a backup, the file whose access list and extended attributes it gets
}

// Written is what WriteFile did.
type Written struct {
	Replaced   bool     // the content differed
	Backup     string   // where the old content is, if it was kept
	Attributes FileStep // the attributes as found, or for a new file as made, and as left
}

// Holds reports whether path is a plain file with this content.
func (s *System) Holds(path string, content Content) bool {
	// Files in /proc and /sys do not know their size, which is a page at most.
	state, _ := s.Lstat(path)
	otherSize := state.Size != content.Size && state.Size > 64<<10
	if !state.IsRegular() || otherSize {
		return false
	}
	sum, _ := s.SHA1(path)
	return sum == content.SHA1
}

// WriteFile makes path a file with this content and these attributes. Different content is put in
// place in one step, keeping the mode, owner, extended attributes and label of the old file. A
// link at path is replaced: pass RealPath to write through it.
func (s *System) WriteFile(path string, content Content, options WriteOptions) (written Written, err error) {
	if s.Holds(path, content) {
		written.Attributes, err = s.SetAttributes(path, options.Attributes)
		return written, err
	}
	unlock, err := s.lockFile(path, content.inMemory)
	if err != nil {
		return written, err
	}
	defer unlock()
	return s.write(path, content, options)
}

func (s *System) write(path string, content Content, options WriteOptions) (written Written, err error) {
	before, err := s.Lstat(path)
	if err != nil {
		return written, err
	}
	if before.IsDir() {
		return written, pathError("write", path, unix.EISDIR)
	}
	if options.Validate != "" && !strings.Contains(options.Validate, "%s") && !s.CheckMode() {
		return written, fmt.Errorf("validate must contain %%s: %s", options.Validate)
	}
	plain := s.successor(path, before, options)
	// Flags such as immutable would stop the rename, so they come last.
	flags := Attributes{Flags: options.Flags}
	options.Flags = nil
	if s.CheckMode() && !before.Exists() { // Ansible does not look at them, so an owner may be still to come
		options.Attributes = Attributes{}
	}
	after, err := s.withAttributes(path, plain, options.Attributes)
	if err != nil {
		return written, err
	}
	after.Size = content.Size
	after.SHA1 = content.SHA1
	content, err = s.remember(content, &after)
	if err != nil {
		return written, err
	}
	if options.Validate != "" && !s.Simulated() {
		content, err = s.validate(path, content, after, options.Validate)
		if err != nil {
			return written, err
		}
	}
	if options.Backup && s.Exists(path) && !s.CheckMode() {
		if err := s.admitFile(path, before, after, contents{}); err != nil {
			return written, err
		}
		s.held.backsUp = true
		written.Backup, err = s.Backup(path)
		s.held.backsUp = false
		if err != nil {
			return written, err
		}
	}
	if s.Simulated() {
		if err := s.mayAlter(path, plain, after); err != nil {
			return written, err
		}
	}
	if !content.Unrecorded {
		s.keepContent(path, &before)
	}
	err = s.commit("write", path, before, after, func() error { return replace(path, content, before, after, options) })
	written.Replaced = err == nil
	if err == nil && options.Validate != "" && s.Simulated() {
		s.changes[len(s.changes)-1].Unvalidated = true
	}
	if err == nil && content.SHA1 == "" && s.Simulated() {
		s.changes[len(s.changes)-1].Unwritten = true
	}
	written.Attributes = FileStep{Before: plain, After: after}
	if err == nil && flags.Flags != nil {
		_, err = s.SetAttributes(path, flags)
	}
	return written, err
}

// successor returns the state of a file that takes the place of before, if it is given no attributes.
func (s *System) successor(path string, before change.FileState, options WriteOptions) change.FileState {
	plain := s.newState(path, change.Regular, 0o666)
	if before.IsRegular() {
		plain.Label = s.Label(path)
	} else {
		plain.Label = s.defaultLabel(path)
	}
	if before.IsLink() && !options.Unlinks {
		before, _ = s.Stat(path)
	}
	if !before.IsRegular() {
		return plain
	}
	plain.Mode = before.Mode
	if os.Geteuid() == 0 {
		plain.UID = before.UID
	}
	if os.Geteuid() == 0 || inGroup(before.GID) {
		plain.GID = before.GID
	}
	return plain
}

// remember puts content into a state, if the record or later reads in a plan need it there.
func (s *System) remember(content Content, state *change.FileState) (Content, error) {
	planning := s.Simulated() && !s.CheckMode()
	wanted := planning || s.options.Record
	switch {
	case content.Unrecorded:
	case wanted && content.Size <= change.MaxContent, s.Simulated() && content.inMemory:
		data, err := content.ReadAll()
		if errors.Is(err, ErrUnknown) {
			return content, nil
		}
		state.Content = data
		state.HasContent = true
		content.Open = Bytes(data).Open
		return content, err
	case s.Simulated():
		state.ContentAt = content.at
	}
	return content, nil
}

// validate shows the content to a command, and returns it as it then lies in the scratch folder.
func (s *System) validate(path string, content Content, state change.FileState, command string) (Content, error) {
	folder, err := s.ScratchDir()
	if err != nil {
		return content, err
	}
	candidate := filepath.Join(folder, ".source"+filepath.Ext(path))
	_ = os.Remove(candidate)
	if err := create(candidate, content); err != nil {
		return content, err
	}
	// Checkers such as visudo look at these too. If we may not set them, the write will say so.
	_ = os.Chown(candidate, state.UID, state.GID)
	_ = unix.Chmod(candidate, state.Mode&0o777|0o400)
	args, err := shlex.Split(command)
	if err != nil {
		return content, fmt.Errorf("validate: %w", err)
	}
	for i, arg := range args {
		args[i] = strings.NewReplacer("%%", "%", "%s", candidate).Replace(s.Expand(arg))
	}
	if _, err := s.MustQuery(Command{Args: args}); err != nil {
		return content, &ValidationError{err}
	}
	content.Open = func() (io.ReadCloser, error) { return os.Open(candidate) }
	return content, nil
}

// A ValidationError means that the validate command refused the content.
type ValidationError struct{ Cause error }

func (e *ValidationError) Unwrap() error { return e.Cause }

func (e *ValidationError) Error() string {
	if exit, ok := errors.AsType[*ExitError](e.Cause); ok {
		return fmt.Sprintf("failed to validate: rc:%d error:%s", exit.Code, exit.Stderr)
	}
	return "failed to validate: " + e.Cause.Error()
}

// create writes content in place.
func create(path string, content Content) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(content.writeTo(file), file.Close())
}

func (c Content) writeTo(file io.Writer) error {
	source, err := c.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	digest := sha1.New()
	if _, err := io.Copy(io.MultiWriter(file, digest), source); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != c.SHA1 {
		return fmt.Errorf("the content changed on its way: its checksum is %s, not %s", got, c.SHA1)
	}
	return nil
}

// Backup copies a file to a name beside it that holds the time, and returns that name.
func (s *System) Backup(path string) (string, error) {
	state, err := s.Stat(path)
	if err != nil {
		return "", err
	}
	content, err := s.ContentOf(path)
	if err != nil {
		return "", err
	}
	// Ansible's number is a process id, which differs for each task; an agent's does not.
	name := ""
	for n := os.Getpid(); name == "" || s.Exists(name); n++ {
		name = fmt.Sprintf("%s.%d.%s~", path, n, time.Now().In(s.Zone()).Format("2006-01-02@15:04:05"))
	}
	attributes := Attributes{Mode: int(state.Mode)}
	if os.Geteuid() == 0 {
		attributes.Owner = fmt.Sprint(state.UID)
		attributes.Group = fmt.Sprint(state.GID)
	}
	if _, err := s.write(name, content, WriteOptions{Attributes: attributes, original: s.RealPath(path)}); err != nil {
		return "", fmt.Errorf("could not make a backup of %s: %w", path, err)
	}
	if !s.Simulated() {
		err = os.Chtimes(name, state.Accessed, state.Modified)
	}
	return name, err
}
