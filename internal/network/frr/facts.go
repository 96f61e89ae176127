// Package frr reads the facts of FRRouting, under the names that frr.frr gives them.
package frr

import (
	"regexp"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/conftree"
)

// find returns the pattern's first group, or nil.
func find(text, pattern string) value.Value {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return nil
}

// VersionFacts are the subset default.
func VersionFacts(show func(string) string) *value.Dict {
	text := show("show version")
	return value.NewDict("system", "frr", "api", "cliconf", "version", find(text, `FRRouting (\S+)`), "hostname", find(text, `FRRouting \S+ \(([^)]*)\)`))
}

// HardwareFacts are the subset hardware: what each daemon's allocator reports.
func HardwareFacts(show func(string) string) *value.Dict {
	daemons := value.NewDict()
	for _, report := range strings.Split(show("show memory"), "Memory statistics for ")[1:] {
		name, rest, _ := strings.Cut(report, ":")
		figures := value.NewDict()
		for _, row := range regexp.MustCompile(`(?m)^  ([A-Z][a-z ]+): +(.+)$`).FindAllStringSubmatch(rest, -1) {
			figures.Set(strings.ReplaceAll(strings.ToLower(row[1]), " ", "_"), row[2])
		}
		daemons.Set(name, figures)
	}
	return value.NewDict("mem_stats", daemons)
}

// InterfaceFacts are the subset interfaces.
func InterfaceFacts(show func(string) string) *value.Dict {
	ports := value.NewDict()
	facts := value.NewDict("interfaces", ports, "all_ipv4_addresses", value.NewList(), "all_ipv6_addresses", value.NewList())
	for _, block := range conftree.Parse(show("show interface")).Children {
		name, isPort := find(block.Text, `^Interface (\S+)`).(string)
		if !isPort {
			continue
		}
		text := block.String()
		port := value.NewDict("operstatus", find(block.Text, ` is (\w+)`), "lineprotocol", find(block.Text, `protocol is (\S+)`),
			"description", find(text, `Description: (.+)`), "macaddress", find(text, `HWaddr: (\S+)`), "type", find(text, `Type: (\S+)`),
			"vrf", find(text, `vrf: (\S+)`), "mtu", find(text, `mtu (\d+)`), "bandwidth", find(text, `bandwidth (\d+)`),
			"ipv4", value.NewList(), "ipv6", value.NewList())
		for _, row := range regexp.MustCompile(`(?m)^inet(6?) (\S+)/(\d+)`).FindAllStringSubmatch(text, -1) {
			family := "ipv4"
			if row[1] != "" {
				family = "ipv6"
			}
			port.List(family).Append(value.NewDict("address", row[2], "subnet", row[3]))
			facts.List("all_" + family + "_addresses").Append(row[2])
		}
		ports.Set(name, port)
	}
	if neighbors := ldpNeighbors(show("show mpls ldp discovery")); neighbors.Len() > 0 {
		facts.Set("mpls_ldp_neighbors", neighbors)
	}
	return facts
}

func ldpNeighbors(table string) *value.Dict {
	neighbors := value.NewDict()
	for _, row := range regexp.MustCompile(`(?m)^ipv[46] +(\S+) +\S+ +(\S+)`).FindAllStringSubmatch(table, -1) {
		known := neighbors.List(row[2]).Items()
		neighbors.Set(row[2], value.NewList(append(known, value.NewDict("neighbor", row[1], "source", row[2]))...))
	}
	return neighbors
}
