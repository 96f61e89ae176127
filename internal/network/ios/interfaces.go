package ios

import (
	"regexp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

const showInterfaces = "show running-config | section ^interface"

func interfaceBlocks(settings ...[]resource.Setting) *resource.Blocks {
	return &resource.Blocks{Header: resource.Compile("interface <name:interface>"), Key: "name", Settings: slices.Concat(settings...)}
}

// toggle is a setting that is on unless the configuration negates it.
func toggle(line, path string) []resource.Setting {
	return []resource.Setting{{Line: resource.Compile(line + "{" + path + "} | no " + line + "{" + path + "=false}"), Default: line, Sticky: true}}
}

func interfaces() resource.Model {
	model := interfaceBlocks(
		resource.Lines(
			"description <description:text>", "speed <speed:text>", "mtu <mtu:int>", "duplex <duplex:full|half|auto>",
			"source template <template>", "mac-address <mac_address>",
			"service-policy input <service_policy.input>", "service-policy output <service_policy.output>",
			"logging event trunk-status{logging.trunk_status}", "logging event subif-link-status{logging.subif_link_status}",
			"logging event status{logging.status}", "logging event spanning-tree{logging.spanning_tree}",
			"logging event nfas-status{logging.nfas_status}", "logging event bundle-status{logging.bundle_status}",
			"logging event link-status{logging.link_status}", "snmp ifindex persist{snmp.ifindex.persist}", "snmp trap ip verify drop-rate{snmp.trap.ip}",
			"snmp trap link-status permit duplicates{snmp.trap.link_status}", "snmp trap mac-notification-added{snmp.trap.mac_notification_added}",
			"snmp trap mac-notification-removed{snmp.trap.mac_notification_removed}",
		),
		[]resource.Setting{
			{Line: resource.Compile("no shutdown{enabled} | shutdown{enabled=false}"), Sticky: true},
			{Line: resource.Compile("switchport{mode=layer2} | no switchport{mode=layer3}"), Default: "switchport"},
		})
	model.Scope = `service-policy type (access-control|epbr|nwpi|packet-service|service-chain) |snmp ifindex |snmp trap ip |mtu |source template `
	model.Sorted = true
	model.Reset = value.NewDict("enabled", false)
	model.Complete = func(block *value.Dict) { block.Set("enabled", true) }
	return model
}

func l2Interfaces() resource.Model {
	bare := func(command, values string) []resource.Setting {
		return []resource.Setting{{Line: resource.Compile(command + " (" + values + ")"), Undo: resource.Compile("no " + command)}}
	}
	model := interfaceBlocks(
		bare("switchport access vlan", "<access.vlan:int> | name <access.vlan_name>"),
		bare("switchport voice vlan", "<voice.vlan:int> | <voice.vlan_tag:dot1p|none|untagged> | name <voice.vlan_name>"),
		bare("switchport trunk encapsulation", "<trunk.encapsulation:dot1q|isl|negotiate>"),
		bare("switchport mode", `<mode:access|trunk|dynamic> | dot1q-tunnel{mode=dot1q_tunnel} | dynamic auto{mode=dynamic_auto}
			| dynamic desirable{mode=dynamic_desirable} | private-vlan host{mode=private_vlan_host}
			| private-vlan promiscuous{mode=private_vlan_promiscuous} | private-vlan trunk secondary{mode=private_vlan_trunk}`),
		bare("switchport trunk native vlan", "<trunk.native_vlan:int>"),
		resource.Lines("switchport nonegotiate{nonegotiate}"),
		resource.Lines("switchport protected{protected}", "switchport block multicast{block_options.multicast}", "switchport block unicast{block_options.unicast}"),
		[]resource.Setting{{Custom: vlanList("allowed")}, {Custom: vlanList("pruning")}},
	)
	model.Scope = `switchport (mode|private-vlan|app-interface|vepa|host)\b|xconnect |encapsulation \S+ \d+$` +
		`|spanning-tree (cost|guard|link-type|mst|port-priority|vlan|portfast trunk)\b`
	model.Arrange = arrangeTrunk
	return model
}

// arrangeTrunk has a port leave its trunk before it loses the encapsulation that a trunk needs.
func arrangeTrunk(state string, want, have *value.Dict, commands []resource.Command) {
	const path = "trunk.encapsulation"
	sameTrunk := want.Text("mode") == "trunk" && resource.Get(want, path) == resource.Get(have, path)
	leaves := state != resource.Merged && have.Text("mode") == "trunk" && !sameTrunk
	if state == resource.Deleted || leaves {
		sendAfter(commands, `switchport trunk encapsulation`, `switchport mode`)
	}
}

// sendAfter moves the commands that match one pattern behind the last that matches another.
func sendAfter(commands []resource.Command, moved, anchor string) {
	isMoved, isAnchor := regexp.MustCompile(moved), regexp.MustCompile(anchor)
	end := 0
	for i, command := range commands {
		if isAnchor.MatchString(command.Text) {
			end = i + 1
		}
	}
	rank := func(command resource.Command) int {
		if isMoved.MatchString(command.Text) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(commands[:end], func(a, b resource.Command) int { return rank(a) - rank(b) })
}

func l3Interfaces() resource.Model {
	each := func(line, path string, keys ...string) []resource.Setting {
		return []resource.Setting{{Line: resource.Compile(line), Each: []resource.List{{Path: path, Keys: keys}}}}
	}
	model := interfaceBlocks(
		toggle("ip redirects", "redirects"), toggle("ip unreachables", "unreachables"),
		toggle("ipv6 redirects", "ipv6_redirects"), toggle("ipv6 unreachables", "ipv6_unreachables"), toggle("autostate", "autostate"),
		[]resource.Setting{{Line: resource.Compile("mac-address <mac_address>"), Kept: true}},
		each("ip helper-address [global{global}] [vrf <vrf>] <destination_ip:ipv4>", "helper_addresses.ipv4", "destination_ip", "vrf"),
		each(`ip address (<address:masked> [secondary{secondary}] | pool <pool>
			| dhcp{dhcp.enable} [client-id <dhcp.client_id>] [hostname <dhcp.hostname>])`, "ipv4", "address", "pool"),
		each(`ipv6 (address <address:ipv6> [link-local{link_local}] [anycast{anycast}] [cga{cga}] [eui-64{eui}]
			| address autoconfig{autoconfig.enable} [default{autoconfig.default}] | address dhcp{dhcp.enable} [rapid-commit{dhcp.rapid_commit}]
			| enable{enable})`, "ipv6", "address", "autoconfig.enable", "dhcp.enable"),
	)
	model.Scope = `ip (mtu|proxy-arp|unnumbered)\b|ipv6 address \S+ segment-routing`
	model.NameResets = true
	model.Arrange = func(_ string, _, _ *value.Dict, commands []resource.Command) {
		sendAfter(commands, `^ip address .* secondary$`, `^ip address (dhcp|\S+ \S+$)`) // IOS wants the primary address first
	}
	model.Sorted = true
	model.Complete = func(block *value.Dict) {
		if strings.HasPrefix(block.Text("name"), "Vlan") {
			block.Set("autostate", true)
		}
	}
	model.Normalize = func(block *value.Dict) { // address: dhcp is the older way to say it
		addresses := resource.Items(block.Get("ipv4"))
		for i, address := range addresses {
			dhcp := address.Dict("dhcp")
			implied := dhcp.Len() > 0 && !dhcp.Has("enable")
			if address.Text("address") == "dhcp" || implied {
				addresses[i] = value.NewDict("dhcp", value.Merge(dhcp, value.NewDict("enable", true)))
			}
		}
		block.Set("ipv4", value.ListOf(addresses))
	}
	return model
}
