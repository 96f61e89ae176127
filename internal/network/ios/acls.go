package ios

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
	"fixpoint/internal/network/resource"
)

func acls() resource.Model { return newAccessLists() }

// accessLists is the model of access lists, whose entries change by their sequence numbers.
type accessLists struct{ standard, extended resource.Pattern }

// An accessList is a list's facts, and what of its text they leave out.
type accessList struct {
	afi    string
	facts  *value.Dict
	unread []string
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
	afi.Required = true
	afi.Choices = []value.Value{"ipv4", "ipv6"}
	list := resource.ListOption(family, "acls")
	resource.Option(list, "name").Required = true
	resource.Option(list, "acl_type").Choices = []value.Value{"standard", "extended"}
	entry := resource.ListOption(list, "aces")
	m.extended.Declare(entry, nil)
	resource.Compile("<sequence:int> <protocol_options.protocol_number:int>"+" "+flags("protocol_options.", bareProtocols)).Declare(entry, nil)
	remarks := resource.Option(entry, "remarks")
	remarks.Type = argspec.List
	remarks.Elements = argspec.Str
}

// kindOf tells a numbered list's type by its number.
func kindOf(name string) string {
	n, err := strconv.Atoi(name)
	expanded := n >= 1300 && n < 2000
	standard := n < 100 || expanded
	if err == nil && standard {
		return "standard"
	}
	return "extended"
}

func (m accessLists) parse(text string) (lists []*accessList) {
	for _, node := range conftree.Parse(text).Children {
		var afi, kind, name string
		entries := node.Lines()
		switch words := strings.Fields(node.Text); {
		case len(words) == 4 && strings.HasPrefix(node.Text, "ip access-list ") && slices.Contains([]string{"standard", "extended"}, words[2]):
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
		list.unread = append(list.unread, line)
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

func (m accessLists) Parse(text string) (_ value.Value, unread []string) {
	families := value.NewList()
	for _, list := range m.parse(text) {
		unread = append(unread, list.unread...)
		if families.Len() == 0 || families.At(families.Len()-1).(*value.Dict).Text("afi") != list.afi {
			families.Append(value.NewDict("afi", list.afi, "acls", value.NewList()))
		}
		families.At(families.Len() - 1).(*value.Dict).List("acls").Append(list.facts)
	}
	if families.Len() == 0 {
		return value.NewDict(), nil
	}
	return families, unread
}

func (accessLists) Slot(header, line string) string {
	if !strings.Contains(header, "access-list ") {
		return ""
	}
	return line
}
