package view

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A layer holds what the view has written over one of the host's mounts.
type layer struct{ point, upper string }

type hostMount struct{ point, kind string }

// parseMounts returns the mounts of a mountinfo file that hold files, parents first.
func parseMounts(mountinfo string) []hostMount {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	apart := []string{"/proc", "/sys", "/dev", "/run/host", "/run/credentials", "/run/netns", "/run/docker", "/run/containerd",
		"/run/snapd/ns", "/var/lib/docker/overlay2", "/var/lib/docker/containers", "/var/lib/docker/rootfs",
		"/var/lib/kubelet/pods", "/var/lib/containers/storage/overlay"}
	fileless := strings.Fields("autofs proc sysfs devtmpfs devpts cgroup cgroup2 nsfs mqueue hugetlbfs " +
		"rpc_pipefs binfmt_misc bpf tracefs debugfs fuse.lxcfs fuse.gvfsd-fuse fuse.portal")
	kinds := map[string]string{"/": ""} // of two on one point, the later is on top
	for line := range strings.Lines(mountinfo) {
		before, after, _ := strings.Cut(line, " - ")
		if fields := strings.Fields(before); len(fields) > 4 {
			kinds[unescape.Replace(fields[4])], _, _ = strings.Cut(after, " ")
		}
	}
	var mounts []hostMount
	for point, kind := range kinds {
		if !slices.Contains(fileless, kind) && !slices.ContainsFunc(apart, func(folder string) bool { return within(point, folder) }) {
			mounts = append(mounts, hostMount{point, kind})
		}
	}
	slices.SortFunc(mounts, func(a, b hostMount) int { return strings.Compare(a.point, b.point) })
	return mounts
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, cmp.Or(strings.TrimPrefix(target, newRoot), "/"), err)
	}
	return nil
}

// mountAll lays an overlay over each of the host's mounts. Read-only ones get one too, since a
// socket can be reached through a bind mount but not through an overlay.
func (v *View) mountAll() error {
	if err := mount("none", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	mountinfo, err := os.ReadFile("/proc/thread-self/mountinfo")
	if err != nil {
		return err
	}
	if err := mount("tmpfs", scratch, "tmpfs", 0, fmt.Sprintf("mode=700,size=%dm", v.limits.SpaceMB+spareSpaceMB)); err != nil {
		return err
	}
	v.scratch, err = os.Open(scratch)
	if err != nil {
		return err
	}
	unix.Umask(0o022) // this thread's alone, since it has a mount namespace of its own
	if err := os.Mkdir(newRoot, 0o755); err != nil {
		return err
	}
	for i, m := range parseMounts(string(mountinfo)) {
		var lower unix.Stat_t
		if unix.Lstat(m.point, &lower) != nil || unix.Access(newRoot+m.point, unix.F_OK) != nil {
			continue // hidden under another mount, or closed even to root
		}
		if err := v.cover(m, &lower, fmt.Sprintf("%s/%d", scratch, i)); err != nil {
			return fmt.Errorf("%s (%s) cannot be covered: %w", m.point, m.kind, err)
		}
	}
	return mountDevices()
}

func (v *View) cover(m hostMount, lower *unix.Stat_t, upper string) error {
	target := newRoot + m.point
	likeLower := func() error {
		return errors.Join(os.Chown(upper, int(lower.Uid), int(lower.Gid)), unix.Chmod(upper, lower.Mode&0o7777))
	}
	switch lower.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return cmp.Or(copyFile(m.point, upper, 0o600), likeLower(), mount(upper, target, "", unix.MS_BIND, ""))
	case unix.S_IFDIR:
	default:
		return nil // a socket or device of the host stays out
	}
	if err := cmp.Or(os.Mkdir(upper, 0o700), os.Mkdir(upper+".work", 0o700), likeLower()); err != nil {
		return err
	}
	var state unix.Statfs_t
	if err := unix.Statfs(m.point, &state); err != nil {
		return err
	}
	flags := unix.MS_NODEV | uintptr(state.Flags)&(unix.MS_NOSUID|unix.MS_NOEXEC)
	if m.point != "/" && m.point != "/run" {
		flags |= uintptr(state.Flags) & unix.MS_RDONLY
	}
	escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace(m.point)
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%[2]s.work", escaped, upper)
	var err error
	for _, features := range []string{",redirect_dir=on,metacopy=on", ",redirect_dir=on", ""} { // older kernels lack them
		err = mount("overlay", target, "overlay", flags, options+features)
		if err == nil {
			v.layers = append(v.layers, layer{m.point, upper})
			return nil
		}
	}
	if m.kind == "vfat" { // the EFI partition, which no overlay takes: an empty folder stands in
		return nil
	}
	return err
}

// mountDevices gives the view a /dev with harmless devices only. It lies in the scratch space, so
// that what is written there counts towards the limit.
func mountDevices() error {
	const dev = newRoot + "/dev"
	err := cmp.Or(
		os.Mkdir(scratch+"/dev", 0o755), mount(scratch+"/dev", dev, "", unix.MS_BIND, ""),
		os.Mkdir(dev+"/pts", 0o755), os.Mkdir(dev+"/shm", 0o755), unix.Chmod(dev+"/shm", 0o1777), os.Mkdir(newRoot+ownFolder, 0o755),
		mount(dev+"/shm", dev+"/shm", "", unix.MS_BIND, ""), // systemd insists on a mount point
		mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620,gid=5"),
	)
	for _, name := range []string{"/null", "/zero", "/full", "/random", "/urandom", "/tty"} {
		err = cmp.Or(err, os.WriteFile(dev+name, nil, 0o666), mount("/dev"+name, dev+name, "", unix.MS_BIND, ""))
	}
	for name, target := range map[string]string{"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"} {
		err = cmp.Or(err, os.Symlink(target, dev+"/"+name))
	}
	return err
}

// mountKernel gives the view its own /proc and /sys, in which only the view's own settings can be written.
func mountKernel(cgroups bool) error {
	const plain = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	if err := mount("proc", newRoot+"/proc", "proc", plain, ""); err != nil {
		return err
	}
	if err := mount("sysfs", newRoot+"/sys", "sysfs", plain|unix.MS_RDONLY, ""); err != nil {
		return err
	}
	if err := mount(newRoot+"/proc/sys/net", newRoot+"/proc/sys/net", "", unix.MS_BIND, ""); err != nil {
		return err
	}
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "driver", "mtrr", "asound", "dynamic_debug"} {
		path := newRoot + "/proc/" + name
		if unix.Access(path, unix.F_OK) != nil {
			continue
		}
		if err := mount(path, path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return err
		}
		if err := mount(path, path, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|plain, ""); err != nil {
			return err
		}
	}
	if !cgroups {
		return nil
	}
	return mount("cgroup2", newRoot+"/sys/fs/cgroup", "cgroup2", plain, "")
}
