package ipaddr

import (
	"net/netip"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// strictly reads text as Python's ipaddress does: no numbers, and no host bits under a netmask.
func strictly(v value.Value) (network, bool) {
	n, ok := parse(v)
	return n, ok && strings.ContainsAny(jinja.Str(v), ".:") && n.Addr() == n.first()
}

// DefineTests adds the tests.
func DefineTests(ts jinja.Funcs) {
	def := func(name, params string, test func(c *jinja.Call, n network) bool) {
		ts.Def("ansible.utils."+name, params, func(c *jinja.Call) value.Value {
			n, ok := strictly(c.In)
			return ok && test(c, n)
		})
	}
	shared := func(a netip.Addr) bool { return within(a, "100.64.0.0/10") }
	for name, test := range map[string]func(netip.Addr) bool{
		"ip_address": netip.Addr.IsValid, "ipv4_address": netip.Addr.Is4, "ipv6_address": netip.Addr.Is6,
		"loopback": netip.Addr.IsLoopback, "multicast": netip.Addr.IsMulticast, "unspecified": netip.Addr.IsUnspecified,
		"ipv6_ipv4_mapped": netip.Addr.Is4In6,
		"ipv6_sixtofour":   func(a netip.Addr) bool { return within(a, "2002::/16") },
		"ipv6_teredo":      func(a netip.Addr) bool { return within(a, "2001::/32") },
		"private":          func(a netip.Addr) bool { return isPrivate(a) && !shared(a) },
		"public":           func(a netip.Addr) bool { return !isPrivate(a) },
	} {
		def(name, "", func(_ *jinja.Call, n network) bool { return !n.hasNetmask && test(n.Addr()) })
	}
	def("ip", "", func(*jinja.Call, network) bool { return true })
	def("ipv4", "", func(_ *jinja.Call, n network) bool { return n.Addr().Is4() })
	def("ipv6", "", func(_ *jinja.Call, n network) bool { return n.Addr().Is6() })
	holders := func(n network, networks ...value.Value) (count int) {
		for _, v := range networks {
			if outer, ok := strictly(v); ok && outer.covers(n) {
				count++
			}
		}
		return count
	}
	def("in_network", "network", func(c *jinja.Call, n network) bool { return holders(n, c.Arg("network")) > 0 })
	def("subnet_of", "network_b", func(c *jinja.Call, n network) bool { return holders(n, c.Arg("network_b")) > 0 })
	def("in_any_network", "networks", func(c *jinja.Call, n network) bool { return holders(n, jinja.Items(c.Arg("networks"))...) > 0 })
	def("in_one_network", "networks", func(c *jinja.Call, n network) bool { return holders(n, jinja.Items(c.Arg("networks"))...) == 1 })
	def("supernet_of", "network_b", func(c *jinja.Call, n network) bool {
		inner, ok := strictly(c.Arg("network_b"))
		return ok && n.covers(inner)
	})
}
