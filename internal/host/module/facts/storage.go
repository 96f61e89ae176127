package facts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/value"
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
	size := float64(sectors) * 512
	units := []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 && len(units) > 1 {
		size /= 1024
		units = units[1:]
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
	links := readLinks(p)
	all := value.NewDict()
	byKind := value.NewDict()
	pci := pciDevices(p)
	names, _ := p.ReadDir("/sys/block")
	for _, name := range names {
		device := blockDevice(p, name, links)
		device.Set("host", controllerOf(p, name, pci))
		all.Set(name, device)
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
	sectors := number(read("size"))
	sectorSize := cmp.Or(read("queue/logical_block_size"), "512")
	_, scheduler, _ := strings.Cut(read("queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	partitions := value.NewDict()
	device := value.NewDict("virtual", 1, "links", links.of(name), "removable", orNone(read("removable")),
		"support_discard", orNone(read("queue/discard_granularity")), "partitions", partitions,
		"rotational", orNone(read("queue/rotational")), "scheduler_mode", scheduler, "sectors", sectors*512/max(number(sectorSize), 1),
		"sectorsize", sectorSize, "size", humanSize(sectors), "holders", holders(p, folder))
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
