package ios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

// An entry is rendered, apart from its sequence number.
type entry struct {
	sequence int
	rule     resource.Line
	remarks  []string
}

func (m accessLists) entries(list *accessList) (entries []entry, err error) {
	for _, data := range resource.Items(list.facts.Get("aces")) {
		data = normalizeEntry(data)
		e := entry{}
		e.sequence, _ = data.Get("sequence").(int)
		e.rule, _ = m.pattern(list).Render(data, nil)
		for _, remark := range data.List("remarks").All() {
			e.remarks = append(e.remarks, value.Str(remark))
		}
		if unsaid := resource.Unsaid(data, "", []resource.Line{e.rule}, "sequence"); unsaid != "" {
			return nil, resource.UnsaidError(list.header(), unsaid)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// normalizeEntry writes an entry as the device would show it.
func normalizeEntry(data *value.Dict) *value.Dict {
	data = data.Copy()
	for protocol, options := range data.Dict("protocol_options").Named() {
		if protocol == "protocol_number" {
			protocol = value.Str(options)
		}
		data.Set("protocol", cmp.Or(data.Text("protocol"), protocol))
		if value.TypeName(options) != "dict" {
			data.Delete("protocol_options")
		}
	}
	for _, side := range []string{"source", "destination"} {
		if end := data.Dict(side); end.Has("address") && cmp.Or(end.Text("wildcard_bits"), "0.0.0.0") == "0.0.0.0" && !strings.Contains(end.Text("address"), "/") {
			data.Set(side, value.Merge(picked(end, "port_protocol"), value.NewDict("host", end.Get("address"))))
		}
	}
	for _, path := range portPaths("eq", "gt", "lt", "neq", "range.start", "range.end") {
		if name := portName(data.Text("protocol"), value.Str(resource.Get(data, path))); name != "" {
			resource.Put(data, path, name)
		}
	}
	return data
}

// portName is the name that IOS prints in place of a port's number.
func portName(protocol, port string) string {
	names := map[string]string{
		"tcp": `7 echo 9 discard 13 daytime 19 chargen 20 ftp-data 21 ftp 23 telnet 25 smtp 37 time 43 whois 49 tacacs 53 domain 70 gopher 79 finger 80 www
			101 hostname 109 pop2 110 pop3 111 sunrpc 113 ident 119 nntp 135 msrpc 179 bgp 194 irc 496 pim-auto-rp 512 exec 513 login 514 cmd 515 lpd 517 talk
			540 uucp 543 klogin 544 kshell`,
		"udp": `7 echo 9 discard 37 time 42 nameserver 49 tacacs 53 domain 67 bootps 68 bootpc 69 tftp 111 sunrpc 123 ntp 137 netbios-ns 138 netbios-dgm
			139 netbios-ss 161 snmp 162 snmptrap 177 xdmcp 195 dnsix 434 mobile-ip 496 pim-auto-rp 500 isakmp 512 biff 513 who 514 syslog 517 talk 520 rip
			4500 non500-isakmp`,
	}
	table := strings.Fields(names[protocol])
	if i := slices.Index(table, port); i >= 0 && i%2 == 0 {
		return table[i+1]
	}
	return ""
}

func (e entry) lines(afi string) (lines []string) {
	before, after := "", ""
	if e.sequence != 0 && afi == "ipv6" {
		after = fmt.Sprint(" sequence ", e.sequence)
	} else if e.sequence != 0 {
		before = fmt.Sprint(e.sequence, " ")
	}
	for _, remark := range e.remarks {
		lines = append(lines, before+"remark "+remark)
	}
	if e.rule.Text != "" {
		lines = append(lines, before+e.rule.Text+after)
	}
	return lines
}

func (e entry) unnumbered() bool { return e.sequence == 0 }

// satisfies reports whether the device's entry is the wanted one, as far as both have numbers.
func (e entry) satisfies(want entry, merging bool) bool {
	sameSequence := want.sequence == e.sequence || want.unnumbered() || e.unnumbered()
	keepsRemarks := merging && want.remarks == nil
	sameRemarks := keepsRemarks || slices.Equal(e.remarks, want.remarks)
	return e.rule.Canonical == want.rule.Canonical && sameSequence && sameRemarks
}

// mergeEntries returns the wanted entries that the device lacks, or has too late in the list.
func mergeEntries(wanted, present []entry) (added []entry, err error) {
	found := make([]bool, len(wanted))
	previous := 0
	for _, have := range present {
		// Where the device prints no numbers, an entry has its wanted one if that fits its place, and else the next ten.
		number := cmp.Or(have.sequence, previous-previous%10+10)
		for i, want := range wanted {
			fits := want.unnumbered() || want.sequence > previous || !have.unnumbered()
			if fits && have.satisfies(want, true) {
				found[i] = true
				number = cmp.Or(want.sequence, number)
			}
		}
		previous = number
	}
	for i, want := range wanted {
		if found[i] {
			continue
		}
		if !want.unnumbered() && slices.ContainsFunc(present, func(have entry) bool { return have.sequence == want.sequence }) {
			return nil, fmt.Errorf("has another entry %d: merged cannot change one, so use replaced or overridden", want.sequence)
		}
		added = append(added, want)
	}
	return added, nil
}

// replaceEntries makes the device's entries the wanted ones, in their order.
func replaceEntries(wanted, present []entry) (removed, added []entry) {
	same := func(have, want entry) bool { return have.satisfies(want, false) }
	if slices.ContainsFunc(wanted, entry.unnumbered) {
		// The order is the task's. What follows the device's entries can be appended.
		if len(present) <= len(wanted) && slices.EqualFunc(present, wanted[:len(present)], same) {
			return nil, wanted[len(present):]
		}
		return present, wanted
	}
	if slices.ContainsFunc(present, func(e entry) bool { return e.unnumbered() && e.rule.Text != "" }) {
		// The device keeps its numbers to itself, so nothing can be put between its entries.
		inOrder := slices.SortedStableFunc(slices.Values(wanted), func(a, b entry) int { return cmp.Compare(a.sequence, b.sequence) })
		if slices.EqualFunc(present, inOrder, same) {
			return nil, nil
		}
		return present, wanted
	}
	var displaced, unwanted []entry
	for _, want := range wanted {
		if slices.ContainsFunc(present, func(have entry) bool { return same(have, want) }) {
			continue
		}
		added = append(added, want)
		if i := slices.IndexFunc(present, func(have entry) bool { return have.sequence == want.sequence }); i >= 0 {
			displaced = append(displaced, present[i])
		}
	}
	for _, have := range present {
		if !slices.ContainsFunc(wanted, func(want entry) bool { return same(have, want) || have.sequence == want.sequence }) {
			unwanted = append(unwanted, have)
		}
	}
	return append(displaced, unwanted...), added
}
