package ios

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

func staticRoutes() resource.Model {
	const head = `(ip route{^afi=ipv4} [vrf <^vrf>] [topology <^topology>] <^dest:masked> | ipv6 route{^afi=ipv6} [vrf <^vrf>] <^dest:prefix>)
		(<interface:interface> [<forward_router_address:ip> | dhcp{dhcp}] | <forward_router_address:ip> | dhcp{dhcp}) [global{global}] [<distance_metric:int>]`
	return routes{
		line:     resource.Compile(head + `[tag <tag:int>] [permanent{permanent}] [name <name:quoted>] [track <track:int>] [multicast{multicast}] [unicast{unicast}]`),
		ipv6Line: resource.Compile(head + `[multicast{multicast}] [unicast{unicast}] [tag <tag:int>] [permanent{permanent}] [track <track:int>] [name <name:quoted>]`),
	}
}

// routes is the model of static routes: one line for each next hop. IPv6 has the same options in another order.
type routes struct{ line, ipv6Line resource.Pattern }

// A route is a next hop, and the vrf, afi, dest and topology that it is listed under.
type route struct{ hop, place *value.Dict }

func (m routes) Declare(spec *argspec.Spec) {
	table := resource.ListOption(spec, "config")
	resource.Option(table, "vrf")
	family := resource.ListOption(table, "address_families")
	afi := resource.Option(family, "afi")
	afi.Required = true
	afi.Choices = []value.Value{"ipv4", "ipv6"}
	destination := resource.ListOption(family, "routes")
	resource.Option(destination, "topology")
	resource.Option(destination, "dest").Required = true
	m.line.Declare(resource.ListOption(destination, "next_hops"), &argspec.Spec{})
}

func (r route) vrf() string    { return r.place.Text("vrf") }
func (r route) family() string { return r.vrf() + " " + r.place.Text("afi") }

func (r route) destination() string {
	return r.family() + " " + conftree.CanonicalAddress(r.place.Text("dest")) + " " + r.place.Text("topology")
}

func keys(routes []route, key func(route) string) (all []string) {
	for _, r := range routes {
		all = append(all, key(r))
	}
	return all
}

// parse lists routes as facts do: by table with the global one first, by family, and by destination.
func (m routes) parse(text string) (all []route, unread []string) {
	for _, line := range conftree.Parse(text).Children {
		if hop, place := m.line.Parse(line.Text); hop != nil {
			all = append(all, route{hop, place})
		} else if isRoute(line.Text) {
			unread = append(unread, line.Text)
		}
	}
	tables := append([]string{""}, keys(all, route.vrf)...)
	resource.InOrderOf(all, keys(all, route.destination), route.destination)
	slices.SortStableFunc(all, func(a, b route) int { return cmp.Compare(a.place.Text("afi"), b.place.Text("afi")) })
	resource.InOrderOf(all, tables, route.vrf)
	return all, unread
}

// isRoute tells a route from the settings that begin like one, such as ip route static bfd.
func isRoute(line string) bool {
	words := append(strings.Fields(line), "", "", "")
	return (words[0] == "ip" || words[0] == "ipv6") && words[1] == "route" && words[2] != "static" && words[2] != "profile"
}

func (m routes) Parse(text string) (value.Value, []string) {
	all, unread := m.parse(text)
	if len(all) == 0 {
		return value.NewDict(), unread
	}
	top := value.NewDict()
	for _, r := range all {
		holder := top
		for _, level := range [][]string{{"tables", "vrf"}, {"address_families", "afi"}, {"routes", "dest", "topology"}} {
			if !holder.Has(level[0]) {
				holder.Set(level[0], value.NewList())
			}
			list := holder.List(level[0])
			i := slices.IndexFunc(resource.Items(list), func(item *value.Dict) bool {
				return !slices.ContainsFunc(level[1:], func(key string) bool { return item.Get(key) != r.place.Get(key) })
			})
			if i < 0 {
				i = list.Len()
				list.Append(picked(r.place, level[1:]...))
			}
			holder = list.At(i).(*value.Dict)
		}
		holder.Set("next_hops", value.NewList(append(holder.List("next_hops").Items(), r.hop)...))
	}
	return top.Get("tables"), unread
}

func picked(from *value.Dict, keys ...string) *value.Dict {
	chosen := value.NewDict()
	for _, key := range keys {
		if from.Is(key) {
			chosen.Set(key, from.Get(key))
		}
	}
	return chosen
}

func (m routes) Slot(header, line string) string {
	hop, place := m.line.Parse(line)
	if header != "" || hop == nil {
		return ""
	}
	return route{hop, place}.identity()
}
