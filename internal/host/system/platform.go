package system

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Uname is what the kernel says of itself.
type Uname struct{ System, Node, Release, Version, Machine string }

// Uname returns the names of the kernel and the machine.
func (s *System) Uname() Uname {
	var raw unix.Utsname
	_ = unix.Uname(&raw)
	text := unix.ByteSliceToString
	return Uname{text(raw.Sysname[:]), text(raw.Nodename[:]), text(raw.Release[:]), text(raw.Version[:]), text(raw.Machine[:])}
}

// ReadText returns a file's content without the space around it, or "" if it cannot be read.
func (s *System) ReadText(path string) string {
	data, _ := s.ReadFile(path)
	return strings.TrimSpace(string(data))
}

// OSRelease returns the settings of os-release, which the caller must not change.
func (s *System) OSRelease() map[string]string {
	if release := s.Settings("/etc/os-release"); len(release) > 0 {
		return release
	}
	return s.Settings("/usr/lib/os-release")
}

// PackageManager returns the name of the host's package manager, as the fact pkg_mgr has it.
func (s *System) PackageManager() string {
	release := s.OSRelease()
	kin := strings.Fields(release["ID"] + " " + release["ID_LIKE"])
	// A manager that is merely installed, as dnf may be on Debian, is not the host's own.
	switch {
	case slices.Contains(kin, "debian") || slices.Contains(kin, "ubuntu"):
		return "apt"
	case s.Exists("/run/ostree-booted"):
		return "atomic_container"
	case strings.Contains(strings.Join(kin, " "), "suse") && s.Exists("/usr/bin/zypper"):
		return "zypper"
	}
	for _, program := range []string{"/usr/bin/dnf", "/usr/bin/microdnf"} {
		if s.Exists(program) && filepath.Base(s.RealPath(program)) == "dnf5" {
			return "dnf5"
		}
	}
	for _, known := range [][2]string{
		{"/usr/bin/pacman", "pacman"}, {"/sbin/apk", "apk"}, {"/usr/bin/dnf", "dnf"}, {"/usr/bin/microdnf", "dnf"},
		{"/usr/bin/yum", "yum"}, {"/usr/bin/zypper", "zypper"}, {"/usr/bin/apt-get", "apt"}, {"/usr/bin/emerge", "portage"},
		{"/usr/bin/xbps-install", "xbps"}, {"/bin/opkg", "opkg"}, {"/usr/sbin/urpmi", "urpmi"}, {"/usr/bin/swupd", "swupd"},
		{"/opt/homebrew/bin/brew", "homebrew"}, {"/usr/local/bin/brew", "homebrew"}, {"/opt/local/bin/port", "macports"},
	} {
		if s.Exists(known[0]) {
			return known[1]
		}
	}
	return "unknown"
}

// ServiceManager returns the name of the host's init system, as the fact service_mgr has it.
func (s *System) ServiceManager() string {
	first := s.ReadText("/proc/1/comm")
	if first == "openrc-init" {
		return "openrc"
	}
	switch {
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		return first
	case s.Uname().System == "Darwin":
		return "launchd"
	case s.HasProgram("systemctl") && s.Exists("/run/systemd/system"):
		return "systemd"
	case s.HasProgram("initctl") && s.Exists("/etc/init"):
		return "upstart"
	case s.Exists("/sbin/openrc"):
		return "openrc"
	case s.HasProgram("systemctl") && filepath.Base(s.RealPath("/sbin/init")) == "systemd":
		return "systemd"
	case s.Exists("/etc/init.d"):
		return "sysvinit"
	}
	return "service"
}
