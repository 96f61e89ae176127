package view

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/wire"
)

const (
	surveyFile      = ownFolder + "/host.json"
	certificateFile = ownFolder + "/proxy.pem"
	aptSettings     = ownFolder + "/apt.conf"
	dormantFolder   = ownFolder + "/dormant" // an empty file for each unit that runs on the host and not yet here
	bootTarget      = "fixpoint-view.target"
)

// A survey is what those inside the view know of the host outside.
type survey struct {
	Systemd   string // its program, if the host runs it
	Addresses []netip.Addr
	Ports     []int    // on which something listens
	Sockets   []string // likewise
	Units     []string // that run
	PIDFiles  []string // which the view does not have
	devices   []device
	Proxy     string
}

// table returns the words of each line of a file.
func table(path string) (rows [][]string) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

func listeningPorts() (ports []int) {
	const listening = "0A"
	for _, row := range append(table("/proc/thread-self/net/tcp"), table("/proc/thread-self/net/tcp6")...) {
		if len(row) > 3 && row[3] == listening {
			_, hex, _ := strings.Cut(row[1], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports = append(ports, int(port))
		}
	}
	return ports
}

func listeningSockets() (sockets []string) {
	const listening = "00010000"
	for _, row := range table("/proc/thread-self/net/unix") {
		if len(row) > 7 && row[3] == listening {
			sockets = append(sockets, inRun(row[7]))
		}
	}
	return sockets
}

func pidFiles() []string { return glob("/run/*.pid", "/run/*/*.pid") }

// endingTargets are masked in the view, so that nothing there can end it.
func endingTargets() []string {
	return []string{"reboot.target", "poweroff.target", "halt.target", "kexec.target", "exit.target", "soft-reboot.target"}
}

func surveyHost() *survey {
	host := &survey{Ports: listeningPorts(), Sockets: listeningSockets(), PIDFiles: pidFiles(), devices: hostDevices()}
	for _, device := range host.devices {
		for _, prefix := range device.addresses {
			host.Addresses = append(host.Addresses, prefix.Addr())
		}
	}
	if !exists("/run/systemd/system") {
		return host
	}
	for _, program := range []string{"/lib/systemd/systemd", "/usr/lib/systemd/systemd"} {
		if exists(program) {
			host.Systemd = program
		}
	}
	links, _ := os.ReadDir("/run/systemd/units")
	for _, link := range links {
		if unit, ok := strings.CutPrefix(link.Name(), "invocation:"); ok {
			host.Units = append(host.Units, unit)
		}
	}
	return host
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func write(path, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// writeOwnFiles puts the view's own files in place.
func writeOwnFiles(host *survey, certificate []byte) error {
	described, err := json.Marshal(host)
	err = cmp.Or(err,
		copyFile("/proc/self/exe", newRoot+wire.ViewAgent, 0o755),
		write(newRoot+surveyFile, string(described)),
		write(newRoot+certificateFile, string(certificate)),
		write(newRoot+aptSettings, `Acquire::https::CAInfo "`+certificateFile+`";`+"\n"),
	)
	for _, unit := range host.Units {
		err = cmp.Or(err, write(newRoot+dormantFolder+"/"+unit, ""))
	}
	return err
}

func glob(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // the patterns are ours
		paths = append(paths, matches...)
	}
	return paths
}

// forgetHostProcesses removes what speaks of processes that the view does not have. It runs inside.
func forgetHostProcesses() {
	for _, path := range append(glob("/run/systemd/*", "/run/dbus/*", "/run/log/journal"), pidFiles()...) {
		if !slices.Contains([]string{"/run/systemd/system", "/run/systemd/resolve"}, path) {
			_ = os.RemoveAll(path) // a mount point stays, and does no harm
		}
	}
}

// prepareBoot leaves the view's systemd nothing to start but its journal and bus. It runs inside.
func prepareBoot() error {
	const control = "/run/systemd/system.control/" // it outranks /etc
	const bare = "[Unit]\nDefaultDependencies=no\n"
	err := cmp.Or(
		write(control+bootTarget, bare+"Wants=systemd-journald.socket systemd-journald-dev-log.socket dbus.socket basic.target sysinit.target\n"),
		write("/run/systemd/journald.conf.d/fixpoint.conf", "[Journal]\nStorage=volatile\nRuntimeMaxUse=16M\nReadKMsg=no\n"),
		// Nothing here may mount. systemd then drops most sandboxing by itself, but refuses units with these.
		write(control+"service.d/zz-fixpoint.conf", "[Service]\nBindPaths=\nBindReadOnlyPaths=\nTemporaryFileSystem=\n"),
		os.Symlink("/run/systemd/journal/dev-log", "/dev/log"),
	)
	for _, name := range []string{"sysinit", "basic", "network-online", "local-fs", "remote-fs"} {
		err = cmp.Or(err, write(control+name+".target", bare))
	}
	// An empty file masks a unit, a generator or one dependency, and leaves what is enabled as it is.
	for _, name := range endingTargets() {
		err = cmp.Or(err, write(control+name, ""))
	}
	for _, folder := range []string{"/etc", "/run", "/lib", "/usr/lib", "/usr/local/lib"} {
		for _, link := range glob(folder+"/systemd/system/*.target.wants/*", folder+"/systemd/system/*.target.requires/*") {
			err = cmp.Or(err, write(control+strings.TrimPrefix(link, folder+"/systemd/system/"), ""))
		}
		generators := folder + "/systemd/system-generators/"
		for _, generator := range glob(generators+"systemd-*", generators+"cloud-init*", generators+"netplan*", generators+"snapd*") {
			if name := filepath.Base(generator); name != "systemd-sysv-generator" {
				err = cmp.Or(err, write("/run/systemd/system-generators/"+name, ""))
			}
		}
	}
	return err
}
