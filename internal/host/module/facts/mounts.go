package facts

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

// unescape reads the octal escapes in a field of the mount table.
func unescape(field string) string {
	// The kernel escapes only these.
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\043`, "#", `\134`, `\`).Replace(field)
}

func mounts(p *probe) {
	bound := map[string]bool{}
	uuids := map[string]string{}
	for line := range strings.Lines(p.ReadText("/proc/self/mountinfo")) {
		if fields := strings.Fields(line); len(fields) > 4 && fields[3] != "/" {
			bound[unescape(fields[4])] = true
		}
	}
	for _, path := range p.Glob("/dev/disk/by-uuid/*") {
		uuids[p.RealPath(path)] = filepath.Base(path)
	}
	// Each is measured aside, since a dead network mount never answers.
	byPath := value.NewDict()
	deadline := time.Now().Add(p.timeout())
	answers := map[string]chan system.Space{}
	for line := range strings.Lines(p.ReadText("/proc/mounts")) {
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[2] == "none" {
			continue
		}
		device := unescape(fields[0])
		isDeviceOrShare := strings.ContainsAny(device[:1], `/\`) || strings.Contains(device, ":/")
		if !isDeviceOrShare {
			continue
		}
		path := unescape(fields[1])
		options := fields[3]
		if bound[path] && !slices.Contains(strings.Split(options, ","), "bind") {
			options += ",bind"
		}
		byPath.Set(path, value.NewDict("mount", path, "device", device, "fstype", fields[2], "options", options,
			"dump", number(fields[4]), "passno", number(fields[5])))
		answer := make(chan system.Space, 1)
		answers[path] = answer
		go func() {
			space, _ := p.Space(path)
			answer <- space
		}()
	}
	all := value.NewList()
	for _, path := range byPath.Names() {
		mount := byPath.Dict(path)
		all.Append(mount)
		select {
		case s := <-answers[path]:
			if s.BlockSize > 0 {
				mount.Update(value.NewDict("size_total", s.BlockSize*s.Blocks, "size_available", s.BlockSize*s.BlocksAvailable,
					"block_size", s.BlockSize, "block_total", s.Blocks, "block_available", s.BlocksAvailable,
					"block_used", s.Blocks-s.BlocksAvailable,
					"inode_total", s.Inodes, "inode_available", s.InodesAvailable, "inode_used", s.Inodes-s.InodesAvailable))
			}
			mount.Set("uuid", cmp.Or(uuids[p.RealPath(mount.Text("device"))], "N/A"))
		case <-time.After(max(time.Until(deadline), time.Millisecond)):
			mount.Set("note", "Could not get extra information due to timeout")
			p.warnings = append(p.warnings, "timeout exceeded when getting mount info for "+mount.Text("mount"))
		}
	}
	p.set("mounts", all)
}
