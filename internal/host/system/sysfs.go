package system

import (
	"strings"

	"golang.org/x/sys/unix"
)

// ReadSysfs is ReadText for a device's attribute, which one read returns whole. Facts read a dozen for each
// disk and interface, and os.ReadFile would spend most of its time adding each to the poller.
func (s *System) ReadSysfs(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var page [4096]byte
	n, _ := unix.Read(fd, page[:])
	return strings.TrimSpace(string(page[:max(n, 0)]))
}
