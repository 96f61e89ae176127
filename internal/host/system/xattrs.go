package system

import (
	"strings"

	"golang.org/x/sys/unix"
)

func readXattr(path, name string) ([]byte, error) {
	size, err := unix.Lgetxattr(path, name, nil)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	size, err = unix.Lgetxattr(path, name, data)
	return data[:max(size, 0)], err
}

// copyXattrs carries over extended attributes, and with them access lists and the SELinux label.
// As with cp -a, one that we may not read or set is passed over. Capabilities and signatures
// belong to the old content, and the kernel would drop them on a write too.
func copyXattrs(from, to string) {
	size, _ := unix.Llistxattr(from, nil)
	if size <= 0 {
		return
	}
	names := make([]byte, size)
	size, _ = unix.Llistxattr(from, names)
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if name == "security.capability" || name == "security.ima" || name == "security.evm" {
			continue
		}
		if data, err := readXattr(from, name); err == nil {
			_ = unix.Lsetxattr(to, name, data, 0)
		}
	}
}
