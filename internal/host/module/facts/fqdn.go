package facts

import (
	"slices"
	"strings"

	"fixpoint/internal/host/system"
)

// FullName returns what the fact fqdn is on a host with this name.
func FullName(sys *system.System, node string) string { return fullName(&probe{System: sys}, node) }

// fullName is Python's socket.getfqdn: of the names of the host's address, the first with a dot.
func fullName(p *probe, node string) string {
	var hosts [][]string
	for line := range strings.Lines(p.ReadText("/etc/hosts")) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 {
			hosts = append(hosts, fields)
		}
	}
	address := addressOf(p, hosts, node)
	if address == "" {
		return node
	}
	var entry []string
	if at := slices.IndexFunc(hosts, func(entry []string) bool { return entry[0] == address }); at >= 0 {
		entry = hosts[at]
	} else {
		entry = getent(p, "hosts", address)
	}
	if len(entry) < 2 {
		return node
	}
	names := entry[1:]
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }))]
}

// addressOf returns the address that the resolver prefers for a name, or "".
func addressOf(p *probe, hosts [][]string, name string) string {
	var listed []string
	for _, entry := range hosts {
		if slices.ContainsFunc(entry[1:], func(other string) bool { return strings.EqualFold(other, name) }) {
			listed = append(listed, entry[0])
		}
	}
	if len(listed) == 1 {
		return listed[0]
	}
	// The resolver does not see a hosts file that a plan has only pending.
	preferred := getent(p, "ahosts", name)
	if len(preferred) > 0 && (listed == nil || slices.Contains(listed, preferred[0])) {
		return preferred[0]
	}
	if listed == nil {
		return ""
	}
	return listed[0]
}

// getent returns the words of the first entry for a key.
func getent(p *probe, database, key string) []string {
	line, _, _ := strings.Cut(p.ask("getent", database, key), "\n")
	return strings.Fields(line)
}
