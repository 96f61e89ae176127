package wholefile

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

const (
	aclAttribute = "system.posix_acl_access"
	maxAttribute = 64 << 10 // Linux's limit
)

// CopyACL gives a draft the access list of the file that it will replace. If that has none, the
// draft loses the one that it inherited from its folder.
func CopyACL(from, draft string) error {
	list := make([]byte, maxAttribute)
	size, err := unix.Getxattr(from, aclAttribute, list)
	if err != nil {
		return DropACL(draft)
	}
	err = unix.Setxattr(draft, aclAttribute, list[:size], 0)
	if err == nil || errors.Is(err, unix.ENOTSUP) { // a file that is mounted in place may lie on another kind of disk
		return nil
	}
	return &fs.PathError{Op: "keep the access list of", Path: from, Err: err}
}

// DropACL removes a draft's access list, if it has one.
func DropACL(draft string) error {
	if _, err := unix.Getxattr(draft, aclAttribute, nil); err != nil {
		return nil //nolint:nilerr // there is none, or the file system has no such thing
	}
	if err := unix.Removexattr(draft, aclAttribute); err != nil {
		return &fs.PathError{Op: "remove the access list of", Path: draft, Err: err}
	}
	return nil
}
