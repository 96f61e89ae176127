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

func staticRoutes() *resource.Resource {
	return &resource.Resource{Name: "static_routes", Summary: "Manage static routes.", Show: "show running-config | include ^ip route .+ |^ipv6 route .+",
		Model: routes{resource.Compile(`(ip route{^afi=ipv4} [vrf <^vrf>] [topology <^topology>] <^dest:masked> | ipv6 route{^afi=ipv6} [vrf <^vrf>] <^dest:prefix>)
			(<interface:interface> [<forward_router_address:ip>] | <forward_router_address:ip> | dhcp{dhcp})
			[global{global}] [<distance_metric:int>] [tag <tag:int>] [permanent{permanent}] [name <name:quoted>] [track <track:int>]
			[multicast{multicast}] [unicast{unicast}] [dhcp{dhcp}]`)}}
}

// routes is the model of static routes: one line for each next hop.
type routes struct{ line resource.Pattern }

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

func (m routes) parse(text string) (all []route) {
	for _, line := range conftree.Parse(text).Children {
		if hop, place := m.line.Parse(line.Text); hop != nil {
			all = append(all, route{hop, place})
		}
	}
	slices.SortStableFunc(all, func(a, b route) int {
		return cmp.Or(cmp.Compare(a.place.Text("vrf"), b.place.Text("vrf")), cmp.Compare(a.place.Text("afi"), b.place.Text("afi")))
	})
	return all
}

func (m routes) Parse(text string) value.Value {
	top := value.NewDict("tables", value.NewList())
	for _, r := range m.parse(text) {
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
	return top.Get("tables")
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

// flatten lists the next hops in config. A level with nothing under it gives a route that is only a place.
func flatten(items []*value.Dict, place *value.Dict, levels ...string) (all []route) {
	for _, item := range items {
		if len(levels) == 0 {
			all = append(all, route{item, place})
			continue
		}
		here := value.Merge(place, picked(item, "vrf", "afi", "dest", "topology"))
		if inner := resource.Items(item.Get(levels[0])); inner != nil {
			all = append(all, flatten(inner, here, levels[1:]...)...)
		} else {
			all = append(all, route{place: here})
		}
	}
	return all
}

func sameWord(a, b *value.Dict, key string) bool {
	canonical := func(d *value.Dict) string { return conftree.CanonicalAddress(conftree.InterfaceName(d.Text(key))) }
	return canonical(a) == canonical(b)
}

// covers reports whether other is in r's place, as far as r names one.
func (r route) covers(other route) bool {
	sameFamily := !r.place.Has("afi") || sameWord(r.place, other.place, "afi")
	if r.place.Text("vrf") != other.place.Text("vrf") || !sameFamily {
		return false
	}
	if !r.place.Has("dest") {
		return true
	}
	return sameWord(r.place, other.place, "dest") && sameWord(r.place, other.place, "topology")
}

func (r route) is(other route) bool {
	return r.hop != nil && r.covers(other) && sameWord(r.hop, other.hop, "interface") && sameWord(r.hop, other.hop, "forward_router_address")
}

func (m routes) Commands(state string, config value.Value, text string) (commands []resource.Command, err error) {
	wanted, present := flatten(resource.Items(config), nil, "address_families", "routes", "next_hops"), m.parse(text)
	for _, want := range wanted {
		if want.hop == nil || state == resource.Deleted {
			continue
		}
		var shown resource.Line
		if i := slices.IndexFunc(present, want.is); i >= 0 {
			shown, _ = m.line.Render(present[i].hop, present[i].place)
			if state == resource.Merged {
				want.hop = value.Merge(present[i].hop, want.hop)
			}
		}
		line, ok := m.render(want)
		if unsaid := resource.Unsaid(want.hop, "", []resource.Line{line}); !ok || unsaid != "" {
			return nil, resource.UnsaidError("the route to "+want.place.Text("dest"), cmp.Or(unsaid, "next_hops"))
		} else if line.Canonical != shown.Canonical {
			commands = append(commands, resource.Command{Text: line.Text})
		}
	}
	for _, have := range present {
		listed := slices.IndexFunc(wanted, func(want route) bool { return want.is(have) })
		if have.goes(state, wanted, listed >= 0) {
			line, _ := m.render(have)
			// cisco.ios compares text, and would not find a route that is spelt another way.
			respelt := listed >= 0 && !value.Equal(wanted[listed].spelling(), have.spelling())
			commands = append(commands, resource.Command{Text: resource.Negate(line.Text), Beyond: respelt})
		}
	}
	return commands, nil
}

// goes reports whether a route of the device is to be removed.
func (r route) goes(state string, wanted []route, listed bool) bool {
	switch state {
	case resource.Deleted:
		// A place that is named without next hops stands for all of its routes.
		inEmptiedPlace := slices.ContainsFunc(wanted, func(want route) bool { return want.covers(r) && want.hop == nil })
		return len(wanted) == 0 || listed || inEmptiedPlace
	case resource.Replaced:
		return !listed && slices.ContainsFunc(wanted, func(want route) bool { return want.covers(r) && want.place.Has("dest") })
	case resource.Overridden:
		return !listed
	}
	return false
}

func (r route) spelling() value.Value {
	return value.Tuple{r.place.Text("dest"), r.hop.Text("interface"), r.hop.Text("forward_router_address")}
}

func (m routes) render(r route) (resource.Line, bool) {
	line, ok := m.line.Render(r.hop, r.place)
	line.Text = strings.Replace(strings.Replace(line.Text, " dhcp dhcp", " dhcp", 1), " loopback", " Loopback", 1)
	return line, ok
}
