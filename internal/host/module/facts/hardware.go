package facts

import (
	"cmp"
	"math"
	"runtime"
	"strings"

	"fixpoint/internal/core/value"
)

func hardware(p *probe) {
	processors(p)
	memory(p)
	firmware(p)
	devices(p)
	uptime, _, _ := strings.Cut(p.ReadText("/proc/uptime"), ".")
	p.set("uptime_seconds", number(uptime))
	volumes(p)
	mounts(p)
}

func processors(p *probe) {
	described := value.NewList()
	sockets := map[string]bool{}
	count, cores, siblings := 0, 1, 1
	for line := range strings.Lines(p.ReadText("/proc/cpuinfo")) {
		key, text, _ := strings.Cut(line, ":")
		key = strings.TrimSpace(key)
		text = strings.TrimSpace(text)
		switch key {
		case "processor":
			count++
			described.Append(text)
		case "model name", "Processor", "vendor_id", "cpu", "Vendor":
			described.Append(text)
		case "physical id":
			sockets[text] = true
		case "cpu cores":
			cores = max(number(text), 1)
		case "siblings":
			siblings = number(text)
		case "flags":
			if !p.facts.Has("flags") {
				p.set("flags", value.ListOf(strings.Fields(text)))
			}
		}
	}
	// Ansible multiplies, which is not the number listed where cores differ or a container shows only some.
	chips := cmp.Or(len(sockets), count)
	threads := max(int(math.RoundToEven(float64(siblings)/float64(cores))), 1)
	p.set("processor", described, "processor_count", chips, "processor_cores", cores,
		"processor_threads_per_core", threads, "processor_vcpus", chips*cores*threads, "processor_nproc", runtime.NumCPU())
}

func memory(p *probe) {
	fields := colonFields(p.ReadText("/proc/meminfo"))
	mb := func(name string) int { return number(strings.TrimSuffix(fields[name], "kB")) / 1024 }
	total := mb("MemTotal")
	free := mb("MemFree")
	swap := mb("SwapTotal")
	swapFree := mb("SwapFree")
	available := free + mb("Cached") + mb("Buffers")
	p.set("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swap, "swapfree_mb", swapFree, "memory_mb", value.NewDict(
		"real", value.NewDict("total", total, "used", total-free, "free", free),
		"nocache", value.NewDict("free", available, "used", total-available),
		"swap", value.NewDict("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb("SwapCached")),
	))
}

func firmware(p *probe) {
	const folder = "/sys/devices/virtual/dmi/id/"
	names := strings.Fields(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial
		board_vendor board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version form_factor product_name
		product_serial product_uuid product_version system_vendor`)
	for _, name := range names {
		p.set(name, cmp.Or(p.ReadText(folder+name), "NA"))
	}
	// The chassis types of the SMBIOS specification, by number.
	forms := strings.Split("Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,"+
		"Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,"+
		"Expansion Chassis,Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,"+
		"Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,"+
		"IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")
	form := "NA"
	if kind := number(p.ReadText(folder + "chassis_type")); kind > 0 && kind < len(forms) {
		form = forms[kind]
	}
	p.set("form_factor", form, "system_vendor", cmp.Or(p.ReadText(folder+"sys_vendor"), "NA"))
	if !p.Exists(folder+"product_name") && p.HasProgram("dmidecode") {
		dmidecode(p, names)
	}
}

func fibreChannel(p *probe) {
	names := value.NewList()
	for _, host := range p.listed("/sys/class/fc_host") {
		if name := p.ReadText("/sys/class/fc_host/" + host + "/port_name"); name != "" {
			names.Append(strings.TrimPrefix(name, "0x"))
		}
	}
	p.set("fibre_channel_wwn", names)
}

func iscsi(p *probe) {
	p.set("iscsi_iqn", p.Settings("/etc/iscsi/initiatorname.iscsi")["InitiatorName"])
}

func nvme(p *probe) {
	p.set("hostnqn", "")
	for word := range strings.FieldsSeq(p.ReadText("/etc/nvme/hostnqn")) {
		if strings.HasPrefix(word, "nqn.") {
			p.set("hostnqn", word)
			return
		}
	}
}
