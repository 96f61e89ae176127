package facts

import (
	"cmp"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/system"
)

func appendTo(d *value.Dict, key string, items ...value.Value) {
	if !d.Has(key) {
		d.Set(key, value.NewList())
	}
	d.List(key).Append(items...)
}

func resolver(p *probe) {
	dns := value.NewDict()
	for line := range strings.Lines(p.ReadText("/etc/resolv.conf")) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		switch words := value.ListOf(fields[1:]); fields[0] {
		case "nameserver":
			appendTo(dns, "nameservers", words.Items()...)
		case "domain":
			if len(fields) > 1 {
				dns.Set("domain", fields[1])
			}
		case "search", "sortlist":
			dns.Set(fields[0], words)
		case "options":
			options := value.NewDict()
			for _, option := range fields[1:] {
				name, setting, _ := strings.Cut(option, ":")
				if setting != "" {
					options.Set(name, setting)
				} else {
					options.Set(name, true)
				}
			}
			dns.Set("options", options)
		}
	}
	p.set("dns", dns)
}

func addressFacts(a system.Address) *value.Dict {
	if a.Peer.Is4() { // the network is the peer's, so the address stands alone
		a.Prefix = netip.PrefixFrom(a.Prefix.Addr(), 32)
		a.Broadcast = netip.Addr{}
	}
	address := a.Prefix.Addr().String()
	prefix := strconv.Itoa(a.Prefix.Bits())
	if a.Prefix.Addr().Is6() {
		return value.NewDict("address", address, "prefix", prefix, "scope", a.Scope)
	}
	broadcast := ""
	if a.Broadcast.IsValid() && !a.HasMetric { // ip prints a metric where Ansible looks for the broadcast address
		broadcast = a.Broadcast.String()
	}
	return value.NewDict("address", address, "broadcast", broadcast, "netmask", net.IP(net.CIDRMask(a.Prefix.Bits(), 32)).String(),
		"network", a.Prefix.Masked().Addr().String(), "prefix", prefix)
}

// byDevice groups addresses by their interface, with the secondary ones last.
func byDevice(addresses []system.Address) map[string][]system.Address {
	grouped := map[string][]system.Address{}
	for _, secondary := range []bool{false, true} {
		for _, a := range addresses {
			if a.Secondary == secondary {
				grouped[a.Device] = append(grouped[a.Device], a)
			}
		}
	}
	return grouped
}

func addAddress(interfaces *value.Dict, a system.Address) {
	if !interfaces.Has(a.Label) {
		interfaces.Set(a.Label, value.NewDict())
	}
	device := interfaces.Dict(a.Label)
	switch {
	case a.Prefix.Addr().Is6():
		appendTo(device, "ipv6", addressFacts(a))
	case !a.Secondary && !device.Has("ipv4"):
		device.Set("ipv4", addressFacts(a))
	default:
		appendTo(device, "ipv4_secondaries", addressFacts(a))
	}
	if a.Secondary && a.Label != a.Device {
		appendTo(interfaces.Dict(a.Device), "ipv4_secondaries", addressFacts(a))
	}
}

func network(p *probe) {
	hasEthtool := p.HasProgram("ethtool")
	interfaces := value.NewDict()
	addresses, _ := p.Addresses()
	addressesOf := byDevice(addresses)
	v4, v6 := value.NewList(), value.NewList()
	for _, name := range p.listed("/sys/class/net") {
		if !p.IsDir("/sys/class/net/" + name) {
			continue
		}
		interfaces.Set(name, link(p, name))
		for _, a := range addressesOf[name] {
			addAddress(interfaces, a)
			switch address := a.Prefix.Addr(); {
			case address.IsLoopback():
			case address.Is6():
				v6.Append(address.String())
			default:
				v4.Append(address.String())
			}
		}
		if hasEthtool {
			interfaces.Dict(name).Update(ethtool(p, name))
		}
	}
	p.set("interfaces", nil) // it comes first
	var names []string
	for name, device := range interfaces.Named() {
		name = strings.ReplaceAll(name, ":", "_")
		names = append(names, name)
		p.set(name, device)
	}
	slices.Sort(names) // Ansible's order changes from run to run
	// The default route is the one that Ansible finds: that to these public addresses.
	p.set("interfaces", value.ListOf(names),
		"default_ipv4", defaultRoute(p, "8.8.8.8", addresses, interfaces),
		"default_ipv6", defaultRoute(p, "2404:6800:400a:800::1012", addresses, interfaces),
		"all_ipv4_addresses", v4, "all_ipv6_addresses", v6, "locally_reachable_ips", reachable(p))
}

func defaultRoute(p *probe, target string, addresses []system.Address, interfaces *value.Dict) *value.Dict {
	route, ok := p.RouteTo(netip.MustParseAddr(target))
	if !ok {
		return value.NewDict()
	}
	facts := value.NewDict()
	if route.Gateway.IsValid() {
		facts.Set("gateway", route.Gateway.String())
	}
	facts.Set("interface", route.Device)
	if i := slices.IndexFunc(addresses, func(a system.Address) bool { return a.Prefix.Addr() == route.Source }); i >= 0 {
		device := interfaces.Dict(addresses[i].Device)
		facts.Update(addressFacts(addresses[i]))
		facts.Update(value.NewDict("macaddress", device.Text("macaddress"), "mtu", device.Get("mtu"), "type", device.Get("type")))
		if route.Source.Is4() {
			facts.Set("alias", addresses[i].Label)
		}
	}
	return facts
}

func reachable(p *probe) *value.Dict {
	facts := value.NewDict("ipv4", value.NewList(), "ipv6", value.NewList())
	for _, prefix := range slices.Compact(p.LocalPrefixes()) {
		family := "ipv6"
		text := prefix.String()
		if prefix.Addr().Is4() {
			family = "ipv4"
		}
		if prefix.IsSingleIP() {
			text = prefix.Addr().String()
		}
		appendTo(facts, family, text)
	}
	return facts
}

func link(p *probe, name string) *value.Dict {
	folder := "/sys/class/net/" + name + "/"
	read := func(file string) string { return p.ReadSysfs(folder + file) }
	target := func(file string) string { return filepath.Base(p.RealPath(folder + file)) }
	kinds := map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
	flags, _ := strconv.ParseUint(read("flags"), 0, 32)
	const promiscuous = 0x100
	facts := value.NewDict("device", name)
	if address := read("address"); address != "" && address != "00:00:00:00:00:00" {
		facts.Set("macaddress", address)
	}
	facts.Set("mtu", number(read("mtu")))
	facts.Set("active", read("operstate") != "down")
	if p.Exists(folder + "device/driver/module") {
		facts.Set("module", target("device/driver/module"))
	}
	facts.Set("type", cmp.Or(kinds[read("type")], "unknown"))
	if p.Exists(folder + "bridge") {
		facts.Update(value.NewDict("type", "bridge", "interfaces", value.ListOf(p.listed(folder+"brif")),
			"id", read("bridge/bridge_id"), "stp", read("bridge/stp_state") == "1"))
	}
	if p.Exists(folder + "bonding") {
		facts.Update(value.NewDict("type", "bonding", "slaves", value.ListOf(strings.Fields(read("bonding/slaves")))))
		for _, key := range []string{"mode", "miimon", "lacp_rate"} {
			word, _, _ := strings.Cut(read("bonding/"+key), " ")
			facts.Set(key, word)
		}
		if primary := read("bonding/primary"); primary != "" {
			facts.Update(value.NewDict("primary", primary, "all_slaves_active", read("bonding/all_slaves_active") == "1"))
		}
	}
	if address := read("bonding_slave/perm_hwaddr"); address != "" {
		facts.Set("perm_macaddress", address)
	}
	if p.Exists(folder + "device") {
		facts.Set("pciid", target("device"))
	}
	if speed := read("speed"); speed != "" {
		facts.Set("speed", number(speed))
	}
	facts.Set("promisc", flags&promiscuous != 0)
	return facts
}
