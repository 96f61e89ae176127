// Package ipaddr holds the filters and tests of ansible.utils that work on IP and MAC addresses.
package ipaddr

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A network is an address together with a prefix length; the address need not be its first.
type network struct {
	netip.Prefix
	given      value.Value // as it was written, unless that was a number
	hasNetmask bool
}

func toInt(a netip.Addr) *big.Int { return new(big.Int).SetBytes(a.AsSlice()) }

func fromInt(n *big.Int, bits int) (netip.Addr, bool) {
	if n.Sign() < 0 || n.BitLen() > bits {
		return netip.Addr{}, false
	}
	return netip.AddrFromSlice(n.FillBytes(make([]byte, bits/8)))
}

// shift returns the address n places after a, which is invalid if there is none.
func shift(a netip.Addr, n *big.Int) netip.Addr {
	shifted, _ := fromInt(new(big.Int).Add(toInt(a), n), a.BitLen())
	return shifted
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func parse(v value.Value) (network, bool) { return parseAs(v, 32) }

// parseAs reads a number as an address of at least the given width.
func parseAs(v value.Value, width int) (network, bool) {
	text := jinja.Str(v)
	address, mask, hasNetmask := strings.Cut(text, "/")
	a, err := netip.ParseAddr(address)
	n, isNumber := new(big.Int).SetString(address, 10)
	if isNumber {
		a, _ = fromInt(n, width)
		if !a.IsValid() {
			a, _ = fromInt(n, 128)
		}
	} else if err != nil || a.Zone() != "" {
		return network{}, false
	}
	bits := a.BitLen()
	if hasNetmask {
		bits = prefixLength(mask, a)
	}
	parsed := network{netip.PrefixFrom(a, bits), v, hasNetmask}
	if isNumber {
		parsed.given = parsed.spelling()
	}
	return parsed, parsed.IsValid() && jinja.Truth(v)
}

// prefixLength reads a length, a netmask or a hostmask. It is -1 for anything else.
func prefixLength(mask string, a netip.Addr) int {
	if bits, err := strconv.Atoi(mask); err == nil {
		return bits
	}
	given, _ := netip.ParseAddr(mask)
	for _, form := range []func(network) netip.Addr{network.netmask, network.hostmask} {
		for bits := 0; given.IsValid() && bits <= a.BitLen(); bits++ {
			if form(network{Prefix: netip.PrefixFrom(a, bits)}) == given {
				return bits
			}
		}
	}
	return -1
}

// spelling is the usual one, with a prefix length only if it was written with one.
func (n network) spelling() string {
	if n.hasNetmask {
		return n.String()
	}
	return n.Addr().String()
}

func (n network) hostBits() int { return n.Addr().BitLen() - n.Bits() }

func (n network) size() *big.Int { return powerOfTwo(n.hostBits()) }

func (n network) first() netip.Addr { return n.Masked().Addr() }

func (n network) last() netip.Addr { return shift(n.first(), toInt(n.hostmask())) }

func (n network) hostmask() netip.Addr {
	a, _ := fromInt(new(big.Int).Sub(n.size(), big.NewInt(1)), n.Addr().BitLen())
	return a
}

func (n network) netmask() netip.Addr {
	a, _ := fromInt(new(big.Int).Sub(powerOfTwo(n.Addr().BitLen()), n.size()), n.Addr().BitLen())
	return a
}

func (n network) hasBroadcast() bool { return n.hostBits() > 1 }

// usable returns the first and last address that a host may have.
func (n network) usable() (first, last netip.Addr) {
	if n.hasBroadcast() {
		return n.first().Next(), n.last().Prev()
	}
	return n.first(), n.last()
}

func (n network) isUsable(a netip.Addr) bool {
	first, last := n.usable()
	return n.hostBits() > 0 && a.IsValid() && a.Compare(first) >= 0 && a.Compare(last) <= 0
}

// nth returns an address by its index, counted from the end if that is negative.
func (n network) nth(index *big.Int) (netip.Addr, bool) {
	if index.Sign() < 0 {
		index = new(big.Int).Add(index, n.size())
	}
	a := shift(n.first(), index)
	return a, n.Contains(a)
}

func (n network) covers(other network) bool {
	return n.Bits() <= other.Bits() && n.Contains(other.Addr())
}

func within(a netip.Addr, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return netip.MustParsePrefix(p).Contains(a) })
}

// isPrivate follows IANA's registries of addresses that are not globally reachable.
func isPrivate(a netip.Addr) bool {
	return within(a, `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
		192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`) &&
		!within(a, "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28")
}

func isMask(a netip.Addr) bool { return prefixLength(a.String(), a) >= 0 }
