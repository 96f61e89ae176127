// Package ios declares the resources of Cisco IOS.
package ios

import (
	"sync"

	"fixpoint/internal/network/resource"
)

// Resources returns them all.
func Resources() []*resource.Resource {
	return []*resource.Resource{
		{Name: "acls", Summary: "Manage access lists.", Show: "show running-config | section access-list", Model: sync.OnceValue(acls)},
		{Name: "hostname", Summary: "Manage the host name.", Show: "show running-config | section ^hostname", Model: sync.OnceValue(hostname)},
		{Name: "interfaces", Summary: "Manage the description, speed and state of interfaces.", Show: showInterfaces, Purges: true, Model: sync.OnceValue(interfaces)},
		{Name: "l2_interfaces", Summary: "Manage access ports and trunks.", Show: showInterfaces, Model: sync.OnceValue(l2Interfaces)},
		{Name: "l3_interfaces", Summary: "Manage the addresses of interfaces.", Show: showInterfaces, Model: sync.OnceValue(l3Interfaces)},
		{Name: "ospfv2", Summary: "Manage OSPF processes.", Show: "show running-config | section ^router ospf", Model: sync.OnceValue(ospfv2)},
		{Name: "static_routes", Summary: "Manage static routes.", Show: "show running-config | include ^ip route .+ |^ipv6 route .+", Model: sync.OnceValue(staticRoutes)},
		{Name: "vlans", Summary: "Manage VLANs.", Show: showVLANMembers, Table: "show vlan", Purges: true, Model: sync.OnceValue(vlans)},
	}
}
