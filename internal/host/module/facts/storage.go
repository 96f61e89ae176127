package facts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
)

// readLinks returns, for ids, uuids, labels and masters, the sorted names of each device.
func readLinks(p *probe) *value.Dict {
	links := value.NewDict()
	for _, kind := range []string{"id", "uuid", "label"} {
		folder := "/dev/disk/by-" + kind + "/"
		named := value.NewDict()
		for _, name := range p.listed(folder) {
			if link, _ := p.Lstat(folder + name); link.Target != "" {
				insertSorted(named, filepath.Base(link.Target), name)
			}
		}
		links.Set(kind+"s", named)
	}
	masters := value.NewDict()
	for _, master := range p.listed("/sys/block") {
		for _, device := range p.listed("/sys/block/" + master + "/slaves") {
			insertSorted(masters, device, master)
		}
	}
	links.Set("masters", masters)
	return links
}

func insertSorted(named *value.Dict, device, name string) {
	names := append(slices.Clone(named.List(device).Items()), name)
	slices.SortFunc(names, func(a, b value.Value) int { return strings.Compare(value.Str(a), value.Str(b)) })
	named.Set(device, value.NewList(names...))
}

func linksOf(links *value.Dict, device string) *value.Dict {
	names := value.NewDict()
	for _, kind := range links.Names() {
		names.Set(kind, value.NewList(slices.Clone(links.Dict(kind).List(device).Items())...))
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

// holders lists the mapped devices that are built on a disk or a partition.
func holders(p *probe, folder string) *value.List {
	names := value.NewList()
	for _, name := range p.listed(folder + "/holders") {
		if strings.HasPrefix(name, "dm-") {
			names.Append(cmp.Or(p.ReadText(folder+"/holders/"+name+"/dm/name"), name))
		}
	}
	return names
}

func devices(p *probe) {
	links := readLinks(p)
	all := value.NewDict()
	pci := pciDevices(p)
	for _, name := range p.listed("/sys/block") {
		device := blockDevice(p, name, links)
		device.Set("host", controllerOf(p, name, pci))
		device.Set("holders", holders(p, "/sys/block/"+name))
		all.Set(name, device)
	}
	p.set("devices", all, "device_links", links)
}

func blockDevice(p *probe, name string, links *value.Dict) *value.Dict {
	folder := "/sys/block/" + name
	read := func(file string) string { return p.ReadSysfs(folder + "/" + file) }
	device := value.NewDict("virtual", 1, "links", linksOf(links, name))
	for _, key := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		device.Set(key, orNone(read("device/"+key)))
	}
	if serial := serialNumber(p, name); serial != "" {
		device.Set("serial", serial)
	}
	device.Set("removable", orNone(read("removable")))
	device.Set("support_discard", orNone(read("queue/discard_granularity")))
	if read("queue/discard_max_hw_bytes") == "0" {
		device.Set("support_discard", "0")
	}
	for _, id := range links.Dict("ids").List(name).Items() {
		if wwn, ok := strings.CutPrefix(value.Str(id), "wwn-"); ok {
			device.Set("wwn", wwn)
		}
	}
	sectors := number(read("size"))
	sectorSize := cmp.Or(read("queue/logical_block_size"), "512")
	_, scheduler, _ := strings.Cut(read("queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	device.Update(value.NewDict("partitions", partitions(p, name, links), "rotational", orNone(read("queue/rotational")),
		"scheduler_mode", scheduler, "sectorsize", sectorSize, "sectors", sectors*512/max(number(sectorSize), 1), "size", humanSize(sectors)))
	return device
}

func partitions(p *probe, disk string, links *value.Dict) *value.Dict {
	const sectorSize = 512 // a partition has no queue to say otherwise
	all := value.NewDict()
	for _, name := range p.listed("/sys/block/" + disk) {
		if !strings.HasPrefix(name, disk) {
			continue
		}
		folder := "/sys/block/" + disk + "/" + name
		sectors := number(p.ReadText(folder + "/size"))
		var uuid value.Value
		if uuids := links.Dict("uuids").List(name).Items(); len(uuids) > 0 {
			uuid = uuids[0]
		}
		all.Set(name, value.NewDict("links", linksOf(links, name), "start", p.ReadText(folder+"/start"), "sectorsize", sectorSize,
			"sectors", sectors, "size", humanSize(sectors), "uuid", uuid, "holders", holders(p, folder)))
	}
	return all
}

func volumes(p *probe) {
	if p.Identity().UID != 0 || !p.HasProgram("vgs") {
		p.set("lvm", "N/A")
		return
	}
	report := func(program, columns string) (rows [][]string) {
		for line := range strings.Lines(p.ask(program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", columns)) {
			if fields := strings.Split(strings.TrimSpace(line), ","); len(fields) > strings.Count(columns, ",") {
				rows = append(rows, fields)
			}
		}
		return rows
	}
	logical, groups, physical := value.NewDict(), value.NewDict(), value.NewDict()
	for _, row := range report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count") {
		groups.Set(row[0], value.NewDict("size_g", row[1], "free_g", row[2], "num_lvs", row[3], "num_pvs", row[4], "lvs", value.NewDict()))
	}
	for _, row := range report("lvs", "lv_name,lv_size,vg_name") {
		logical.Set(row[0], value.NewDict("size_g", row[1], "vg", row[2]))
		if group := groups.Dict(row[2]); group != nil {
			group.Dict("lvs").Set(row[0], value.NewDict("size_g", row[1]))
		}
	}
	for _, row := range report("pvs", "pv_name,pv_size,pv_free,vg_name") {
		physical.Set(row[0], value.NewDict("size_g", row[1], "free_g", row[2], "vg", row[3]))
	}
	p.set("lvm", value.NewDict("lvs", logical, "vgs", groups, "pvs", physical))
}
