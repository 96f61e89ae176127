package system

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// removeAgentCache removes what an account's agent has kept outside its home, where an audit would find files without an owner.
func (s *System) removeAgentCache(uid int) {
	if s.Simulated() || uid == os.Getuid() {
		return
	}
	for _, parent := range []string{"/var/tmp", "/tmp", "/dev/shm"} {
		folder := fmt.Sprintf("%s/.fixpoint-%d", parent, uid)
		var state unix.Stat_t
		if unix.Lstat(folder, &state) == nil && int(state.Uid) == uid {
			_ = os.RemoveAll(folder) // it is only a cache
		}
	}
}
