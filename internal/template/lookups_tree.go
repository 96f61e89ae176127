package template

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pypath"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/template/jinja"
)

// A tree gathers the entries of several folders. The first to have a relative path wins.
type tree struct {
	entries *jinja.List
	seen    map[string]bool
	exclude *pyre.Regexp
}

func fileTree(c *jinja.Call) value.Value {
	r, t := world(c), tree{entries: jinja.NewList(), seen: map[string]bool{}}
	if c.Is("exclude") {
		t.exclude = compile(c, "exclude")
	}
	for _, term := range c.Args {
		name := jinja.AsText(term)
		if parent, err := r.findFile("files", cmp.Or(pypath.Dir(name), ".")); err == nil {
			t.walk(pypath.Join(parent, pypath.Base(name)), "")
		}
	}
	return t.entries
}

// walk lists a folder's folders, then its files, and then descends, as Python's os.walk does.
func (t tree) walk(root, folder string) {
	var folders, files []string
	for _, name := range folderNames(pypath.Join(root, folder)) {
		if t.exclude != nil && jinja.Must(t.exclude.Match(name)) != nil {
			continue
		}
		if info, err := os.Stat(filepath.Join(root, folder, name)); err == nil && info.IsDir() {
			folders = append(folders, pypath.Join(folder, name))
		} else {
			files = append(files, pypath.Join(folder, name))
		}
	}
	for _, path := range append(folders, files...) {
		if entry := describe(root, path); entry != nil && !t.seen[path] {
			t.seen[path] = true
			t.entries.Append(entry)
		}
	}
	for _, path := range folders {
		if info, err := os.Lstat(pypath.Join(root, path)); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			t.walk(root, path)
		}
	}
}

// describe returns nil for what is no file, folder or link.
func describe(root, path string) *jinja.Dict {
	full, entry := pypath.Join(root, path), jinja.NewDict("root", root, "path", path)
	var stat unix.Stat_t
	jinja.Throw(unix.Lstat(full, &stat))
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		entry.Set("state", "link")
		entry.Set("src", jinja.Must(os.Readlink(full)))
	case unix.S_IFDIR:
		entry.Set("state", "directory")
	case unix.S_IFREG:
		entry.Set("state", "file")
		entry.Set("src", full)
	default:
		return nil
	}
	var owner, group value.Value = int(stat.Uid), int(stat.Gid)
	entry.Set("uid", owner)
	entry.Set("gid", group)
	if account, err := user.LookupId(strconv.Itoa(int(stat.Uid))); err == nil {
		owner = account.Username
	}
	if account, err := user.LookupGroupId(strconv.Itoa(int(stat.Gid))); err == nil {
		group = account.Name
	}
	entry.Set("owner", owner)
	entry.Set("group", group)
	entry.Set("mode", fmt.Sprintf("0%03o", stat.Mode&0o7777))
	entry.Set("size", int(stat.Size))
	entry.Set("mtime", float64(stat.Mtim.Nano())/1e9)
	entry.Set("ctime", float64(stat.Ctim.Nano())/1e9)
	for i, part := range securityContext(full) {
		entry.Set([]string{"seuser", "serole", "setype", "selevel"}[i], part)
	}
	return entry
}

// securityContext returns the parts of a file's SELinux label, where the controller has SELinux.
func securityContext(path string) []string {
	if unix.Access("/sys/fs/selinux/enforce", unix.F_OK) != nil {
		return nil
	}
	label := make([]byte, 4096)
	size, err := unix.Lgetxattr(path, "security.selinux", label)
	if err != nil {
		return nil
	}
	return strings.SplitN(strings.TrimRight(string(label[:size]), "\x00"), ":", 4)
}
