package agent

import (
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"fixpoint/internal/host/agent/accountfile"
)

// orphans removes what the agents of accounts have kept outside their homes, once those accounts are
// removed or renumbered. An audit would find files without an owner there.
type orphans struct {
	disabled bool

	mu     sync.Mutex
	passwd version
	uids   map[string]bool
}

func (o *orphans) sweep() {
	if o.disabled {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	found := versionOf("/etc/passwd", false)
	if found == o.passwd {
		return
	}
	uids := map[string]bool{}
	for fields := range accountfile.Records("/etc/passwd") {
		if len(fields) > 2 {
			uids[fields[2]] = true
		}
	}
	for uid := range o.uids {
		if !uids[uid] && uid != "0" {
			removeCache(uid)
		}
	}
	o.passwd = found
	o.uids = uids
}

func removeCache(uid string) {
	for _, parent := range []string{"/var/tmp", "/tmp", "/dev/shm"} {
		folder := parent + "/.fixpoint-" + uid
		var state unix.Stat_t
		if unix.Lstat(folder, &state) == nil && strconv.Itoa(int(state.Uid)) == uid {
			_ = os.RemoveAll(folder) // it is only a cache
		}
	}
}
