package ipaddr

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// when returns v if ok, and else None. Some answers are False instead; both mean no.
func when(ok bool, v value.Value) value.Value {
	if ok {
		return v
	}
	return nil
}

func orFalse(ok bool, v value.Value) value.Value {
	if ok {
		return v
	}
	return false
}

// query answers the ipaddr filter for one value or a list. A version of 0 allows both.
func query(v, question value.Value, version int) value.Value {
	if jinja.IsList(v) {
		answers := jinja.NewList()
		for _, item := range jinja.Items(v) {
			if answer := query(jinja.Plain(item), question, version); jinja.Truth(answer) {
				answers.Append(answer)
			}
		}
		return answers
	}
	width := 32
	if version == 6 {
		width = 128
	}
	n, ok := parseAs(v, width)
	if !ok {
		return false
	}
	if version != 0 && n.version() != version {
		return false
	}
	name := jinja.Str(question)
	if index, ok := new(big.Int).SetString(name, 10); ok {
		if n.hostBits() == 0 {
			return n.given
		}
		a, ok := n.nth(index)
		return orFalse(ok, netip.PrefixFrom(a, n.Bits()).String())
	}
	if outer, ok := parse(name); ok {
		return when(outer.covers(n), n.given)
	}
	for _, answer := range []func(string) (value.Value, bool){n.part, n.selection, n.neighbours, n.conversion} {
		if result, known := answer(name); known {
			return result
		}
	}
	jinja.Fail("unknown filter type: %s", name)
	return nil
}

func (n network) version() int {
	if n.Addr().Is4() {
		return 4
	}
	return 6
}

// namesNetwork reports whether the address stands for the network, not for a host in it.
func (n network) namesNetwork() bool { return n.hostBits() > 0 && n.Addr() == n.first() }

func (n network) part(name string) (v value.Value, known bool) {
	a := n.Addr()
	isNetwork := n.namesNetwork() && n.hasBroadcast()
	switch name {
	case "address", "ip":
		v = when(!isNetwork || a.Is6(), a.String())
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		isBroadcast := n.hasBroadcast() && !a.Is6() && a == n.last()
		v = orFalse(!isNetwork && !isBroadcast, n.String())
	case "host":
		v = when(!isNetwork, n.String())
	case "ip/prefix":
		v = when(!isNetwork && n.hostBits() > 0, n.String())
	case "ip_netmask":
		v = when(!isNetwork && n.hostBits() > 0, a.String()+" "+n.netmask().String())
	case "broadcast":
		v = when(n.hasBroadcast(), n.last().String())
	case "":
		v = n.spelling()
	case "cidr":
		v = n.String()
	case "hostmask", "wildcard":
		v = n.hostmask().String()
	case "netmask":
		v = n.netmask().String()
	case "network", "network_id":
		v = n.first().String()
	case "network/prefix", "subnet":
		v = n.Masked().String()
	case "network_netmask":
		v = n.first().String() + " " + n.netmask().String()
	case "network_wildcard":
		v = n.first().String() + " " + n.hostmask().String()
	case "net":
		v = when(n.namesNetwork(), n.String())
	case "prefix":
		v = n.Bits()
	case "size":
		v = value.Int(n.size())
	case "version":
		v = n.version()
	case "type":
		v = "address"
		if n.namesNetwork() {
			v = "network"
		}
	default:
		return nil, false
	}
	return v, true
}

func (n network) selection(name string) (v value.Value, known bool) {
	a := n.Addr()
	if name == "bool" {
		return true, true
	}
	chosen, known := map[string]bool{
		"link-local": a.IsLinkLocalUnicast(), "lo": a.IsLoopback(), "loopback": a.IsLoopback(),
		"multicast": a.IsMulticast(), "unicast": !a.IsMulticast(),
		"private": name == "private" && isPrivate(a),
		"public":  name == "public" && !isPrivate(a) && !a.IsMulticast() && !isMask(a),
	}[name]
	return when(chosen, n.given), known
}

func (n network) neighbours(name string) (v value.Value, known bool) {
	first, last := n.usable()
	switch name {
	case "first_usable":
		v = first.String()
	case "last_usable":
		v = last.String()
	case "range_usable":
		v = first.String() + "-" + last.String()
	case "next_usable":
		v = n.step(1)
	case "previous_usable":
		v = n.step(-1)
	case "size_usable":
		return jinja.Operate("-", value.Int(n.size()), [...]int{1, 0, 2}[min(2, n.hostBits())]), true
	case "peer":
		if n.hostBits() > 2 || !n.isUsable(n.Addr()) {
			jinja.Fail("Not a point-to-point network")
		}
		v = first.String()
		if n.Addr() == first {
			v = last.String()
		}
	default:
		return nil, false
	}
	if !n.hasNetmask {
		jinja.Fail("Not a network address")
	}
	return when(n.hostBits() > 0, v), true
}

// step returns the usable address that lies some places away, or None.
func (n network) step(places int) value.Value {
	a := shift(n.Addr(), big.NewInt(int64(places)))
	return when(n.isUsable(a), a.String())
}

func (n network) conversion(name string) (v value.Value, known bool) {
	a := n.Addr()
	v = n.given
	switch name {
	case "int":
		v = value.Int(toInt(a))
		if n.hasNetmask {
			v = fmt.Sprintf("%v/%d", v, n.Bits())
		}
	case "ipv4", "v4":
		if a.Is6() {
			v = orFalse(a.Is4In6(), netip.PrefixFrom(a.Unmap(), n.Bits()-96).String())
		}
	case "ipv6", "v6":
		if a.Is4() {
			v = netip.PrefixFrom(netip.AddrFrom16(a.As16()), n.Bits()+96).String()
		}
	case "6to4":
		if b := a.AsSlice(); a.Is4() {
			v = orFalse(!n.namesNetwork(), fmt.Sprintf("2002:%x:%x::1/48", b[:2], b[2:]))
		} else {
			v = orFalse(within(a, "2002::/16"), v)
		}
	case "wrap":
		if a.Is6() {
			v = "[" + a.String() + "]"
			if n.hasNetmask {
				v = fmt.Sprintf("%v/%d", v, n.Bits())
			}
		}
	case "revdns":
		v = reverseName(a)
	default:
		return nil, false
	}
	return v, true
}

func reverseName(a netip.Addr) string {
	labels := strings.Split(a.String(), ".")
	zone := ".in-addr.arpa."
	if a.Is6() {
		labels = strings.Split(fmt.Sprintf("%x", a.AsSlice()), "")
		zone = ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

func subnet(c *jinja.Call) value.Value {
	n, ok := parse(c.In)
	question := jinja.Str(c.Or("query", ""))
	bits, err := strconv.Atoi(question)
	switch {
	case !ok:
		return false
	case question == "":
		return n.Masked().String()
	case err != nil:
		outer := mustParse(question)
		if !outer.covers(n) {
			jinja.Fail("%s is not in the subnet %s", n.Masked(), outer.Masked())
		}
		index := new(big.Int).Sub(toInt(n.first()), toInt(outer.first()))
		return index.Add(index.Rsh(index, uint(n.hostBits())), big.NewInt(1)).String()
	case bits < 0 || bits > n.Addr().BitLen():
		return false
	}
	index, indexed := new(big.Int).SetString(jinja.Str(c.Arg("index")), 10)
	switch {
	case n.hostBits() == 0: // the networks that hold an address, from the largest
		if indexed {
			picked, isBits := c.Run.Item(jinja.Range{Start: bits, Stop: n.Bits(), Step: 1}, value.Int(index)).(int)
			bits = picked
			if !isBits {
				return false
			}
		}
	case !indexed && bits < n.Bits():
		jinja.Fail("Requested subnet size of %d is invalid", bits)
	case !indexed:
		return powerOfTwo(bits - n.Bits()).String()
	case bits >= n.Bits():
		a, ok := n.nth(index.Lsh(index, uint(n.Addr().BitLen()-bits)))
		return orFalse(ok, netip.PrefixFrom(a, bits).String())
	}
	return netip.PrefixFrom(n.Addr(), bits).Masked().String()
}
