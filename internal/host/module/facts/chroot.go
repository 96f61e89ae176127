package facts

import (
	"cmp"
	"strings"
)

// chroot falls back on a guess for an account that may not look at the root of the first process.
func chroot(p *probe) {
	seesFirst := p.Exists("/proc/1/root/.")
	p.set("is_chroot", p.IsChroot() || !seesFirst && !rootIsTopOfFileSystem(p))
}

// rootIsTopOfFileSystem goes by the inode that a file system gives its top folder.
// Like Ansible, it takes the overlay of a container for a chroot.
func rootIsTopOfFileSystem(p *probe) bool {
	const usualTop = 2
	tops := map[string]uint64{"btrfs": 256, "xfs": 128}
	kind := strings.TrimSpace(p.ask("stat", "-f", "--format=%T", "/"))
	root, _ := p.Stat("/")
	return root.ID.Inode == cmp.Or(tops[kind], usualTop)
}
