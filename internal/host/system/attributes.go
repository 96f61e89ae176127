package system

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
)

// Attributes are the options that every module that makes a file shares. What is not given is
// left alone.
type Attributes struct {
	Mode         value.Value `arg:"mode" doc:"Permissions, as quoted octal or in chmod's symbols."`
	Owner        string      `arg:"owner" doc:"The owning user, by name or number."`
	Group        string      `arg:"group" doc:"The owning group, by name or number."`
	SEUser       string      `arg:"seuser" doc:"The user in the SELinux context; _default takes it from the policy."`
	SERole       string      `arg:"serole" doc:"The role in the SELinux context."`
	SEType       string      `arg:"setype" doc:"The type in the SELinux context."`
	SELevel      string      `arg:"selevel" doc:"The level in the SELinux context."`
	Flags        *string     `arg:"attributes" alias:"attr" doc:"Letters for chattr, after an optional +, - or =."`
	UnsafeWrites bool        `arg:"unsafe_writes" default:"false" doc:"Write in place where a file cannot be replaced, as on a bind mount."`
}

// A FileStep is a file before and after a call, whether or not the call changed it.
type FileStep = change.Step[change.FileState]

// SetAttributes gives a file its owner, mode, label and flags. A link is not followed.
func (s *System) SetAttributes(path string, attributes Attributes) (FileStep, error) {
	before, err := s.Lstat(path)
	if err != nil {
		return FileStep{}, err
	}
	onDisk := before.Exists() && !before.IsPending()
	if s.CheckMode() && !onDisk {
		return FileStep{}, nil
	}
	if !before.Exists() {
		return FileStep{}, pathError("stat", path, unix.ENOENT)
	}
	if attributes.Flags != nil {
		before.Flags = s.Flags(path)
	}
	if attributes.concernLabel() {
		before.Label = s.Label(path)
	}
	after, err := s.withAttributes(path, before, attributes)
	step := FileStep{Before: before, After: after}
	if err != nil || sameAttributes(before, after) {
		return step, err
	}
	if err := s.admitFile(path, before, after, contents{}); err != nil {
		return step, err
	}
	if s.Simulated() {
		err = s.mayAlter(path, before, after)
	} else {
		err = s.alter(path, before, after)
	}
	if err != nil {
		return step, &AttributeError{path, err}
	}
	s.recordFile(path, before, after)
	return step, nil
}

// An AttributeError names the file whose attributes could not be set.
type AttributeError struct {
	Path  string
	Cause error
}

func (e *AttributeError) Error() string { return e.Cause.Error() }

func (e *AttributeError) Unwrap() error { return e.Cause }

func (s *System) alter(path string, before, after change.FileState) error {
	if err := applyAttributes(path, before, after); err != nil {
		return err
	}
	return s.applyFlags(path, before.Flags, after.Flags)
}

func sameAttributes(a, b change.FileState) bool {
	return a.UID == b.UID && a.GID == b.GID && a.Mode == b.Mode && a.Label == b.Label && a.Flags == b.Flags
}

// withAttributes returns state as attributes would leave it.
func (s *System) withAttributes(path string, state change.FileState, attributes Attributes) (change.FileState, error) {
	uid, err := s.ownerID("user", attributes.Owner, state.UID)
	if err != nil {
		return state, err
	}
	gid, err := s.ownerID("group", attributes.Group, state.GID)
	if err != nil {
		return state, err
	}
	reowned := uid != state.UID || gid != state.GID
	if reowned && !state.IsDir() {
		// The kernel takes these away with a change of owner.
		state.Mode &^= setUID
		if state.Mode&0o010 != 0 {
			state.Mode &^= setGID
		}
	}
	state.UID = uid
	state.GID = gid
	if attributes.Mode != nil && !state.IsLink() {
		state.Mode, err = ParseMode(attributes.Mode, state.Mode, state.IsDir())
		if err != nil {
			return state, err
		}
	}
	if attributes.Flags != nil && !state.IsLink() {
		state.Flags = combineFlags(state.Flags, *attributes.Flags)
	}
	if attributes.concernLabel() {
		state.Label = s.combineLabel(path, state.Label, attributes)
	}
	return state, nil
}

// ownerID returns the id of a user or group, or current if name is empty.
func (s *System) ownerID(kind, name string, current int) (int, error) {
	if name == "" {
		return current, nil
	}
	if id, err := strconv.Atoi(name); err == nil {
		return id, nil
	}
	verb := "chown"
	if kind == "user" {
		if user, err := s.User(name); user.Exists() || err != nil {
			return user.UID, err
		}
	} else {
		if group, err := s.Group(name); group.Exists() || err != nil {
			return group.GID, err
		}
		verb = "chgrp"
	}
	return 0, Missing("%s failed: failed to look up %s %s", verb, kind, name)
}

func applyAttributes(path string, before, after change.FileState) error {
	if after.Label != before.Label && after.Label != "" {
		if err := unix.Lsetxattr(path, labelAttribute, append([]byte(after.Label), 0), 0); err != nil {
			return fmt.Errorf("set selinux context failed: %w", pathError("label", path, err))
		}
	}
	reowned := after.UID != before.UID || after.GID != before.GID
	if reowned {
		if err := os.Lchown(path, after.UID, after.GID); err != nil {
			return fmt.Errorf("chown failed: %w", err)
		}
	}
	lostBits := reowned && after.Mode&(setUID|setGID) != 0 // chown clears them
	right := after.Mode == before.Mode && !lostBits
	if after.IsLink() || right {
		return nil
	}
	return pathError("chmod", path, unix.Chmod(path, after.Mode))
}

// mayAlter predicts whether the kernel would allow a change of attributes.
func (s *System) mayAlter(path string, before, after change.FileState) error {
	me := os.Geteuid()
	if s.CheckMode() || me == 0 {
		return nil
	}
	reowned := after.UID != before.UID || after.GID != before.GID
	staysOurs := before.UID == me && after.UID == me && inGroup(after.GID)
	if reowned && !staysOurs {
		return fmt.Errorf("chown failed: %w", pathError("lchown", path, unix.EPERM))
	}
	if before.UID != me {
		return pathError("chmod", path, unix.EPERM)
	}
	return nil
}

// SetTimes sets when a file was last read and written, following links. A zero time is left alone.
func (s *System) SetTimes(path string, accessed, modified time.Time) (FileStep, error) {
	if accessed.IsZero() && modified.IsZero() {
		return FileStep{}, nil
	}
	before, err := s.Stat(path)
	if err != nil {
		return FileStep{}, err
	}
	if !before.Exists() && s.CheckMode() {
		return FileStep{}, nil
	}
	if !before.Exists() {
		return FileStep{}, pathError("stat", path, unix.ENOENT)
	}
	after := before
	after.Accessed = cmp.Or(accessed, before.Accessed)
	after.Modified = cmp.Or(modified, before.Modified)
	step := FileStep{Before: before, After: after}
	if after.Accessed.Equal(before.Accessed) && after.Modified.Equal(before.Modified) {
		return step, nil
	}
	if err := s.admitFile(s.RealPath(path), before, after, contents{}); err != nil {
		return step, err
	}
	if !s.Simulated() {
		err = os.Chtimes(path, accessed, modified)
		if os.IsPermission(err) && accessed.Equal(modified) && time.Since(modified).Abs() < time.Second {
			// Anyone who may write a file may set both its times to now, but only in this way.
			err = pathError("touch", path, unix.Utimes(path, nil))
		}
	}
	if err == nil {
		s.recordFile(s.RealPath(path), before, after)
	}
	return step, err
}
