package ios

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
)

// A Show returns a command's output, which is empty if the device refuses the command.
type Show = func(command string) string

// find returns the pattern's first group, or nil.
func find(text, pattern string) value.Value {
	if match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return nil
}

func findAll(text, pattern string) [][]string {
	return regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1)
}

func whole(v value.Value) value.Value {
	if n, err := strconv.Atoi(value.Str(v)); err == nil {
		return n
	}
	return nil
}

func divided(digits string, unit float64) float64 {
	n, _ := strconv.ParseFloat(digits, 64) // the patterns give only digits
	return n / unit
}

// VersionFacts are the subset min.
func VersionFacts(show Show) *value.Dict {
	text := show("show version")
	facts := value.NewDict("system", "ios", "api", "cliconf", "iostype", "IOS", "operatingmode", "autonomous", "serialnum", find(text, `board ID (\S+)`))
	for _, fact := range [][2]string{
		{"model", `^[Cc]isco (\S+).+bytes of .*memory`}, {"model", `^[Cc]isco (\S+).* \(revision`},
		{"image", `image file is "(.+)"`}, {"version", `Version ([^\s,]+)`}, {"hostname", `^(.+) uptime`},
	} {
		if found := find(text, fact[1]); found != nil {
			facts.Set(fact[0], found)
		}
	}
	for name, label := range map[string]string{"stacked_models": "Model [Nn]umber", "stacked_serialnums": "System [Ss]erial [Nn]umber"} {
		for _, match := range findAll(text, "^"+label+`\s+: (\S+)`) {
			add(facts, name, match[1])
		}
	}
	if strings.Contains(text, "IOS-XE") || strings.Contains(text, "IOS XE") {
		facts.Set("iostype", "IOS-XE")
	}
	if strings.Contains(text, "Controller-Managed") {
		facts.Set("operatingmode", "controller")
	}
	return facts
}

func add(to *value.Dict, list string, item value.Value) {
	to.Set(list, value.NewList(append(to.List(list).Items(), item)...))
}

// HardwareFacts are the subset hardware.
func HardwareFacts(show Show) *value.Dict {
	facts, spaces, cores := value.NewDict(), value.NewDict(), value.NewDict()
	for _, m := range findAll(show("dir"), `(?s)^Directory of (\S+)/.*?(\d+) bytes total \((\d+) bytes free`) {
		add(facts, "filesystems", m[1])
		spaces.Set(m[1], value.NewDict("spacetotal_kb", divided(m[2], 1<<10), "spacefree_kb", divided(m[3], 1<<10)))
		facts.Set("filesystems_info", spaces)
	}
	for _, m := range findAll(show("show memory statistics"), `^ *Processor +\S+ +(\d+) +\d+ +(\d+)`) {
		facts.Update(value.NewDict("memtotal_mb", divided(m[1], 1<<20), "memfree_mb", divided(m[2], 1<<20)))
	}
	const load = `^(?:Core (\d+): )?CPU utilization for five seconds: (\d+)%(?:/(\d+)%)?; one minute: +(\d+)%; +five minutes: +(\d+)%`
	for _, m := range findAll(show("show processes cpu | include CPU utilization"), load) {
		core := value.NewDict("five_seconds", whole(m[2]), "one_minute", whole(m[4]), "five_minutes", whole(m[5]))
		if m[3] != "" {
			core.Set("five_seconds_interrupt", whole(m[3]))
		}
		cores.Set(strings.TrimSuffix("core_"+m[1], "_"), core)
		facts.Set("cpu_utilization", cores)
	}
	return facts
}

// InterfaceFacts are the subset interfaces.
func InterfaceFacts(show Show) *value.Dict {
	ports := value.NewDict()
	facts := value.NewDict("interfaces", ports, "all_ipv4_addresses", value.NewList(), "all_ipv6_addresses", value.NewList(), "neighbors", neighbors(show))
	each := func(command string, visit func(port *value.Dict, text string)) {
		for _, m := range findAll(show(command)+"\n", `^(\S+) is .*\n(?:[ \t].*\n)*`) {
			if !ports.Has(m[1]) {
				ports.Set(m[1], value.NewDict())
			}
			visit(ports.Dict(m[1]), m[0])
		}
	}
	each("show interfaces", func(port *value.Dict, text string) {
		port.Update(value.NewDict(
			"description", find(text, `Description: (.+)$`), "macaddress", find(text, `Hardware is .*, address is (\S+)`),
			"mtu", whole(find(text, `MTU (\d+)`)), "bandwidth", whole(find(text, `BW (\d+)`)), "mediatype", find(text, `media type is (.+)$`),
			"duplex", find(text, `(\w+) Duplex`), "lineprotocol", find(text, `line protocol is (\S+)`), "operstatus", find(text, `^\S+ is (.+),`),
			"type", find(text, `Hardware is (.+),`)))
	})
	each("show ip interface", func(port *value.Dict, text string) {
		port.Set("ipv4", value.NewList())
		for _, m := range slices.Concat(findAll(text, `Secondary address (\S+)/(\d+)`), findAll(text, `Internet address is (\S+)/(\d+)`)) {
			add(port, "ipv4", value.NewDict("address", m[1], "subnet", m[2]))
			add(facts, "all_ipv4_addresses", m[1])
		}
	})
	each("show ipv6 interface", func(port *value.Dict, text string) {
		port.Set("ipv6", value.NewList())
		for _, m := range findAll(text, `(\S+), subnet is (.+)$`) {
			add(port, "ipv6", value.NewDict("address", m[1], "subnet", strings.TrimSpace(m[2])))
			add(facts, "all_ipv6_addresses", m[1])
		}
	})
	return facts
}

// neighbors gives CDP's view of a port in place of LLDP's, as cisco.ios does.
func neighbors(show Show) *value.Dict {
	lldp, cdp := value.NewDict(), value.NewDict()
	details := func(protocol string) string {
		if strings.Contains(show("show "+protocol), "not enabled") {
			return ""
		}
		return show("show " + protocol + " neighbors detail")
	}
	for text := range strings.SplitSeq(details("lldp"), "-----") {
		if port := find(text, `^Local Intf: (.+)$`); port != nil {
			add(lldp, conftree.InterfaceName(value.Str(port)),
				value.NewDict("chassis_id", find(text, `Chassis id: (.+)$`), "host", find(text, `System Name: (.+)$`), "port", find(text, `Port id: (.+)$`), "ip", find(text, `^ +IP: (.+)$`)))
		}
	}
	for text := range strings.SplitSeq(details("cdp"), "-----") {
		if port := find(text, `^Interface: (.+),  Port ID`); port != nil {
			add(cdp, value.Str(port), value.NewDict("host", find(text, `Device ID: (.+)$`), "platform", find(text, `Platform: (.+),`),
				"port", find(text, `\(outgoing port\): (.+)$`), "ip", find(text, `^ +IP address: (.+)$`)))
		}
	}
	lldp.Update(cdp)
	return lldp
}
