package firewall

import (
	"slices"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// A Rule says which packets are meant, and what becomes of them. A value that starts with ! is negated.
type Rule struct {
	Protocol         string    `arg:"protocol" doc:"Such as tcp."`
	Source           string    `arg:"source" doc:"The sender's address or network."`
	Destination      string    `arg:"destination" doc:"The receiver's address or network."`
	SourceRange      string    `arg:"src_range" doc:"The sender's addresses, as first-last."`
	DestinationRange string    `arg:"dst_range" doc:"The receiver's addresses, as first-last."`
	SourcePort       string    `arg:"source_port" doc:"The sender's port, or first:last."`
	DestinationPort  string    `arg:"destination_port" doc:"The receiver's port, or first:last."`
	DestinationPorts []string  `arg:"destination_ports" default:"" doc:"Several of them."`
	In               string    `arg:"in_interface" doc:"Where the packet came in."`
	Out              string    `arg:"out_interface" doc:"Where it leaves."`
	Match            []string  `arg:"match" default:"" doc:"Extensions to load."`
	States           []string  `arg:"ctstate" default:"" doc:"States of the connection, such as NEW."`
	TCPFlags         *TCPFlags `arg:"tcp_flags" doc:"TCP flags to test."`
	Syn              string    `arg:"syn" default:"ignore" choices:"ignore,match,negate" doc:"Whether the packet opens a connection."`
	Fragment         string    `arg:"fragment" doc:"Passed to -f."`
	ICMPType         string    `arg:"icmp_type" doc:"The type of ICMP message."`
	Set              string    `arg:"match_set" doc:"An ipset."`
	SetFlags         string    `arg:"match_set_flags" choices:"src|dst|src,dst|dst,src|dst,dst|src,src" doc:"What to look up in it."`
	Limit            string    `arg:"limit" doc:"The highest rate, such as 5/minute."`
	LimitBurst       string    `arg:"limit_burst" doc:"How many packets may exceed it."`
	User             string    `arg:"uid_owner" doc:"The sending user."`
	Group            string    `arg:"gid_owner" doc:"The sending group."`
	Comment          string    `arg:"comment" doc:"Kept with the rule."`
	Counters         string    `arg:"set_counters" doc:"What the rule's counters start at."`

	Jump          string `arg:"jump" doc:"The target, such as ACCEPT, or a chain."`
	Goto          string `arg:"goto" doc:"A chain to go on in, without coming back."`
	RejectWith    string `arg:"reject_with" doc:"The answer of REJECT, which it implies."`
	Gateway       string `arg:"gateway" doc:"Where TEE sends its copy."`
	LogPrefix     string `arg:"log_prefix" doc:"How the line of LOG starts."`
	LogLevel      string `arg:"log_level" choices:"0,1,2,3,4,5,6,7,emerg,alert,crit,error,warning,notice,info,debug" doc:"Its level."`
	ToDestination string `arg:"to_destination" doc:"The new receiver, for DNAT."`
	ToSource      string `arg:"to_source" doc:"The new sender, for SNAT."`
	ToPorts       string `arg:"to_ports" doc:"The new port, for REDIRECT."`
	DSCP          string `arg:"set_dscp_mark" doc:"The value that DSCP sets."`
	DSCPClass     string `arg:"set_dscp_mark_class" doc:"The class that DSCP sets."`
}

// TCPFlags tests some flags of a packet.
type TCPFlags struct {
	Examined []string `arg:"flags" doc:"Those to look at."`
	Set      []string `arg:"flags_set" doc:"Those of them that must be set."`
}

// emptyOption returns an option of the rule that is given as empty text, or "".
func emptyOption(args *value.Dict) string {
	for _, option := range argspec.Of(new(Rule)).Options {
		if option.Type != argspec.List && args.Get(option.Name) == "" {
			return option.Name
		}
	}
	return ""
}

// A clause is one flag of iptables with its value. It is left out if that is empty.
type clause struct {
	extension string // to load first
	flag      string
	value     string
	more      string // a second value
}

// words returns the rule as iptables takes it. Playbooks see the order, in the result and in the saved rules.
func (r Rule) words(ipVersion string) (words []string) {
	for _, c := range r.clauses(ipVersion) {
		if c.value == "" {
			continue
		}
		if c.extension != "" {
			words = append(words, "-m", c.extension)
		}
		text, negated := strings.CutPrefix(c.value, "!")
		if negated {
			words = append(words, "!")
		}
		words = append(words, slices.DeleteFunc([]string{c.flag, text, c.more}, func(word string) bool { return word == "" })...)
	}
	return words
}

func (r Rule) clauses(ipVersion string) []clause {
	only := func(holds bool, text string) string {
		if holds {
			return text
		}
		return ""
	}
	loaded := func(extension string) bool { return slices.Contains(r.Match, extension) }
	clauses := []clause{{flag: "-p", value: r.Protocol}, {flag: "-s", value: r.Source}, {flag: "-d", value: r.Destination}}
	for _, extension := range r.Match {
		clauses = append(clauses, clause{flag: "-m", value: extension})
	}
	if flags := r.TCPFlags; flags != nil {
		clauses = append(clauses, clause{flag: "--tcp-flags", value: strings.Join(flags.Examined, ","), more: strings.Join(flags.Set, ",")})
	}
	states := clause{extension: only(!loaded("conntrack"), "conntrack"), flag: "--ctstate", value: strings.Join(r.States, ",")}
	if loaded("state") && !loaded("conntrack") {
		states = clause{flag: "--state", value: states.value}
	}
	dscp := only(!strings.EqualFold(r.Jump, "dscp"), "DSCP")
	return append(clauses, []clause{
		{flag: "-j", value: r.Jump},
		{flag: "--gateway", value: only(strings.EqualFold(r.Jump, "tee"), r.Gateway)},
		{flag: "--log-prefix", value: r.LogPrefix},
		{flag: "--log-level", value: r.LogLevel},
		{flag: "--to-destination", value: r.ToDestination},
		{extension: "multiport", flag: "--dports", value: strings.Join(r.DestinationPorts, ",")},
		{flag: "--to-source", value: r.ToSource},
		{flag: "-g", value: r.Goto},
		{flag: "-i", value: r.In},
		{flag: "-o", value: r.Out},
		{flag: "-f", value: r.Fragment},
		{flag: "-c", value: r.Counters},
		{flag: "--source-port", value: r.SourcePort},
		{flag: "--destination-port", value: r.DestinationPort},
		{flag: "--to-ports", value: r.ToPorts},
		{flag: "--set-dscp", value: r.DSCP},
		{flag: "--set-dscp-class", value: r.DSCPClass},
		{flag: "-j", value: only(r.DSCP != "" || r.DSCPClass != "", dscp)},
		{value: map[string]string{"match": "--syn", "negate": "!--syn"}[r.Syn]},
		states,
		{flag: "-m", value: only(!loaded("iprange") && r.SourceRange+r.DestinationRange != "", "iprange")},
		{flag: "--src-range", value: r.SourceRange},
		{flag: "--dst-range", value: r.DestinationRange},
		{extension: only(!loaded("set"), "set"), flag: "--match-set", value: r.Set, more: r.SetFlags},
		{flag: "-m", value: only(r.Limit+r.LimitBurst != "", "limit")},
		{flag: "--limit", value: r.Limit},
		{flag: "--limit-burst", value: r.LimitBurst},
		{extension: "owner", flag: "--uid-owner", value: r.User},
		{extension: "owner", flag: "--gid-owner", value: r.Group},
		{flag: "-j", value: only(r.Jump == "" && r.RejectWith != "", "REJECT")},
		{flag: "--reject-with", value: r.RejectWith},
		{flag: map[string]string{"ipv4": "--icmp-type", "ipv6": "--icmpv6-type", "both": "--icmp-type --icmpv6-type"}[ipVersion], value: r.ICMPType},
		{extension: "comment", flag: "--comment", value: r.Comment},
	}...)
}
