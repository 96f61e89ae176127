package ios

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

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

// A routeCommand adds or removes a route.
type routeCommand struct {
	resource.Command
	route
}

func (m routes) Commands(state string, config value.Value, text string) ([]resource.Command, error) {
	wanted := flatten(resource.Items(config), nil, "address_families", "routes", "next_hops")
	present, unread := m.parse(text)
	if state != resource.Merged && len(unread) > 0 {
		return nil, resource.UnreadError(unread[0])
	}
	all, err := m.additions(state, wanted, present)
	if err != nil {
		return nil, err
	}
	all = append(all, m.removals(state, wanted, present)...)

	// Each table is finished before the next, and within it each family.
	tables, families := slices.Concat(wanted, present), slices.Concat(wanted, present)
	switch state {
	case resource.Merged:
		tables = slices.Concat(present, wanted)
		families = tables
		resource.InOrderOf(all, keys(present, route.identity), routeCommand.identity)
	case resource.Deleted:
		families = present
	}
	resource.InOrderOf(all, keys(families, route.family), routeCommand.family)
	resource.InOrderOf(all, keys(tables, route.vrf), routeCommand.vrf)
	commands := make([]resource.Command, len(all))
	for i, command := range all {
		commands[i] = command.Command
	}
	return commands, nil
}

func (m routes) additions(state string, wanted, present []route) (all []routeCommand, err error) {
	for _, want := range wanted {
		if want.hop == nil || state == resource.Deleted {
			continue
		}
		var shown resource.Line
		if i := slices.IndexFunc(present, want.is); i >= 0 {
			shown, _ = m.render(present[i])
			if state == resource.Merged {
				want.hop = value.Merge(present[i].hop, want.hop)
			}
		}
		line, ok := m.render(want)
		if unsaid := resource.Unsaid(want.hop, "", []resource.Line{line}); !ok || unsaid != "" {
			return nil, resource.UnsaidError("the route to "+want.place.Text("dest"), cmp.Or(unsaid, "next_hops"))
		} else if line.Canonical != shown.Canonical {
			all = append(all, routeCommand{resource.Command{Text: line.Text}, want})
		}
	}
	return all, nil
}

func (m routes) removals(state string, wanted, present []route) (all []routeCommand) {
	for _, have := range present {
		listed := slices.IndexFunc(wanted, func(want route) bool { return want.is(have) })
		if have.goes(state, wanted, listed >= 0) {
			line, _ := m.render(have)
			// cisco.ios compares text, and would not find a route that is spelt another way.
			respelt := listed >= 0 && !value.Equal(wanted[listed].spelling(), have.spelling())
			all = append(all, routeCommand{resource.Command{Text: resource.Negate(line.Text), Beyond: respelt}, have})
		}
	}
	return all
}

func (r route) identity() string {
	return r.destination() + " " + conftree.InterfaceName(r.hop.Text("interface")) + " " + conftree.CanonicalAddress(r.hop.Text("forward_router_address"))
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
	pattern := m.line
	if r.place.Text("afi") == "ipv6" {
		pattern = m.ipv6Line
	}
	line, ok := pattern.Render(r.hop, r.place)
	line.Text = strings.Replace(line.Text, " loopback", " Loopback", 1)
	return line, ok
}
