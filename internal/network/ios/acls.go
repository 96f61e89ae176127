package ios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/argspec"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
	"fixpoint/internal/value"
)

func acls() *resource.Resource {
	return &resource.Resource{Name: "acls", Summary: "Manage access lists.", Show: "show running-config | section access-list", Model: newAccessLists()}
}

// accessLists is the model of access lists, whose entries change by their sequence numbers.
type accessLists struct{ standard, extended resource.Pattern }

// An accessList is a list's facts, and what of its text they leave out.
type accessList struct {
	afi    string
	facts  *value.Dict
	unread string
}

// flags makes a choice of keywords that each set an option under path.
func flags(path, keywords string) string {
	choices := strings.Fields(keywords)
	for i, keyword := range choices {
		choices[i] += "{" + path + strings.ReplaceAll(keyword, "-", "_") + "}"
	}
	return strings.Join(choices, " | ")
}

func newAccessLists() accessLists {
	endpoint := strings.NewReplacer("@", "source").Replace
	const address = `(any{@.any} | host <@.host:ip> | object-group <@.object_group> | <@.address:ipv4> <@.wildcard_bits:ipv4> | <@.address:prefix>)`
	const ports = `[eq <@.port_protocol.eq> | gt <@.port_protocol.gt> | lt <@.port_protocol.lt> | neq <@.port_protocol.neq>
		| range <@.port_protocol.range.start> <@.port_protocol.range.end>]`
	const logging = `[log (<log.user_cookie:quoted>{log.set?} | {log.set}) | log-input (<log_input.user_cookie:quoted>{log_input.set?} | {log_input.set})]`
	tcp := "[" + strings.ReplaceAll(flags("protocol_options.tcp.", "ack established fin psh rst syn urg"), " | ", "] [") + "]"
	icmp := flags("protocol_options.icmp.", `administratively-prohibited alternate-address conversion-error dod-host-prohibited dod-net-prohibited echo
		echo-reply general-parameter-problem host-isolated host-precedence-unreachable host-redirect host-tos-redirect host-tos-unreachable host-unknown
		host-unreachable information-reply information-request mask-reply mask-request mobile-redirect net-redirect net-tos-redirect net-tos-unreachable
		net-unreachable network-unknown no-room-for-option option-missing packet-too-big parameter-problem port-unreachable precedence-unreachable
		protocol-unreachable reassembly-timeout redirect router-advertisement router-solicitation source-quench source-route-failed time-exceeded
		timestamp-reply timestamp-request traceroute ttl-exceeded unreachable`)
	return accessLists{
		standard: resource.Compile(`<grant:permit|deny> (` + endpoint(address) + ` | <source.host:ipv4>) ` + logging),
		extended: resource.Compile(`evaluate <evaluate> | <grant:permit|deny> <protocol> ` + endpoint(address+ports) + strings.ReplaceAll(address+ports, "@", "destination") +
			tcp + "[" + icmp + " | " + flags("protocol_options.igmp.", "dvmrp host-query host-report pim trace") + `] [dscp <dscp>] [fragments{enable_fragments}]
			[precedence <precedence>] [time-range <time_range>] [ttl (eq <ttl.eq:int> | gt <ttl.gt:int> | lt <ttl.lt:int> | neq <ttl.neq:int>
			| range <ttl.range.start:int> <ttl.range.end:int>)]` + logging),
	}
}

const bareProtocols = "ahp eigrp esp gre hbh ip ipinip ipv6 nos ospf pcp pim sctp udp"

func (m accessLists) Declare(spec *argspec.Spec) {
	family := resource.ListOption(spec, "config")
	afi := resource.Option(family, "afi")
	afi.Required, afi.Choices = true, []value.Value{"ipv4", "ipv6"}
	list := resource.ListOption(family, "acls")
	resource.Option(list, "name").Required = true
	resource.Option(list, "acl_type").Choices = []value.Value{"standard", "extended"}
	entry := resource.ListOption(list, "aces")
	m.extended.Declare(entry, nil)
	resource.Compile("<sequence:int> <protocol_options.protocol_number:int>"+" "+flags("protocol_options.", bareProtocols)).Declare(entry, nil)
	remarks := resource.Option(entry, "remarks")
	remarks.Type, remarks.Elements = argspec.List, argspec.Str
}

// kindOf tells a numbered list's type by its number.
func kindOf(name string) string {
	if n, err := strconv.Atoi(name); err == nil && (n < 100 || n >= 1300 && n < 2000) {
		return "standard"
	}
	return "extended"
}

func (m accessLists) parse(text string) (lists []*accessList) {
	for _, node := range conftree.Parse(text).Children {
		var afi, kind, name string
		entries := node.Lines()
		switch words := strings.Fields(node.Text); {
		case len(words) == 4 && strings.HasPrefix(node.Text, "ip access-list ") && (words[2] == "standard" || words[2] == "extended"):
			afi, kind, name = "ipv4", words[2], words[3]
		case len(words) == 3 && strings.HasPrefix(node.Text, "ipv6 access-list "):
			afi, name = "ipv6", words[2]
		case len(words) > 2 && words[0] == "access-list":
			afi, kind, name, entries = "ipv4", kindOf(words[1]), words[1], []string{strings.Join(words[2:], " ")}
		default:
			continue
		}
		list := findList(lists, afi, name)
		if list == nil {
			list = &accessList{afi: afi, facts: picked(value.NewDict("name", name, "acl_type", kind), "name", "acl_type")}
			lists = append(lists, list)
		}
		for _, entry := range entries {
			m.parseEntry(list, entry)
		}
	}
	slices.SortStableFunc(lists, func(a, b *accessList) int { return cmp.Compare(a.afi+a.facts.Text("name"), b.afi+b.facts.Text("name")) })
	return lists
}

func findList(lists []*accessList, afi, name string) *accessList {
	if i := slices.IndexFunc(lists, func(l *accessList) bool { return l.afi == afi && l.facts.Text("name") == name }); i >= 0 {
		return lists[i]
	}
	return nil
}

func (m accessLists) pattern(list *accessList) resource.Pattern {
	if list.facts.Text("acl_type") == "standard" {
		return m.standard
	}
	return m.extended
}

// parseEntry adds a line to a list. Remarks belong to the entry that follows them.
func (m accessLists) parseEntry(list *accessList, line string) {
	entry := value.NewDict()
	first, rest, _ := strings.Cut(strings.TrimPrefix(line, "sequence "), " ")
	if n, err := strconv.Atoi(first); err == nil {
		line = rest
		entry.Set("sequence", n)
	}
	entries := resource.Items(list.facts.Get("aces"))
	if last := len(entries) - 1; last >= 0 && !entries[last].Has("grant") && !entries[last].Has("evaluate") {
		entries, entry = entries[:last], value.Merge(entries[last], entry)
	}
	if remark, ok := strings.CutPrefix(line, "remark "); ok {
		entry.Set("remarks", value.NewList(append(entry.List("remarks").Items(), remark)...))
	} else if data, _ := m.pattern(list).Parse(line); data != nil {
		entry.Update(data)
	} else {
		list.unread = line
		return
	}
	list.facts.Set("aces", value.ListOf(append(entries, entry)))
}

func portPaths(options ...string) (paths []string) {
	for _, option := range options {
		paths = append(paths, "source.port_protocol."+option, "destination.port_protocol."+option)
	}
	return paths
}

func (m accessLists) Parse(text string) value.Value {
	families := value.NewList()
	for _, list := range m.parse(text) {
		if families.Len() == 0 || families.At(families.Len()-1).(*value.Dict).Text("afi") != list.afi {
			families.Append(value.NewDict("afi", list.afi, "acls", value.NewList()))
		}
		families.At(families.Len() - 1).(*value.Dict).List("acls").Append(list.facts)
	}
	if families.Len() == 0 {
		return value.NewDict() // as cisco.ios has it
	}
	return families
}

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
		switch {
		case state == resource.Overridden && family < 0, state == resource.Deleted && (len(families) == 0 || listed || family >= 0 && !families[family].Is("acls")):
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
		if data.Set("protocol", cmp.Or(data.Text("protocol"), protocol)); value.TypeName(options) != "dict" {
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
	return e.rule.Canonical == want.rule.Canonical && (want.sequence == e.sequence || want.sequence == 0 || e.sequence == 0) &&
		(slices.Equal(e.remarks, want.remarks) || merging && want.remarks == nil)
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
		if merging || !reorder && slices.ContainsFunc(wanted, func(want entry) bool { return e.satisfies(want, false) }) {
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
