package ios

import (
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

func interfaces() *resource.Resource {
	model := interfaceBlocks(
		resource.Lines(
			"description <description:text>", "speed <speed>", "mtu <mtu:int>", "duplex <duplex:full|half|auto>",
			"source template <template>", "mac-address <mac_address>",
			"service-policy input <service_policy.input>", "service-policy output <service_policy.output>",
			"logging event trunk-status{logging.trunk_status}", "logging event subif-link-status{logging.subif_link_status}",
			"logging event status{logging.status}", "logging event spanning-tree{logging.spanning_tree}",
			"logging event nfas-status{logging.nfas_status}", "logging event bundle-status{logging.bundle_status}",
			"logging event link-status{logging.link_status}", "snmp trap ip verify drop-rate{snmp.trap.ip}",
			"snmp trap link-status permit duplicates{snmp.trap.link_status}", "snmp trap mac-notification-added{snmp.trap.mac_notification_added}",
			"snmp trap mac-notification-removed{snmp.trap.mac_notification_removed}", "snmp ifindex persist{snmp.ifindex.persist}",
		),
		[]resource.Setting{
			{Line: resource.Compile("no shutdown{enabled} | shutdown{enabled=false}"), Sticky: true},
			{Line: resource.Compile("switchport{mode=layer2} | no switchport{mode=layer3}"), Default: "switchport", Sticky: true},
		})
	model.Sorted = true
	model.Reset = value.NewDict("enabled", false)
	model.Complete = func(block *value.Dict) { block.Set("enabled", true) }
	return &resource.Resource{Name: "interfaces", Summary: "Manage the description, speed and state of interfaces.", Show: showInterfaces, Purges: true, Model: model}
}

func l2Interfaces() *resource.Resource {
	bare := func(command, values string) []resource.Setting {
		return []resource.Setting{{Line: resource.Compile(command + " (" + values + ")"), Undo: resource.Compile("no " + command)}}
	}
	model := interfaceBlocks(
		bare("switchport access vlan", "<access.vlan:int> | name <access.vlan_name>"),
		bare("switchport voice vlan", "<voice.vlan:int> | <voice.vlan_tag:dot1p|none|untagged> | name <voice.vlan_name>"),
		bare("switchport mode", `<mode:access|trunk|dynamic> | dot1q-tunnel{mode=dot1q_tunnel} | dynamic auto{mode=dynamic_auto}
			| dynamic desirable{mode=dynamic_desirable} | private-vlan host{mode=private_vlan_host}
			| private-vlan promiscuous{mode=private_vlan_promiscuous} | private-vlan trunk secondary{mode=private_vlan_trunk}`),
		resource.Lines("switchport nonegotiate{nonegotiate}"),
		bare("switchport trunk encapsulation", "<trunk.encapsulation:dot1q|isl|negotiate>"),
		bare("switchport trunk native vlan", "<trunk.native_vlan:int>"),
		resource.Lines("switchport protected{protected}", "switchport block multicast{block_options.multicast}", "switchport block unicast{block_options.unicast}"),
		[]resource.Setting{{Custom: vlanList("allowed")}, {Custom: vlanList("pruning")}},
	)
	return &resource.Resource{Name: "l2_interfaces", Summary: "Manage access ports and trunks.", Show: showInterfaces, Model: model}
}

func l3Interfaces() *resource.Resource {
	each := func(line, path string, keys ...string) []resource.Setting {
		return []resource.Setting{{Line: resource.Compile(line), Each: []resource.List{{Path: path, Keys: keys}}}}
	}
	model := interfaceBlocks(
		toggle("autostate", "autostate"), toggle("ip redirects", "redirects"), toggle("ip unreachables", "unreachables"),
		toggle("ipv6 redirects", "ipv6_redirects"), toggle("ipv6 unreachables", "ipv6_unreachables"),
		resource.Lines("mac-address <mac_address>"),
		each(`ip address (<address:masked> [secondary{secondary}] | pool <pool>
			| dhcp{dhcp.enable} [client-id <dhcp.client_id>] [hostname <dhcp.hostname>])`, "ipv4", "address", "pool"),
		each(`ipv6 (address <address:ipv6> [link-local{link_local}] [anycast{anycast}] [cga{cga}] [eui-64{eui}]
			| address autoconfig{autoconfig.enable} [default{autoconfig.default}] | address dhcp{dhcp.enable} [rapid-commit{dhcp.rapid_commit}]
			| enable{enable})`, "ipv6", "address", "autoconfig.enable", "dhcp.enable"),
		each("ip helper-address [global{global}] [vrf <vrf>] <destination_ip:ipv4>", "helper_addresses.ipv4", "destination_ip", "vrf"),
	)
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
	return &resource.Resource{Name: "l3_interfaces", Summary: "Manage the addresses of interfaces.", Show: showInterfaces, Model: model}
}
