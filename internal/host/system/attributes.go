package system

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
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
	if err != nil || s.CheckMode() && (!before.Exists() || before.ID.Device == pendingDevice) {
		return FileStep{}, err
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
	if s.Simulated() {
		err = s.mayAlter(path, before, after)
	} else if err = applyAttributes(path, before, after); err == nil {
		err = s.applyFlags(path, before.Flags, after.Flags)
	}
	if err == nil {
		s.recordFile(path, before, after)
	}
	return step, err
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
	if (uid != state.UID || gid != state.GID) && !state.IsDir() {
		// The kernel takes these away with a change of owner.
		state.Mode &^= setUID
		if state.Mode&0o010 != 0 {
			state.Mode &^= setGID
		}
	}
	state.UID, state.GID = uid, gid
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
	if after.IsLink() || after.Mode == before.Mode && (!reowned || after.Mode&(setUID|setGID) == 0) {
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
	if reowned := after.UID != before.UID || after.GID != before.GID; reowned && (before.UID != me || after.UID != me || !inGroup(after.GID)) {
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
	if err != nil || !before.Exists() && s.CheckMode() {
		return FileStep{}, err
	}
	if !before.Exists() {
		return FileStep{}, pathError("stat", path, unix.ENOENT)
	}
	after := before
	after.Accessed, after.Modified = cmp.Or(accessed, before.Accessed), cmp.Or(modified, before.Modified)
	step := FileStep{Before: before, After: after}
	if after.Accessed.Equal(before.Accessed) && after.Modified.Equal(before.Modified) {
		return step, nil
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

// The letters of chattr in the order that lsattr prints them, and the bit of each.
const flagLetters = "suSDiadAcEjItTeCxFNPVm"

func flagBits() [len(flagLetters)]int {
	return [...]int{0, 1, 3, 16, 4, 5, 6, 7, 2, 11, 14, 12, 15, 17, 19, 23, 25, 30, 28, 29, 20, 10}
}

// Flags returns the letters that lsattr shows for a file or folder.
func (s *System) Flags(path string) string {
	const getFlags = 0x80086601
	state, _ := s.Lstat(path)
	if s.pending != nil && (state.Flags != "" || state.ID.Device == pendingDevice) {
		return state.Flags
	}
	bits, _ := inodeNumber(path, state, getFlags)
	var letters []byte
	for i, bit := range flagBits() {
		if bits&(1<<bit) != 0 {
			letters = append(letters, flagLetters[i])
		}
	}
	return string(letters)
}

// Generation returns the version that lsattr -v shows, if the file system has one.
func (s *System) Generation(path string) (int, bool) {
	const getVersion = 0x80087601
	state, _ := s.Lstat(path)
	return inodeNumber(path, state, getVersion)
}

func inodeNumber(path string, state change.FileState, request uint) (int, bool) {
	if !state.IsRegular() && !state.IsDir() {
		return 0, false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)
	number, err := unix.IoctlGetInt(fd, request)
	return int(uint32(number)), err == nil
}

func combineFlags(current, wanted string) string {
	return strings.Map(func(c rune) rune {
		has, named := strings.ContainsRune(current, c), strings.ContainsRune(wanted, c)
		switch {
		case strings.HasPrefix(wanted, "-"):
			named = has && !named
		case strings.HasPrefix(wanted, "+") || strings.ContainsRune("eEINV", c): // the file system's own
			named = has || named
		}
		if named {
			return c
		}
		return -1
	}, flagLetters)
}

func (s *System) applyFlags(path, before, after string) error {
	if before == after {
		return nil
	}
	var args []string
	for _, c := range flagLetters {
		if had, has := strings.ContainsRune(before, c), strings.ContainsRune(after, c); has && !had {
			args = append(args, "+"+string(c))
		} else if had && !has {
			args = append(args, "-"+string(c))
		}
	}
	if _, err := s.MustQuery(s.Tool("chattr", append(args, s.RealPath(path))...)); err != nil {
		return fmt.Errorf("chattr failed: %w", err)
	}
	return nil
}
