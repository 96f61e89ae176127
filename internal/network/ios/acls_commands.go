package ios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/resource"
)

func (l *accessList) header() string {
	if l.afi == "ipv6" {
		return "ipv6 access-list " + l.facts.Text("name")
	}
	return "ip access-list " + l.facts.Text("acl_type") + " " + l.facts.Text("name")
}

func (m accessLists) Commands(state string, config value.Value, text string) ([]resource.Command, error) {
	present, families := m.parse(text), resource.Items(config)
	var first, changes, last []string
	var wanted []*accessList
	for _, family := range families {
		for _, facts := range resource.Items(family.Get("acls")) {
			wanted = append(wanted, &accessList{afi: family.Text("afi"), facts: facts.Copy()})
		}
	}
	for _, have := range present {
		family := slices.IndexFunc(families, func(family *value.Dict) bool { return family.Text("afi") == have.afi })
		listed := findList(wanted, have.afi, have.facts.Text("name")) != nil
		wholeFamily := family >= 0 && !families[family].Is("acls")
		named := len(families) == 0 || listed || wholeFamily
		switch {
		case state == resource.Overridden && family < 0, state == resource.Deleted && named:
			first = append(first, resource.Negate(have.header()))
		case state == resource.Overridden && !listed:
			last = append(last, resource.Negate(have.header()))
		}
	}
	for i := 0; i < len(wanted) && state != resource.Deleted; i++ {
		lines, err := m.change(state, wanted[i], findList(present, wanted[i].afi, wanted[i].facts.Text("name")))
		if err != nil {
			return nil, err
		}
		changes = append(changes, lines...)
	}
	return resource.Plain(slices.Concat(first, changes, last)...), nil
}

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

// satisfies reports whether the device's entry is the wanted one.
func (e entry) satisfies(want entry, merging bool) bool {
	sameSequence := want.sequence == e.sequence || want.sequence == 0 || e.sequence == 0
	keepsRemarks := merging && want.remarks == nil
	sameRemarks := keepsRemarks || slices.Equal(e.remarks, want.remarks)
	return e.rule.Canonical == want.rule.Canonical && sameSequence && sameRemarks
}

func (m accessLists) change(state string, want, have *accessList) (lines []string, err error) {
	exists, merging := have != nil, state == resource.Merged
	if !exists {
		have = &accessList{afi: want.afi}
	}
	if want.afi == "ipv4" {
		want.facts.Set("acl_type", cmp.Or(want.facts.Text("acl_type"), have.facts.Text("acl_type"), kindOf(want.facts.Text("name"))))
	}
	if have.unread != "" {
		return nil, fmt.Errorf("%s has an entry that this module cannot read, so it is left alone: %s", have.header(), have.unread)
	} else if exists && want.header() != have.header() {
		return nil, fmt.Errorf("the device has %s: delete it before giving it another type", have.header())
	}
	wanted, err := m.entries(want)
	present, _ := m.entries(have) // they have just been parsed
	if err != nil {
		return nil, err
	}
	// Without numbers the order is the meaning, so where that differs every entry goes.
	reorder := !merging && slices.ContainsFunc(wanted, func(e entry) bool { return e.sequence == 0 }) &&
		!slices.EqualFunc(present, wanted[:min(len(present), len(wanted))], func(e, want entry) bool { return e.satisfies(want, false) })
	var kept []entry
	for _, e := range present {
		stillWanted := !reorder && slices.ContainsFunc(wanted, func(want entry) bool { return e.satisfies(want, false) })
		if merging || stillWanted {
			kept = append(kept, e)
			continue
		}
		for _, line := range e.lines(want.afi) {
			lines = append(lines, resource.Negate(line))
		}
	}
	for _, e := range wanted {
		taken := slices.IndexFunc(kept, func(have entry) bool { return e.sequence != 0 && have.sequence == e.sequence })
		switch {
		case slices.ContainsFunc(kept, func(have entry) bool { return have.satisfies(e, merging) }):
		case taken >= 0:
			return nil, fmt.Errorf("%s has another entry %d: merged cannot change one, so use replaced or overridden", want.header(), e.sequence)
		default:
			lines = append(lines, e.lines(want.afi)...)
		}
	}
	if len(lines) == 0 && exists {
		return nil, nil
	}
	return append([]string{want.header()}, lines...), nil
}
