package ipaddr

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func mustParse(v value.Value) network {
	n, ok := parse(v)
	if !ok {
		jinja.Fail("You must pass a valid IP address or network; %s is invalid", jinja.Str(v))
	}
	return n
}

// whole returns an argument that is an integer, or the text of one.
func whole(c *jinja.Call, name string) *big.Int {
	n, ok := new(big.Int).SetString(jinja.Str(c.Arg(name)), 10)
	if !ok {
		jinja.Fail("%s must be an integer", name)
	}
	return n
}

// DefineFilters adds the filters.
func DefineFilters(fs jinja.Funcs) {
	def := func(name, params string, body func(*jinja.Call) value.Value) {
		fs.Def("ansible.utils."+name, params, func(c *jinja.Call) value.Value {
			if _, isDict := c.In.(*jinja.Dict); c.In == nil || isDict {
				jinja.Fail("Unrecognized type %s for the %s filter", value.TypeName(c.In), name)
			}
			return body(c)
		})
	}
	def("ipaddr", "query? version? alias?", func(c *jinja.Call) value.Value { return query(c.In, c.Or("query", ""), c.Int("version", 0)) })
	def("ipv4", "query?", func(c *jinja.Call) value.Value { return query(c.In, c.Or("query", ""), 4) })
	def("ipv6", "query?", func(c *jinja.Call) value.Value { return query(c.In, c.Or("query", ""), 6) })
	def("ipwrap", "query?", func(c *jinja.Call) value.Value { return wrap(c.In, c.Or("query", "")) })
	def("ipsubnet", "query? index?", subnet)
	def("ipmath", "amount", func(c *jinja.Call) value.Value {
		a := shift(mustParse(c.In).Addr(), whole(c, "amount"))
		if !a.IsValid() {
			jinja.Fail("the result is not an address")
		}
		return a.String()
	})
	def("nthhost", "query", func(c *jinja.Call) value.Value {
		n, ok := parse(c.In)
		if !ok {
			return false
		}
		a, ok := n.nth(whole(c, "query"))
		return orFalse(ok, a.String())
	})
	def("next_nth_usable", "offset", func(c *jinja.Call) value.Value { return mustParse(c.In).step(c.Int("offset", 0)) })
	def("previous_nth_usable", "offset", func(c *jinja.Call) value.Value { return mustParse(c.In).step(-c.Int("offset", 0)) })
	def("network_in_network", "test", func(c *jinja.Call) value.Value { return mustParse(c.In).covers(mustParse(c.Arg("test"))) })
	def("network_in_usable", "test", func(c *jinja.Call) value.Value {
		outer, inner := mustParse(c.In), mustParse(c.Arg("test"))
		return outer.isUsable(inner.first()) && outer.isUsable(inner.last())
	})
	def("reduce_on_network", "network", func(c *jinja.Call) value.Value { return query(c.In, mustParse(c.Arg("network")).String(), 0) })
	def("cidr_merge", "action?", merge)
	def("usable_range", "", usableRange)
	def("ip4_hex", "delimiter?", func(c *jinja.Call) value.Value {
		return strings.ReplaceAll(fmt.Sprintf("% x", mustParse(c.In).Addr().AsSlice()), " ", c.Text("delimiter", ""))
	})
	def("slaac", "query", slaac)
	def("hwaddr", "query? alias?", hardwareAddress)
	def("macaddr", "query?", hardwareAddress)
}

func wrap(v, question value.Value) value.Value {
	if jinja.IsList(v) {
		wrapped := jinja.NewList()
		for _, item := range jinja.Items(v) {
			wrapped.Append(wrap(item, question))
		}
		return wrapped
	}
	if answer := query(v, question, 0); jinja.Truth(answer) {
		return query(answer, "wrap", 0)
	}
	return v
}

func usableRange(c *jinja.Call) value.Value {
	n := mustParse(c.In)
	addresses := jinja.NewList()
	jinja.CheckItems(1 << min(n.hostBits(), 32))
	for a := n.first(); n.Contains(a); a = a.Next() {
		addresses.Append(a.String())
	}
	return jinja.NewDict("usable_ips", addresses, "number_of_ips", addresses.Len())
}

func merge(c *jinja.Call) value.Value {
	var prefixes []netip.Prefix
	for _, item := range jinja.Items(c.In) {
		prefixes = append(prefixes, mustParse(item).Prefix)
	}
	switch action := c.Text("action", "merge"); {
	case action == "merge":
		return joinNeighbours(prefixes)
	case action != "span":
		jinja.Fail("invalid action '%s'", action)
	case len(prefixes) == 0:
		return nil
	}
	span := prefixes[0]
	for _, p := range prefixes[1:] {
		for span = span.Masked(); span.Bits() > p.Bits() || !span.Contains(p.Addr()); {
			span = netip.PrefixFrom(span.Addr(), span.Bits()-1).Masked()
			if !span.IsValid() {
				jinja.Fail("IPv4 and IPv6 cannot be spanned together")
			}
		}
	}
	return span.String()
}

func joinNeighbours(prefixes []netip.Prefix) value.Value {
	parent := func(p netip.Prefix) netip.Prefix { return netip.PrefixFrom(p.Addr(), p.Bits()-1).Masked() }
	for i, p := range prefixes {
		prefixes[i] = p.Masked()
	}
	slices.SortFunc(prefixes, netip.Prefix.Compare)
	var merged []netip.Prefix
	for _, p := range prefixes {
		if len(merged) > 0 && merged[len(merged)-1].Contains(p.Addr()) {
			continue
		}
		for len(merged) > 0 && p.Bits() > 0 && parent(merged[len(merged)-1]) == parent(p) {
			merged, p = merged[:len(merged)-1], parent(p)
		}
		merged = append(merged, p)
	}
	texts := jinja.NewList()
	for _, p := range merged {
		texts.Append(p.String())
	}
	return texts
}

// parseMAC reads six bytes, in one, two, three or six groups.
func parseMAC(text string) ([]byte, bool) {
	groups := strings.Split(strings.NewReplacer("-", ":", ".", ":").Replace(text), ":")
	digits := ""
	for _, group := range groups {
		if group != "" && len(groups) > 1 {
			group = jinja.Repeat("0", 12/len(groups)-len(group)) + group
		}
		digits += group
	}
	mac, err := hex.DecodeString(digits)
	return mac, err == nil && len(mac) == 6 && len(groups) != 4
}

func hardwareAddress(c *jinja.Call) value.Value {
	mac, ok := parseMAC(jinja.Str(c.In))
	question := c.Text("query", "")
	onlyTests := question == "" || question == "bool"
	if !ok && onlyTests {
		return nil
	} else if !ok {
		jinja.Fail("not a hardware address: %s", jinja.Str(c.In))
	}
	spaced := fmt.Sprintf("% x", mac)
	switch question {
	case "":
		return c.In
	case "bool":
		return true
	case "int":
		return value.Int(new(big.Int).SetBytes(mac))
	case "bare":
		return fmt.Sprintf("%X", mac)
	case "cisco":
		return fmt.Sprintf("%x.%x.%x", mac[:2], mac[2:4], mac[4:])
	case "eui48", "win":
		return strings.ToUpper(strings.ReplaceAll(spaced, " ", "-"))
	case "linux":
		return strings.ReplaceAll(spaced, " ", ":")
	case "unix":
		return fmt.Sprintf("%x:%x:%x:%x:%x:%x", mac[0], mac[1], mac[2], mac[3], mac[4], mac[5])
	case "pgsql", "postgresql", "psql":
		return fmt.Sprintf("%x:%x", mac[:3], mac[3:])
	}
	jinja.Fail("unknown filter type: %s", question)
	return nil
}

func slaac(c *jinja.Call) value.Value {
	n, isNetwork := parse(c.In)
	mac, isMAC := parseMAC(c.Text("query", ""))
	if !isNetwork || !isMAC || !n.Addr().Is6() {
		return false
	}
	return shift(n.first(), new(big.Int).SetBytes([]byte{mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]})).String()
}
