package system

import (
	"time"

	"golang.org/x/sys/unix"
)

// DateLink sets the times of a link itself. That is no change to record, since nothing reads them but people.
func (s *System) DateLink(path string, modified time.Time) {
	if s.Simulated() {
		return
	}
	stamp := unix.NsecToTimeval(modified.UnixNano())
	_ = unix.Lutimes(path, []unix.Timeval{stamp, stamp}) // not every file system keeps them
}
