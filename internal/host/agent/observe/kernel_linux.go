package observe

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
)

// readSettings reads the host's, or the few that a view has of its own.
func (o *Observer) readSettings(ctx context.Context) settings {
	found := settings{}
	if o.tree.Init == 0 {
		found.readMounts()
		found.readTable("/proc/swaps", "swap ", "on")
		found.readSysctls("")
		found.readNetwork(ctx)
		return found
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so the thread ends with its namespaces
		if cmp.Or(enter(o.tree.Init, "net"), enter(o.tree.Init, "uts")) == nil {
			found.readSysctls("net")
			found.readNetwork(ctx)
		}
	}()
	<-done
	return found
}

func enter(pid int, kind string) error {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/%s", pid, kind))
	if err != nil {
		return err
	}
	defer namespace.Close()
	return unix.Setns(int(namespace.Fd()), 0)
}

func (s settings) readNetwork(ctx context.Context) {
	s["hostname"], _ = os.Hostname()
	s.readRouting()
	s.readFirewall(ctx)
}

func (s settings) readMounts() {
	comeAndGo := []string{"/run/user", "/run/credentials", "/run/docker", "/run/containerd", "/run/netns", "/run/snapd",
		"/var/lib/docker", "/var/lib/kubelet", "/var/lib/containers", "/proc", "/sys"}
	for _, fields := range table("/proc/self/mounts") {
		if len(fields) > 3 && !slices.ContainsFunc(comeAndGo, func(folder string) bool { return change.Within(fields[1], folder) }) {
			options := strings.Split(fields[3], ",")
			flags := slices.DeleteFunc(options, func(option string) bool { return strings.Contains(option, "=") })
			s.add("mount "+fields[1], fields[2]+" "+strings.Join(flags, ","))
		}
	}
}

// readTable notes the first word of each line below a table's heading.
func (s settings) readTable(path, prefix, text string) {
	for i, fields := range table(path) {
		if i > 0 && len(fields) > 0 {
			s[prefix+fields[0]] = text
		}
	}
}

// readSysctls reads those that root may set and all may read. The others are counters, triggers and keys.
func (s settings) readSysctls(below string) {
	const top = "/proc/sys/"
	notSettings := []string{"fs/binfmt_misc", "kernel/ns_last_pid", "kernel/hostname", "kernel/perf_event_max_sample_rate", "kernel/tainted"}
	_ = filepath.WalkDir(top+below, func(path string, entry fs.DirEntry, err error) error { // what cannot be read is left out
		name := strings.TrimPrefix(path, top)
		if err != nil || slices.Contains(notSettings, name) && !entry.IsDir() {
			return nil
		} else if slices.Contains(notSettings, name) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.Mode()&0o204 == 0o204 {
			text, _ := os.ReadFile(path)
			s["sysctl "+strings.ReplaceAll(name, "/", ".")] = strings.Join(strings.Fields(string(text)), " ")
		}
		return nil
	})
}

// readFirewall asks the host's own tools, since loading the same rules again is no change and the
// kernel's generation count would call it one.
func (s settings) readFirewall(ctx context.Context) {
	listers := [][]string{{"nft", "--stateless", "--terse", "list", "ruleset"}}
	for _, family := range []string{"ip", "ip6"} {
		hasLegacyTables := len(table("/proc/thread-self/net/"+family+"_tables_names")) > 0 // without any, asking would load a module
		if hasLegacyTables {
			listers = append(listers, []string{family + "tables-legacy-save"})
		}
		if findTool("nft") == "" {
			listers = append(listers, []string{family + "tables-nft-save"})
		}
	}
	var rules []byte
	for _, lister := range listers {
		if program := findTool(lister[0]); program != "" {
			listed, _ := exec.CommandContext(ctx, program, lister[1:]...).Output()
			rules = append(rules, regexp.MustCompile(`(?m)^#.*\n|\[\d+:\d+\]`).ReplaceAll(listed, nil)...)
		}
	}
	if len(rules) > 0 {
		s["firewall rules"] = fmt.Sprintf("%d lines (%08x)", strings.Count(string(rules), "\n"), crc32.ChecksumIEEE(rules))
	}
}

func findTool(name string) string {
	for _, folder := range []string{"/usr/sbin/", "/sbin/", "/usr/bin/"} {
		if unix.Access(folder+name, unix.X_OK) == nil {
			return folder + name
		}
	}
	return ""
}

// xattrsOf returns a digest of a file's access lists and other extended attributes, or 0 if it has none.
func xattrsOf(path string) (digest uint32) {
	size, err := unix.Llistxattr(path, nil)
	if err != nil || size == 0 {
		return 0
	}
	names := make([]byte, size)
	size, _ = unix.Llistxattr(path, names)
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		size, err := unix.Lgetxattr(path, name, nil)
		if err != nil || strings.HasPrefix(name, "trusted.overlay.") {
			continue
		}
		content := make([]byte, size)
		_, _ = unix.Lgetxattr(path, name, content)
		digest += crc32.ChecksumIEEE(append(content, name...)) // in any order
	}
	return digest
}
