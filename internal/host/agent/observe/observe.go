// Package observe finds what has changed on a host between two looks, by walking its files and
// reading its services, processes and kernel settings. It traces no process, so it cannot disturb one.
package observe

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/wire"
)

const (
	maxChanges = 2000    // in one answer
	maxWhole   = 100_000 // in one that is to be whole
	maxAsides  = 500
	maxSent    = 16 << 20 // of content, in one answer

	// How long suspects must keep still. Services seldom write in /etc on their own.
	stillInEtc = 300 * time.Millisecond
	minStill   = 3 * time.Second
	maxStill   = 15 * time.Second
)

// A Tree is the files to watch.
type Tree struct {
	Root string
	// Origin, for an overlay, is the tree that it began as. Written then reports whether anything
	// in a folder may differ from that, and no other folder is walked.
	Origin  string
	Written func(folder string) bool
	// Init, for a view, is its first process.
	Init int
}

func (t Tree) proc() string {
	if t.Init != 0 {
		return fmt.Sprintf("/proc/%d/root/proc", t.Init)
	}
	return path.Join(t.Root, "proc")
}

func (t Tree) net() string {
	if t.Init != 0 {
		return fmt.Sprintf("/proc/%d/net", t.Init)
	}
	return t.proc() + "/net"
}

// hasKernel reports whether the tree has a kernel to ask. One in a test has none.
func (t Tree) hasKernel() bool { return t.Root == "/" || t.Init != 0 }

// An Observer remembers the last look. It is safe for concurrent use.
type Observer struct {
	tree Tree

	mu        sync.Mutex
	top       *entry
	units     map[string]string // the invocation of each running service
	reloads   map[string]string // when each was last reloaded
	settings  settings
	processes map[string]string
	opened    int // TCP connections, or -1
	sockets   []string
	looked    time.Time
	kept      int64           // bytes of content
	noise     map[string]bool // paths that change by themselves; a trailing slash means all in a folder
	still     map[string]bool // paths that were seen to keep still
}

// Seen is the outcome of a look.
type Seen struct {
	Changes  []change.Change
	More     int // changes beyond those listed
	Contacts []string
	Unwalked []string
	Noise    []string // newly learned; a trailing slash means all in a folder
}

// New returns an observer that has not looked yet.
func New(tree Tree) *Observer {
	return &Observer{tree: tree, opened: -1, noise: map[string]bool{}, still: map[string]bool{}}
}

// Look returns what has changed since the last look. The first only takes stock.
func (o *Observer) Look(ctx context.Context, options wire.Observe) (Seen, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	elapsed := time.Since(o.looked)
	contacts := o.contacts() // before this look makes any of its own
	w := newWalk(ctx, o, options)
	if o.top == nil || options.Stock {
		o.kept = 0
		o.top = &entry{mode: folderMode, pristine: o.tree.Origin != ""}
		w.silent = o.tree.Origin == ""
	}
	w.folder("/", o.top)
	seen := Seen{Changes: append(w.changes, o.restarts(ctx)...), More: w.more, Unwalked: w.unwalked}
	if o.tree.hasKernel() {
		now := o.readSettings(ctx)
		seen.Changes = slices.Concat(seen.Changes, o.settings.changesTo(now), o.survivors())
		o.settings = now
	}
	if options.Contacts && o.tree.Root == "/" && (o.reloads == nil || slices.Contains(contacts, systemdSocket)) {
		seen.Changes = append(seen.Changes, o.reloaded(ctx)...)
	}
	seen.Contacts = slices.DeleteFunc(contacts, func(socket string) bool { return socket == systemdSocket }) // its units are watched
	switch {
	case options.Quiet:
		for _, c := range seen.Changes {
			seen.Noise = append(seen.Noise, c.Name)
		}
	case options.Confirm:
		seen.Noise = o.restless(ctx, seen.Changes, elapsed)
	}
	seen.Noise = slices.DeleteFunc(seen.Noise, func(name string) bool { return o.noise[name] })
	for _, name := range seen.Noise {
		o.noise[name] = true
	}
	seen.Changes = slices.DeleteFunc(seen.Changes, func(c change.Change) bool { return o.noise[c.Name] })
	for i, c := range seen.Changes {
		if o.inBusyFolder(c) && !c.Incidental {
			seen.Changes[i].Incidental, seen.Changes[i].Aside = true, change.Busy
		}
	}
	if options.Contacts {
		o.markSockets()
	}
	o.looked = time.Now()
	return seen, ctx.Err()
}

// inBusyFolder reports whether a file has come or gone where others do so by themselves.
func (o *Observer) inBusyFolder(c change.Change) bool {
	return c.Kind == change.File && c.Alters(change.ExistsFacet) && o.noise[folderOf(c.Name)]
}

func folderOf(name string) string {
	folder, _ := path.Split(name)
	return folder
}

// restless waits for as long as the task took, and returns the suspects that move again meanwhile.
// Where files came or went, it watches their folder.
func (o *Observer) restless(ctx context.Context, changes []change.Change, elapsed time.Duration) (moved []string) {
	suspects, wait := map[string]entry{}, stillInEtc
	for _, c := range changes {
		name := c.Name
		if c.Kind != change.File || c.Incidental || o.noise[name] || o.inBusyFolder(c) {
			continue
		}
		if c.File.Before.Exists() != c.File.After.Exists() {
			name = folderOf(name)
		}
		if !o.still[name] {
			suspects[name], _ = stat(o.tree.Root + name)
			if !strings.HasPrefix(name, "/etc/") {
				wait = min(max(elapsed, minStill), maxStill)
			}
		}
	}
	for end := time.Now().Add(wait); len(suspects) > 0 && time.Now().Before(end) && ctx.Err() == nil; {
		time.Sleep(50 * time.Millisecond)
		for name, before := range suspects {
			if now, _ := stat(o.tree.Root + name); !now.same(&before) {
				moved = append(moved, name)
				delete(suspects, name)
			}
		}
	}
	for name := range suspects {
		o.still[name] = true
	}
	return moved
}
