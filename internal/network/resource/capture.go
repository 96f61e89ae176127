package resource

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
)

// freeText stands for the last so many words of a line, with their spacing.
type freeText int

func lastWords(line string, n int) string {
	line = strings.TrimSpace(line)
	for range len(strings.Fields(line)) - n {
		line = strings.TrimSpace(line[len(strings.Fields(line)[0]):])
	}
	return line
}

// read takes a value from the start of words, and says how many it used. The types are:
//
//	int        a whole number
//	text       the rest of the line
//	quoted     a word, or several in double quotes
//	ip, ipv4   an address
//	masked     an IPv4 address and its mask, which is address/length in the data
//	prefix     an IPv6 address with its length
//	ipv6       one with or without, which is sent in lower case
//	interface  a name that is sent in full
func read(kind string, words []string) (v value.Value, used int) {
	word := words[0]
	switch kind {
	case "int":
		n, err := strconv.Atoi(word)
		return n, count(err == nil)
	case "text":
		return freeText(len(words)), len(words)
	case "quoted":
		if end := slices.IndexFunc(words, func(w string) bool { return strings.HasSuffix(w, `"`) }); word[0] == '"' && end >= 0 {
			return strings.Trim(strings.Join(words[:end+1], " "), `"`), end + 1
		}
	case "masked":
		if len(words) < 2 || !isIPv4(word) || !isIPv4(words[1]) {
			return nil, 0
		}
		length, bits := net.IPMask(netip.MustParseAddr(words[1]).AsSlice()).Size()
		return fmt.Sprint(word, "/", length), 2 * count(bits != 0)
	}
	_, _, ok := write(kind, word)
	return word, count(ok)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func isIPv4(word string) bool {
	address, err := netip.ParseAddr(word)
	return err == nil && address.Is4()
}

// write spells a value for the device, and for comparing.
func write(kind, v string) (text, canonical string, ok bool) {
	switch kind {
	case "text":
		return strings.TrimSpace(v), strings.TrimSpace(v), true
	case "quoted":
		if strings.Contains(v, " ") {
			v = `"` + strings.Trim(v, `"`) + `"`
		}
		return v, v, true
	case "masked":
		prefix, err := netip.ParsePrefix(v)
		if err != nil || !prefix.Addr().Is4() {
			return "", "", false
		}
		text = prefix.Addr().String() + " " + net.IP(net.CIDRMask(prefix.Bits(), 32)).String()
		return text, text, true
	case "ipv4":
		return v, v, isIPv4(v)
	case "ip":
		_, err := netip.ParseAddr(v)
		return v, conftree.CanonicalAddress(v), err == nil
	case "prefix":
		prefix, err := netip.ParsePrefix(v)
		return v, conftree.CanonicalAddress(v), err == nil && prefix.Addr().Is6()
	case "ipv6":
		return strings.ToLower(v), conftree.CanonicalAddress(v), strings.Count(v, ":") > 1 && !strings.Contains(v, " ")
	case "interface":
		full := conftree.InterfaceName(v)
		// cisco.ios writes this one in lower case, and playbooks may test for that.
		text = strings.Replace(full, "Loopback", "loopback", 1)
		numbered := strings.ContainsAny(v, "0123456789") && v[0] > '9'
		oneName := !strings.Contains(full, " ") && strings.Count(v, ":") < 2
		return text, strings.ToLower(full), numbered && oneName
	}
	allowed := !strings.Contains(kind, "|") || slices.Contains(strings.Split(kind, "|"), v)
	return v, v, allowed && !strings.Contains(v, " ")
}
