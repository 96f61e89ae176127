package observe

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/agent/accountfile"
)

const (
	maxKeptFile = 256 << 10
	maxKept     = 48 << 20
	maxHashed   = 256 << 20
)

// content is what is known of a file in /etc, or of one that has been seen to change.
type content struct {
	digest string // for a link, its target
	text   []byte
	kept   bool
}

func (w *walk) read(path string, e *entry) {
	if e.kind() == unix.S_IFLNK {
		target, _ := os.Readlink(path)
		e.detail = &detail{content: content{digest: target}}
	}
	if e.kind() != unix.S_IFREG || e.size > maxHashed {
		return
	}
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return
	}
	defer file.Close()
	sum := sha1.New()
	start, err := io.ReadAll(io.TeeReader(io.LimitReader(file, maxKeptFile+1), sum))
	if _, restErr := io.Copy(sum, io.LimitReader(file, maxHashed)); err != nil || restErr != nil {
		return
	}
	e.detail = &detail{content: content{digest: hex.EncodeToString(sum.Sum(nil))}}
	if len(start) <= maxKeptFile && w.kept < maxKept && bytes.IndexByte(start, 0) < 0 {
		e.detail.text, e.detail.kept = bytes.Clone(start), true
		w.kept += int64(len(start))
	}
}

func (w *walk) forget(e *entry) {
	if e.detail != nil {
		w.kept -= int64(len(e.detail.text))
	}
}

// sameContent takes a file that was never read to have changed if it was written to.
func sameContent(a, b *entry) bool {
	if a.kind() != unix.S_IFREG && a.kind() != unix.S_IFLNK {
		return true
	}
	if a.detail != nil && b.detail != nil {
		return a.detail.digest == b.detail.digest
	}
	return a.size == b.size && a.modified == b.modified
}

func (w *walk) state(e *entry, withText bool) change.FileState {
	if e.mode == 0 {
		return change.FileState{}
	}
	state := change.FileState{
		Type: e.fileType(), Mode: e.mode & 0o7777, UID: int(e.uid), GID: int(e.gid), Size: e.size, Xattrs: e.xattrs,
		Owner: w.names.of("/etc/passwd", e.uid), Group: w.names.of("/etc/group", e.gid),
	}
	switch {
	case e.detail == nil:
	case state.IsLink():
		state.Target = e.detail.digest
	case state.IsRegular():
		state.SHA1 = e.detail.digest
		if withText && e.detail.kept && w.sent < maxSent {
			state.Content, state.HasContent = e.detail.text, true
			w.sent += len(state.Content)
		}
	}
	return state
}

// names are those of a tree's users and groups.
type names struct {
	root   string
	tables map[string]map[string]string
}

func (n *names) of(file string, id uint32) string {
	if n.tables == nil {
		n.tables = map[string]map[string]string{}
	}
	if n.tables[file] == nil {
		n.tables[file] = map[string]string{}
		for fields := range accountfile.Records(n.root + file) {
			if len(fields) > 2 && n.tables[file][fields[2]] == "" {
				n.tables[file][fields[2]] = fields[0]
			}
		}
	}
	return n.tables[file][strconv.Itoa(int(id))]
}
