package archive

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/change"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// The record keeps the content of an archive's files only up to this sum.
const maxRemembered = 8 << 20

// A merge brings an unpacked tree into dest. It walks the tree, parents first, and writes each file
// or link that differs. Then it sets the attributes of the folders, children first.
type merge struct {
	Unarchive
	call        *module.Call
	stage, root string
	listed      map[string]bool // false for a folder that only gets the task's attributes

	wanted map[string]bool // if not nil, the members and their folders; the stage holds more

	keepOld, onlyOld, keepLinks, keepFolders, keepTimes bool
	// Without these, the owner is we, and group and setgid bit come from the folders in dest.
	restoresOwners, restoresModes bool

	trustsLinks bool // those that were in dest before; one that the archive brings has nothing behind it in the stage

	folders    []folder
	linked     map[change.FileID]string
	remembered int64
	passedOver bool // a file that differs was kept
}

type folder struct {
	name   string
	staged change.FileState
}

func newMerge(m Unarchive, c *module.Call, stage string, members []string, zip bool) *merge {
	g := &merge{Unarchive: m, call: c, stage: stage, root: c.RealPath(m.Dest), listed: map[string]bool{}, linked: map[change.FileID]string{}}
	for _, member := range members {
		top, _, _ := strings.Cut(member, "/")
		top = filepath.Clean(top)
		if !g.listed[top] {
			g.listed[top] = false
		}
		if member != "" {
			g.listed[filepath.Clean(member)] = true
		}
	}
	isRoot := c.Identity().EffectiveUID == 0
	if zip {
		g.restoresOwners = isRoot && m.has("X")
		g.keepOld = m.has("n")
		g.onlyOld = m.has("f")
		g.keepLinks = true
		g.keepTimes = slices.Contains(m.ExtraOpts, "-DD") || isBusyBox(c, "unzip") // which sets no times
		g.KeepNewer = m.KeepNewer || m.has("uf")
	} else {
		g.restoresOwners = isRoot && !m.has("o", "no-same-owner")
		g.restoresModes = isRoot && !m.has("", "no-same-permissions") || m.has("p", "same-permissions", "preserve-permissions")
		g.keepOld = m.has("k", "keep-old-files", "skip-old-files")
		g.keepLinks = m.has("h", "keep-directory-symlink", "dereference")
		g.trustsLinks = g.keepLinks
		g.keepTimes = m.has("m", "touch")
		g.KeepNewer = m.KeepNewer || m.has("", "keep-newer-files")
		g.keepFolders = g.keepOld || g.KeepNewer || m.has("", "no-overwrite-dir")
		if len(m.Exclude) > 0 && isBusyBox(c, tarProgram(c)) {
			g.wanted = withFolders(members)
		}
	}
	return g
}

func withFolders(members []string) map[string]bool {
	all := map[string]bool{}
	for _, member := range members {
		for name := filepath.Clean(member); !all[name]; name = filepath.Dir(name) {
			all[name] = true
		}
	}
	return all
}

func (g *merge) run() error {
	top, err := g.call.Lstat(g.stage)
	if err != nil {
		return err
	}
	if g.keepFolders && g.listed["."] {
		g.listed["."] = false
	}
	g.folders = []folder{{".", top}}
	var paths []string
	for name := range g.listed {
		paths = append(paths, filepath.Join(g.root, name))
	}
	g.call.PreloadLabels(paths)
	if err := g.call.Walk(g.stage, g.bring); err != nil {
		return err
	}
	// Folders come last, as they may be read-only, and writing in them moves their times.
	unpacked := g.call.Changed()
	for _, f := range slices.Backward(g.folders) {
		if err := g.finish(f, unpacked); err != nil {
			return err
		}
	}
	if g.call.WantsDiff && g.call.Changed() {
		var names []string
		for _, c := range g.call.Changes() {
			names = append(names, strings.TrimPrefix(c.Name, g.root+"/"))
		}
		slices.Sort(names)
		g.call.AddDiff("prepared", strings.Join(slices.Compact(names), "\n"))
	}
	return nil
}

// confine refuses a folder that links have led out of dest.
func (g *merge) confine(path string) error {
	if g.trustsLinks {
		return nil
	}
	if relative, err := filepath.Rel(g.root, g.call.RealPath(path)); err != nil || !filepath.IsLocal(relative) {
		return fmt.Errorf("refusing to unpack through %s, which is a link that leads out of %s; for tar, --keep-directory-symlink in extra_opts allows it", path, g.Dest)
	}
	return nil
}

// ownAttributes returns those of the task alone.
func (g *merge) ownAttributes() system.Attributes {
	attributes := g.Attributes
	if attributes.Mode == "preserve" {
		attributes.Mode = nil
	}
	return attributes
}

// attributes returns the archive's, under those of the task.
func (g *merge) attributes(path string, staged change.FileState) (_ system.Attributes, err error) {
	const setGID = 0o2000
	attributes, mode := g.Attributes, staged.Mode
	if staged.IsDir() && !g.restoresModes {
		found, _ := g.call.Stat(path)
		mode |= found.Mode & setGID
	}
	if g.Mode != nil && g.Mode != "preserve" {
		mode, err = system.ParseMode(g.Mode, mode, staged.IsDir())
	}
	attributes.Mode = int(mode)
	if staged.IsLink() {
		attributes.Mode = nil
		attributes.Flags = nil
	}
	if !g.restoresOwners {
		staged.GID = g.call.NewGroup(path)
	}
	if g.restoresOwners || g.call.Identity().EffectiveUID == 0 && !staged.IsDir() {
		attributes.Owner = cmp.Or(attributes.Owner, strconv.Itoa(staged.UID))
		attributes.Group = cmp.Or(attributes.Group, strconv.Itoa(staged.GID))
	}
	return attributes, err
}

func (g *merge) bring(source string, staged change.FileState) error {
	c := g.call
	name := strings.TrimPrefix(source, g.stage+"/")
	path := filepath.Join(g.root, name)
	if err := g.confine(filepath.Dir(path)); err != nil {
		return err
	}
	old, err := c.Lstat(path)
	switch {
	case err != nil:
		return err
	case g.onlyOld && !old.Exists(), g.wanted != nil && !g.wanted[name]:
		return fs.SkipDir
	case staged.IsDir():
		return g.bringFolder(name, staged, old)
	case old.Exists() && g.keeps(old, staged):
		if staged.IsRegular() && old.Modified.Unix() != staged.Modified.Unix() {
			g.passedOver = true
		}
		_, err := c.SetAttributes(path, g.ownAttributes())
		return err
	}
	attributes, err := g.attributes(path, staged)
	if err != nil {
		return err
	}
	switch first, isLinked := g.linked[staged.ID]; {
	case isLinked:
		return c.HardLink(first, path)
	case staged.IsRegular():
		if staged.Links > 1 {
			g.linked[staged.ID] = path
		}
		return g.bringFile(source, path, staged, attributes)
	case staged.IsLink():
		err = c.Symlink(staged.Target, path)
		if err == nil && old.Modified.Unix() != staged.Modified.Unix() && !g.keepTimes {
			c.DateLink(path, staged.Modified)
		}
	case old.Type != staged.Type: // a device or a pipe
		if output, err := c.MustEffect(c.Tool("cp", "-aT", "--remove-destination", source, path)); err != nil || output.Simulated {
			return err
		}
	}
	if err == nil {
		_, err = c.SetAttributes(path, attributes)
	}
	return err
}

// keeps reports whether the options forbid replacing a file that is there.
func (g *merge) keeps(old, staged change.FileState) bool {
	if g.keepOld {
		return true
	}
	return g.KeepNewer && !old.Modified.Before(staged.Modified)
}

func (g *merge) bringFile(source, path string, staged change.FileState, attributes system.Attributes) error {
	content, err := g.call.ContentOf(source)
	if err != nil {
		return err
	}
	if content.Size <= change.MaxContent {
		g.remembered += content.Size
	}
	content.Unrecorded = g.remembered > maxRemembered
	if _, err := g.call.WriteFile(path, content, system.WriteOptions{Attributes: attributes, Unlinks: true}); err != nil {
		return err
	}
	return g.date(path, staged)
}

func (g *merge) date(path string, staged change.FileState) error {
	now, err := g.call.Stat(path)
	if err == nil && !g.keepTimes && now.Modified.Unix() != staged.Modified.Unix() {
		_, err = g.call.SetTimes(path, time.Time{}, staged.Modified)
	}
	return err
}

func (g *merge) bringFolder(name string, staged, old change.FileState) error {
	c := g.call
	path := filepath.Join(g.root, name)
	followsLink := g.keepLinks || !g.listed[name]
	if old.IsLink() && c.IsDir(path) && followsLink {
		return nil
	}
	g.folders = append(g.folders, folder{name, staged})
	if old.IsDir() {
		if g.keepFolders && g.listed[name] {
			g.listed[name] = false
			g.passedOver = g.passedOver || g.Mode == nil && old.Mode != staged.Mode
		}
		return nil
	}
	if err := c.Remove(path); err != nil {
		return err
	}
	return c.MakeDir(path, staged.Mode&0o777|0o700)
}

// finish sets a folder's attributes. As with tar's own comparison, its owner and time alone are no
// reason to unpack.
func (g *merge) finish(f folder, unpacked bool) (err error) {
	path := filepath.Join(g.root, f.name)
	attributes := g.ownAttributes()
	member, concerned := g.listed[f.name]
	if member {
		attributes, err = g.attributes(path, f.staged)
	}
	if !unpacked {
		attributes.Owner = g.Owner
		attributes.Group = g.Group
	}
	if !concerned || err != nil {
		return err
	}
	if err := g.confine(path); err != nil {
		return err
	}
	if member && unpacked {
		_ = g.date(path, f.staged) // only its owner may
	}
	_, err = g.call.SetAttributes(path, attributes)
	return err
}
