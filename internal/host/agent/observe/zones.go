package observe

import (
	"os"
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// The walk knows three sorts of place. It leaves out those that hold no files or only its own and
// the login's traces. It sets aside those where programs write as they work, such as logs and
// caches: what changes there is told, and is not held against a task. All else counts.

func leftOut() []string {
	return strings.Fields(`/proc /sys /dev /run/systemd /run/log /run/user /run/sudo /run/udev /run/credentials /run/utmp /run/mount
		/run/motd.dynamic /run/faillock /var/log/journal /var/lib/dpkg/lock /var/lib/dpkg/lock-frontend /var/lib/dpkg/triggers/Lock
		/var/lib/systemd/timers /var/lib/sudo /var/db/sudo /var/lib/lastlog /var/lib/wtmpdb /etc/.pwd.lock`)
}

// unwalked returns the places of a real host that are too large or too remote to walk.
func unwalked() []string {
	containers := strings.Fields(`/var/lib/docker /var/lib/containerd /var/lib/containers /var/lib/kubelet /var/lib/lxcfs /snap
		/run/docker /run/containerd`)
	mounts, _ := os.ReadFile("/proc/self/mounts")
	return append(containers, idleMounts(string(mounts))...)
}

func (w *walk) skips(name, base string) bool {
	onTheWay := func(place string) bool { return change.Within(name, place) || change.Within(place, name) }
	if w.options.Only != nil && !slices.ContainsFunc(w.options.Only, onTheWay) {
		return true
	}
	isOurs := base == ".ansible" || base == ".ansible_async" || strings.HasPrefix(base, ".fixpoint-") ||
		strings.HasPrefix(base, "fixpoint-task-") || strings.HasSuffix(name, "/.cache/fixpoint")
	return w.skipped[name] || isOurs || base == "__pycache__" || strings.HasPrefix(base, "systemd-private-") || change.Covered(name, w.options.Ignore)
}

// asideOf says why a path is set aside, or returns "".
func asideOf(name string) change.Aside {
	base := path.Base(name)
	switch {
	case change.Within(name, "/var/log") || strings.HasSuffix(base, ".log"):
		return change.Log
	case change.Within(name, "/run"), change.Within(name, "/var/cache"), change.Within(name, "/var/lib/apt/lists"),
		strings.Contains(name+"/", "/.cache/"):
		return change.Cache
	}
	return ""
}

// isBookkeeping reports whether a rewrite changes only what a tool keeps for itself: the comments
// on top of a file, git's index and its notes of the last fetch, or the copy of a file's last state.
func (w *walk) isBookkeeping(name string, before, after *entry) bool {
	if _, own, inRepository := strings.Cut(name, "/.git/"); inRepository {
		return slices.Contains([]string{"index", "FETCH_HEAD", "ORIG_HEAD"}, own) || strings.HasPrefix(own, "logs/")
	}
	if !before.sameAttributes(after) || before.xattrs != after.xattrs {
		return false
	}
	for _, suffix := range []string{"-", "-old"} {
		if original, isCopy := strings.CutSuffix(name, suffix); isCopy {
			_, exists := stat(w.tree.Root + original)
			return exists
		}
	}
	if before.detail == nil || after.detail == nil || !before.detail.kept || !after.detail.kept {
		return false
	}
	headLines, body := splitHeader(string(before.detail.text))
	headLinesAfter, bodyAfter := splitHeader(string(after.detail.text))
	return headLines == headLinesAfter && body == bodyAfter && body != ""
}

func splitHeader(text string) (lines int, body string) {
	for strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "#!") {
		_, text, _ = strings.Cut(text, "\n")
		lines++
	}
	return lines, text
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
