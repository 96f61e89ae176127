package facts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

// deviceLinks holds, for ids, uuids, labels and masters, the names of each device.
type deviceLinks map[string]map[string][]string

func linkKinds() []string { return []string{"ids", "uuids", "labels", "masters"} }

func readLinks(p *probe) deviceLinks {
	links := deviceLinks{}
	for _, kind := range linkKinds() {
		links[kind] = map[string][]string{}
		for _, path := range p.Glob("/dev/disk/by-" + strings.TrimSuffix(kind, "s") + "/*") {
			link, _ := p.Lstat(path)
			device := filepath.Base(link.Target)
			links[kind][device] = append(links[kind][device], filepath.Base(path))
		}
	}
	for _, path := range p.Glob("/sys/block/*/slaves/*") {
		device := filepath.Base(path)
		links["masters"][device] = append(links["masters"][device], strings.Split(path, "/")[3])
	}
	return links
}

func (l deviceLinks) of(device string) *value.Dict {
	names := value.NewDict()
	for _, kind := range linkKinds() {
		names.Set(kind, value.ListOf(l[kind][device]))
	}
	return names
}

func humanSize(sectors int) string {
	size, units := float64(sectors)*512, []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f %s", size, units[0])
}

func holders(p *probe, folder string) *value.List {
	names, _ := p.ReadDir(folder + "/holders")
	for i, name := range names {
		names[i] = cmp.Or(p.ReadText(folder+"/holders/"+name+"/dm/name"), name)
	}
	return value.ListOf(names)
}

func devices(p *probe) {
	links, all, byKind := readLinks(p), value.NewDict(), value.NewDict()
	names, _ := p.ReadDir("/sys/block")
	for _, name := range names {
		all.Set(name, blockDevice(p, name, links))
	}
	for _, kind := range linkKinds() {
		named := value.NewDict()
		for device, aliases := range links[kind] {
			named.Set(device, value.ListOf(aliases))
		}
		byKind.Set(kind, named)
	}
	p.set("devices", all, "device_links", byKind)
}

func blockDevice(p *probe, name string, links deviceLinks) *value.Dict {
	folder := "/sys/block/" + name
	read := func(file string) string { return p.ReadText(folder + "/" + file) }
	sectors, sectorSize := number(read("size")), cmp.Or(read("queue/logical_block_size"), "512")
	_, scheduler, _ := strings.Cut(read("queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	partitions := value.NewDict()
	device := value.NewDict("virtual", 1, "links", links.of(name), "removable", orNone(read("removable")),
		"support_discard", orNone(read("queue/discard_granularity")), "partitions", partitions,
		"rotational", orNone(read("queue/rotational")), "scheduler_mode", scheduler, "sectors", sectors*512/max(number(sectorSize), 1),
		"sectorsize", sectorSize, "size", humanSize(sectors), "host", "", "holders", holders(p, folder))
	for _, key := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		device.Set(key, orNone(read("device/"+key)))
	}
	if serial := read("device/serial"); serial != "" {
		device.Set("serial", serial)
	}
	for _, id := range links["ids"][name] {
		if wwn, ok := strings.CutPrefix(id, "wwn-"); ok {
			device.Set("wwn", wwn)
		}
	}
	entries, _ := p.ReadDir(folder)
	for _, part := range entries {
		if strings.HasPrefix(part, name) {
			size := number(read(part + "/size"))
			partitions.Set(part, value.NewDict("links", links.of(part), "start", read(part+"/start"),
				"sectors", size*512/max(number(sectorSize), 1), "sectorsize", number(sectorSize), "size", humanSize(size),
				"uuid", orNone(append(links["uuids"][part], "")[0]), "holders", holders(p, folder+"/"+part)))
		}
	}
	return device
}

// unescape reads the octal escapes in a field of the mount table.
func unescape(field string) string {
	if plain, err := strconv.Unquote(`"` + field + `"`); err == nil {
		return plain
	}
	return field
}

func mounts(p *probe) {
	bound, uuids := map[string]bool{}, map[string]string{}
	for line := range strings.Lines(p.ReadText("/proc/self/mountinfo")) {
		if fields := strings.Fields(line); len(fields) > 4 && fields[3] != "/" {
			bound[unescape(fields[4])] = true
		}
	}
	for _, path := range p.Glob("/dev/disk/by-uuid/*") {
		uuids[p.RealPath(path)] = filepath.Base(path)
	}
	// Each is measured aside, since a dead network mount never answers.
	byPath, deadline := value.NewDict(), time.Now().Add(p.timeout())
	answers := map[string]chan system.Space{}
	for line := range strings.Lines(p.ReadText("/proc/mounts")) {
		fields := strings.Fields(line)
		if len(fields) < 6 || !strings.HasPrefix(line, "/") && !strings.Contains(fields[0], ":/") || fields[2] == "none" {
			continue
		}
		device, path, options := unescape(fields[0]), unescape(fields[1]), fields[3]
		if bound[path] && !slices.Contains(strings.Split(options, ","), "bind") {
			options += ",bind"
		}
		byPath.Set(path, value.NewDict("mount", path, "device", device, "fstype", fields[2], "options", options,
			"dump", number(fields[4]), "passno", number(fields[5]), "uuid", cmp.Or(uuids[p.RealPath(device)], "N/A")))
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
					"block_size", s.BlockSize, "block_total", s.Blocks, "block_available", s.BlocksAvailable, "block_used", s.Blocks-s.BlocksAvailable,
					"inode_total", s.Inodes, "inode_available", s.InodesAvailable, "inode_used", s.Inodes-s.InodesAvailable))
			}
		case <-time.After(max(time.Until(deadline), time.Millisecond)):
			mount.Set("note", "Could not get extra information due to timeout")
			p.warnings = append(p.warnings, "timeout exceeded when getting mount info for "+mount.Text("mount"))
		}
	}
	p.set("mounts", all)
}

func volumes(p *probe) {
	if p.Identity().UID != 0 || !p.HasProgram("vgs") {
		p.set("lvm", "N/A")
		return
	}
	report := func(program, columns string, keys ...string) *value.Dict {
		rows := value.NewDict()
		for line := range strings.Lines(p.ask(program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns)) {
			if fields := strings.Split(strings.TrimSpace(line), ","); len(fields) > len(keys) {
				row := value.NewDict()
				for i, key := range keys {
					row.Set(key, fields[i+1])
				}
				rows.Set(fields[0], row)
			}
		}
		return rows
	}
	p.set("lvm", value.NewDict(
		"lvs", report("lvs", "lv_name,lv_size,vg_name", "size_g", "vg"),
		"vgs", report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count", "size_g", "free_g", "num_lvs", "num_pvs"),
		"pvs", report("pvs", "pv_name,pv_size,pv_free,vg_name", "size_g", "free_g", "vg"),
	))
}
