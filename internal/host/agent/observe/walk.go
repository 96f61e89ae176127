package observe

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
)

const folderMode = unix.S_IFDIR | 0o755

// An entry is a file as it was last seen. It is small, since there is one for each file of the host.
type entry struct {
	name              string
	size              int64
	changed, modified int64
	mode, uid, gid    uint32
	pristine          bool // it is as in the tree's origin, where its content or entries can still be read
	detail            *detail
}

// A detail is what only some entries have.
type detail struct {
	entries []entry // of a folder, by name
	content
}

func (e *entry) kind() uint32 { return e.mode & unix.S_IFMT }

func (e *entry) fileType() change.FileType {
	switch e.kind() {
	case unix.S_IFREG:
		return change.Regular
	case unix.S_IFDIR:
		return change.Directory
	case unix.S_IFLNK:
		return change.Symlink
	case unix.S_IFSOCK:
		return change.Socket
	case unix.S_IFIFO:
		return change.Pipe
	case unix.S_IFBLK:
		return change.BlockDevice
	case unix.S_IFCHR:
		return change.CharDevice
	}
	return change.Absent
}

func (e *entry) isPrivate() bool {
	return change.FileState{Type: e.fileType(), Mode: e.mode}.IsPrivate()
}

func (e *entry) same(other *entry) bool {
	return e.changed == other.changed && e.modified == other.modified && e.size == other.size && e.sameAttributes(other)
}

func (e *entry) sameAttributes(other *entry) bool {
	return e.mode == other.mode && e.uid == other.uid && e.gid == other.gid
}

func statAt(folder int, name string) (entry, bool) {
	var s unix.Stat_t
	if unix.Fstatat(folder, name, &s, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return entry{}, false
	}
	return entry{name: name, size: s.Size, changed: s.Ctim.Nano(), modified: s.Mtim.Nano(), mode: uint32(s.Mode), uid: s.Uid, gid: s.Gid}, true //nolint:unconvert // narrower on macOS
}

func stat(path string) (entry, bool) { return statAt(unix.AT_FDCWD, path) }

// list returns a folder's entries by name: none if it cannot be read.
func list(folder string) []entry {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), folder)
	defer file.Close()
	names, _ := file.Readdirnames(-1)
	slices.Sort(names)
	entries := make([]entry, 0, len(names))
	for _, name := range names {
		if e, ok := statAt(fd, name); ok {
			entries = append(entries, e)
		}
	}
	return entries
}

// A walk compares the tree with what the observer remembers, and brings that up to date.
type walk struct {
	*Observer
	ctx     context.Context
	ignore  []string
	skipped map[string]bool
	silent  bool // it only takes stock
	names   names
	private bool // not every user may enter the folder in hand

	changes []change.Change
	more    int
	sent    int
}

func newWalk(ctx context.Context, o *Observer, ignore []string) *walk {
	w := &walk{Observer: o, ctx: ctx, ignore: ignore, skipped: map[string]bool{}, names: names{root: o.tree.Root}}
	for name := range strings.FieldsSeq(`/proc /sys /dev /run /var/log /var/cache /var/lib/apt/lists /var/lib/dpkg/lock /var/lib/dpkg/lock-frontend
		/var/lib/dpkg/triggers/Lock /var/lib/systemd/timers /var/lib/sudo /var/db/sudo /var/lib/lastlog /var/lib/wtmpdb /etc/.pwd.lock
		/var/lib/docker /var/lib/containerd /var/lib/containers /var/lib/kubelet /var/lib/lxcfs /snap`) {
		w.skipped[name] = true
	}
	mounts, _ := os.ReadFile("/proc/self/mounts")
	for _, point := range idleMounts(string(mounts)) {
		w.skipped[point] = true
	}
	return w
}

// idleMounts returns the mounts on which a change is likely another machine's: those of the network,
// where a dead one would also hang the walk, and read-only ones with nothing writable below.
func idleMounts(table string) (points []string) {
	writable := map[string]bool{}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[1] == "/" {
			continue
		}
		writable[fields[1]] = strings.HasPrefix(fields[3], "rw")
		if slices.ContainsFunc([]string{"nfs", "cifs", "smb", "ceph", "fuse.", "proc", "sysfs", "devtmpfs"}, func(kind string) bool { return strings.HasPrefix(fields[2], kind) }) ||
			fields[2] == "autofs" && !strings.Contains(fields[3], ",direct") {
			points = append(points, fields[1])
		}
	}
	holdsWritable := map[string]bool{}
	for point, rw := range writable {
		for ; rw && len(point) > 1; point = path.Dir(point) {
			holdsWritable[point] = true
		}
	}
	for point := range writable {
		if !holdsWritable[point] {
			points = append(points, point)
		}
	}
	return points
}

func (w *walk) skips(name, base string) bool {
	return w.skipped[name] || base == ".cache" || base == ".ansible" || base == ".ansible_async" || base == "__pycache__" ||
		strings.HasPrefix(base, ".fixpoint-") || strings.HasPrefix(base, "systemd-private-") ||
		strings.HasSuffix(base, ".log") || change.Covered(name, w.ignore)
}

func (w *walk) folder(name string, e *entry) {
	if w.ctx.Err() != nil || e.pristine && !w.tree.Written(name) {
		return
	}
	if e.detail == nil {
		e.detail = &detail{}
	}
	if e.pristine {
		e.pristine, e.detail.entries = false, list(w.tree.Origin+name)
		for i := range e.detail.entries {
			e.detail.entries[i].pristine = true
		}
	}
	was, now := e.detail.entries, list(w.tree.Root+name+"/.")
	visit := func(base string, before, after *entry) {
		if child := path.Join(name, base); !w.skips(child, base) {
			w.compare(child, before, after)
		}
	}
	old := 0
	for i := range now {
		for ; old < len(was) && was[old].name < now[i].name; old++ {
			visit(was[old].name, &was[old], &entry{})
		}
		before := &entry{}
		if old < len(was) && was[old].name == now[i].name {
			before, old = &was[old], old+1
		}
		visit(now[i].name, before, &now[i])
	}
	for ; old < len(was); old++ {
		visit(was[old].name, &was[old], &entry{})
	}
	e.detail.entries = now
}

// compare notes how one path has changed. An entry with no mode stands for nothing there.
func (w *walk) compare(name string, before, after *entry) {
	switch {
	case after.kind() == unix.S_IFDIR:
		if before.kind() == unix.S_IFDIR {
			after.detail, after.pristine = before.detail, before.pristine
		}
		if !before.sameAttributes(after) {
			w.note(name, before, after)
		}
		outside := w.private
		w.private = outside || before.isPrivate() || after.isPrivate()
		w.folder(name, after)
		w.private = outside
	case before.same(after):
		after.detail, after.pristine = before.detail, before.pristine
	case w.silent:
		if after.kind() == unix.S_IFLNK || strings.HasPrefix(name, "/etc/") {
			w.read(w.tree.Root+name, after)
		}
	default:
		if before.pristine {
			w.read(w.tree.Origin+name, before)
		}
		if !w.isNoise(name) {
			w.read(w.tree.Root+name, after)
		}
		if !before.sameAttributes(after) || !sameContent(before, after) {
			w.note(name, before, after)
		}
		w.forget(before)
	}
}

func (w *walk) note(name string, before, after *entry) {
	switch {
	case w.silent || w.isNoise(name):
	case len(w.changes) >= maxChanges:
		w.more++
	default:
		// What not everyone on the host may read is taken for a secret.
		public := !w.private && !before.isPrivate() && !after.isPrivate()
		step := &change.Step[change.FileState]{Before: w.state(before, public), After: w.state(after, public)}
		w.changes = append(w.changes, change.Change{Kind: change.File, Name: name, Observed: true, Public: public, File: step})
	}
}
