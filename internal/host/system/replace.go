package system

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/wholefile"
)

// replace writes a draft beside path, gives it its attributes, and renames it. Where that cannot be
// done, unsafe_writes lets it write in place.
func replace(path string, content Content, before, after change.FileState, options WriteOptions) error {
	temporary := wholefile.Beside(path)
	defer os.Remove(temporary)
	err := wholefile.Draft(temporary, 0o600, content.writeTo)
	if err == nil {
		if before.IsRegular() {
			options.original = path
		}
		switch {
		case options.original != "":
			err = copyAccess(options.original, temporary, after)
		case options.Staged && onHomeDevice(temporary):
			err = wholefile.DropACL(temporary)
		case !options.Staged && options.Mode == nil:
			after.Mode = inheritedMode(path, after.Mode)
		}
		if err != nil {
			return renamed(err, path)
		}
		if err := settle(temporary, after); err != nil {
			return &AttributeError{path, renamed(err, path)}
		}
		err = pathError("replace", path, unix.Rename(temporary, path))
		content.Open = func() (io.ReadCloser, error) { return os.Open(temporary) }
	}
	stuck := os.IsPermission(err) || errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EXDEV) ||
		errors.Is(err, unix.EROFS) || errors.Is(err, unix.ETXTBSY) || errors.Is(err, unix.ENOENT)
	if !stuck || !options.UnsafeWrites {
		if errors.Is(err, unix.EBUSY) {
			return fmt.Errorf("%w; if it is a mount point, set unsafe_writes", err)
		}
		return renamed(err, path)
	}
	if err := create(path, content); err != nil {
		return err
	}
	if options.Owner == "" && before.Exists() {
		after.UID = before.UID
	}
	if options.Group == "" && before.Exists() {
		after.GID = before.GID
	}
	return settle(path, after)
}

// copyAccess gives a draft the extended attributes of a file, and no access list but that file's.
func copyAccess(from, draft string, wanted change.FileState) error {
	// The owner comes first, or the list would for a moment let our own group in. settle reports a failure.
	_ = os.Lchown(draft, wanted.UID, wanted.GID)
	copyXattrs(from, draft)
	return wholefile.CopyACL(from, draft)
}

func onHomeDevice(path string) bool {
	home, _ := realStat(os.Getenv("HOME"), true)
	folder, _ := realStat(folderOf(path), true)
	return home.ID.Device == folder.ID.Device
}

// inheritedMode returns the mode of a new file where its folder's default access list, which
// overrules the umask, decides it.
func inheritedMode(path string, mode uint32) uint32 {
	list, _ := readXattr(folderOf(path), "system.posix_acl_default")
	const header, entry, owner, group, mask, other = 4, 8, 0x01, 0x04, 0x10, 0x20
	shifts := map[byte]int{owner: 6, group: 3, mask: 3, other: 0}
	for i := header; i+entry <= len(list); i += entry {
		if shift, ok := shifts[list[i]]; ok {
			mode = mode&^(7<<shift) | uint32(list[i+2]&6)<<shift
		}
	}
	return mode
}

func settle(path string, wanted change.FileState) error {
	found, err := realStat(path, false)
	if err != nil {
		return err
	}
	if wanted.Label != "" {
		label, _ := readXattr(path, labelAttribute)
		found.Label = strings.TrimRight(string(label), "\x00")
	}
	return applyAttributes(path, found, wanted)
}

// renamed makes an error about a temporary file speak of the file that the user named.
func renamed(err error, path string) error {
	failed, ok := errors.AsType[*os.PathError](err)
	if !ok || !strings.HasPrefix(filepath.Base(failed.Path), wholefile.DraftPrefix) {
		return err
	}
	if failed.Op == "lchown" {
		return fmt.Errorf("chown failed: %w", pathError(failed.Op, path, failed.Err))
	}
	return pathError("write", path, failed.Err)
}
