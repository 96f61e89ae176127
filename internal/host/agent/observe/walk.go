package observe

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
)

const folderMode = unix.S_IFDIR | 0o755

// An entry is a file as it was last seen. It is small, since there is one for each file of the host.
type entry struct {
	name              string
	size              int64
	changed, modified int64
	mode, uid, gid    uint32
	xattrs            uint32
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
	ctx      context.Context
	options  wire.Observe
	unwalked []string
	skipped  map[string]bool
	silent   bool // it only takes stock
	names    names
	private  bool // not every user may enter the folder in hand

	changes []change.Change
	asides  int
	more    int
	sent    int
}

func newWalk(ctx context.Context, o *Observer, options wire.Observe) *walk {
	w := &walk{Observer: o, ctx: ctx, options: options, skipped: map[string]bool{}, names: names{root: o.tree.Root}}
	if o.tree.Origin == "" { // in a view, only what has been written is walked
		w.unwalked = unwalked()
	}
	for _, name := range append(leftOut(), w.unwalked...) {
		w.skipped[name] = true
	}
	return w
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
	w.readXattrs(name, before, after)
	switch {
	case after.kind() == unix.S_IFDIR:
		if before.kind() == unix.S_IFDIR {
			after.detail, after.pristine = before.detail, before.pristine
		}
		if !before.sameAttributes(after) || before.xattrs != after.xattrs {
			w.note(name, before, after)
		}
		outside := w.private
		w.private = outside || before.isPrivate() || after.isPrivate()
		w.folder(name, after)
		w.private = outside
	case before.same(after):
		after.detail, after.pristine = before.detail, before.pristine
	case w.silent:
		if after.kind() == unix.S_IFLNK || strings.HasPrefix(name, "/etc/") || strings.HasPrefix(name, "/var/spool/cron/") {
			w.read(w.tree.Root+name, after)
		}
	default:
		worthReading := asideOf(name) == "" && len(w.changes) < maxChanges || after.kind() == unix.S_IFLNK
		if before.pristine && worthReading {
			w.read(w.tree.Origin+name, before)
		}
		if !w.noise[name] && worthReading {
			w.read(w.tree.Root+name, after)
		}
		if !before.sameAttributes(after) || !sameContent(before, after) || before.xattrs != after.xattrs {
			w.note(name, before, after)
		}
		w.forget(before)
	}
}

// readXattrs asks only about a file whose inode has changed, which setting one of them makes it.
func (w *walk) readXattrs(name string, before, after *entry) {
	if before.changed == after.changed || after.mode == 0 {
		after.xattrs = before.xattrs
		return
	}
	if before.pristine {
		before.xattrs = xattrsOf(w.tree.Origin + name)
	}
	after.xattrs = xattrsOf(w.tree.Root + name)
}

func (w *walk) note(name string, before, after *entry) {
	if w.silent || w.noise[name] {
		return
	}
	aside := asideOf(name)
	losesData := before.mode != 0 && (after.mode == 0 || aside == change.Log && after.size < before.size && after.kind() == unix.S_IFREG)
	if w.options.Whole && losesData && !change.Within(name, "/run") {
		aside = ""
	} else if aside == "" && after.mode != 0 && w.isBookkeeping(name, before, after) {
		aside = change.Bookkeeping
	}
	limit := maxChanges
	if w.options.Whole {
		limit = maxWhole
	}
	switch {
	case aside != "" && w.asides >= maxAsides:
		return
	case aside != "":
		w.asides++
	case len(w.changes)-w.asides >= limit:
		w.more++
		return
	}
	// What not everyone on the host may read is taken for a secret.
	public := !w.private && !before.isPrivate() && !after.isPrivate()
	step := &change.Step[change.FileState]{Before: w.state(before, public), After: w.state(after, public)}
	c := change.Change{Kind: change.File, Name: name, Observed: true, Public: public, File: step, Incidental: aside != "", Aside: aside}
	if after.mode == 0 {
		w.noteContents(&c, name, before)
	}
	w.changes = append(w.changes, c)
}

// noteContents adds to a removal all that lay in a folder.
func (w *walk) noteContents(removal *change.Change, name string, folder *entry) {
	var entries []entry
	switch {
	case folder.kind() != unix.S_IFDIR:
	case folder.pristine:
		entries = list(w.tree.Origin + name)
	case folder.detail != nil:
		entries = folder.detail.entries
	}
	for _, e := range entries {
		e.pristine = e.pristine || folder.pristine
		child := path.Join(name, e.name)
		removal.Holds++
		version := ""
		if e.pristine && e.kind() != unix.S_IFDIR { // what the run has written itself has a new time in each
			version = fmt.Sprint(e.size, e.modified)
		}
		removal.Listing.Add(strings.TrimPrefix(child, removal.Name), e.fileType(), version)
		w.noteContents(removal, child, &e)
	}
}
