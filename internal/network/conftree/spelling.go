package conftree

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// These are the keywords that commands start with. Only a word in one of these places is ever taken
// for an abbreviation, since a name or a description may be the start of another. A phrase ends in *
// if an interface follows, in @ if a name does, and in " if free text does. It starts with - if it is off
// by default, and with -- if it is so under each interface.
const phrases = `
-interface *, --shutdown, --description ", hostname, banner, remark ", name ", alias ", speed, duplex, mtu, bandwidth, delay, keepalive, encapsulation dot1Q,
load-interval, channel-group, channel-protocol, standby, vrrp, vlan, state, exit, exit-address-family, address-family ipv4, address-family ipv6,
ip address, ip address dhcp, --ip helper-address, --ip access-group @, -ip access-list standard @, -ip access-list extended @, -ip route, ip route-cache,
ip routing, ip redirects, ip unreachables, ip unnumbered *, ip proxy-arp, ip mtu, ip cef, -ip name-server, ip domain name, ip domain lookup, ip domain-name, ip domain-lookup,
ip default-gateway, ip dhcp snooping, ip dhcp pool, ip dhcp excluded-address, ip nat inside, ip nat outside, ip ospf cost, ip ospf network point-to-point,
ip ospf priority, ip ospf hello-interval, ip ospf dead-interval, ip ospf area, -ip prefix-list @, ip ssh version, ip ssh time-out, ip ssh source-interface *,
ip http server, ip http secure-server, ip source-route, ip vrf, ipv6 address, ipv6 enable, -ipv6 route, ipv6 router, ipv6 unicast-routing, -ipv6 access-list @,
switchport mode access, switchport mode trunk, switchport access vlan, switchport voice vlan, switchport nonegotiate, switchport port-security,
switchport trunk allowed vlan, switchport trunk native vlan, switchport trunk encapsulation dot1q, spanning-tree portfast, spanning-tree bpduguard enable,
spanning-tree bpdufilter enable, spanning-tree mode, spanning-tree guard root, spanning-tree vlan, service-policy input, service-policy output,
service password-encryption, service timestamps, router ospf, router ospfv3, router bgp, router eigrp, router rip, router-id, -route-map @, redistribute static,
redistribute connected, network, net, neighbor, area, passive-interface *, passive-interface default, default-information originate, default-metric,
maximum-paths, log-adjacency-changes, log, auto-cost reference-bandwidth, -logging host, logging buffered, logging console, logging trap, logging synchronous,
logging source-interface *, login local, line vty, line con, line aux, transport input, transport output, exec, exec-timeout, access-class, -access-list @,
-ntp server, -ntp peer, ntp source *, -snmp-server community, -snmp-server host, -snmp-server location ", -snmp-server contact ", snmp trap, -username @,
tunnel source *, tunnel destination, tunnel mode, vrf definition, vrf forwarding, cdp enable, cdp run, lldp run, permit, deny, match, set, class, class-map, policy-map`

type keyword struct {
	next map[string]*keyword

	beforeInterface, beforeName, beforeText bool
	isOff, ofInterface                      bool
}

var keywords = sync.OnceValue(func() *keyword {
	root := &keyword{}
	for phrase := range strings.SplitSeq(phrases, ",") {
		phrase, isOff := strings.CutPrefix(strings.TrimSpace(phrase), "-")
		phrase, ofInterface := strings.CutPrefix(phrase, "-")
		at := root
		for word := range strings.FieldsSeq(phrase) {
			if slices.Contains([]string{"*", "@", `"`}, word) {
				at.beforeInterface = word == "*"
				at.beforeName = word == "@"
				at.beforeText = word == `"`
				break
			}
			if at.next == nil {
				at.next = map[string]*keyword{}
			}
			if at.next[word] == nil {
				at.next[word] = &keyword{}
			}
			at = at.next[word]
		}
		at.isOff = at.isOff || isOff
		at.ofInterface = at.ofInterface || ofInterface
	}
	return root
})

// expand returns the one keyword after k that word can stand for.
func (k *keyword) expand(word string) (full string, ok bool) {
	word = strings.ToLower(word)
	if k.next[word] != nil {
		return word, true
	}
	for candidate := range k.next {
		if len(word) > 1 && strings.HasPrefix(strings.ToLower(candidate), word) {
			if full != "" {
				return "", false
			}
			full = candidate
		}
	}
	return full, full != ""
}

// Canonical spells a line with its leading keywords and its interface in full, and single spaces.
func Canonical(text string) string {
	rest, at := strings.TrimSpace(text), keywords()
	var words []string
	for rest != "" && !at.beforeText {
		word, after, _ := strings.Cut(rest, " ")
		if full, ok := at.expand(word); ok {
			word, at = full, at.next[full]
		} else if words != nil || word != "no" {
			break
		}
		words, rest = append(words, word), strings.TrimSpace(after)
	}
	if at.beforeText {
		return strings.TrimSpace(strings.Join(append(words, rest), " "))
	}
	if full := InterfaceName(rest); at.beforeInterface && full != rest {
		rest = full
	}
	for word := range strings.FieldsSeq(rest) {
		if len(words) > 1 && words[len(words)-1] == "description" {
			return strings.Join(words, " ") + rest[strings.Index(rest, " description ")+len(" description"):]
		}
		words = append(words, CanonicalAddress(word))
	}
	return strings.Join(words, " ")
}

// CanonicalAddress spells an IPv6 address or prefix one way, and leaves any other word alone.
func CanonicalAddress(word string) string {
	if strings.Count(word, ":") < 2 {
		return word
	}
	text, length, isPrefix := strings.Cut(word, "/")
	address, err := netip.ParseAddr(text)
	if err != nil {
		return word
	} else if isPrefix {
		return address.String() + "/" + length
	}
	return address.String()
}

// leadingKeywords returns the known keywords that a canonical line starts with, and the last of them.
func leadingKeywords(line string) (phrase string, last *keyword) {
	at, words := keywords(), strings.Fields(line)
	n := 0
	for ; n < len(words) && at.next[words[n]] != nil; n++ {
		at = at.next[words[n]]
	}
	return strings.Join(words[:n], " "), at
}

// InterfaceName spells out a name such as Gi0/1. One that is not known, or could be two, is left alone.
func InterfaceName(name string) string {
	kinds := []string{
		"AppGigabitEthernet", "BDI", "BVI", "Cellular", "Dialer", "Ethernet", "FastEthernet", "FiveGigabitEthernet", "FiftyGigE", "FortyGigabitEthernet",
		"FourHundredGigE", "GigabitEthernet", "HundredGigE", "Loopback", "Multilink", "Null", "nve", "Port-channel", "Serial", "TenGigabitEthernet",
		"Tunnel", "TwentyFiveGigE", "TwoGigabitEthernet", "Virtual-Template", "VirtualPortGroup", "Vlan",
	}
	split := strings.IndexAny(name, "0123456789")
	if split < 1 || strings.Trim(name[split:], "0123456789/.:") != "" {
		return name
	}
	typed := strings.ToLower(strings.TrimSpace(name[:split]))
	// IOS itself prints these, although they are the start of two names.
	ambiguous := map[string]string{"fo": "forty", "fi": "five", "tw": "two", "f": "fa"}
	if usual, ok := ambiguous[typed]; ok {
		typed = usual
	}
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return !strings.HasPrefix(strings.ToLower(kind), typed) })
	if len(kinds) != 1 {
		return name
	}
	return kinds[0] + name[split:]
}
