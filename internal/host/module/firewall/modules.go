// Package firewall holds the modules for the kernel's packet filter.
package firewall

import "fixpoint/internal/host/module"

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[IPTables]("ansible.builtin.iptables", "Keep a rule, a chain or a policy in the running packet filter."),
		module.Declare[UFW]("community.general.ufw", "Set the rules, policies and state of ufw.").WithRepeats("reloaded", "reset"),
	}
}

// The two states of a rule or a chain, as a setting.
const (
	present = "present"
	absent  = "absent"
)

func presence(isThere bool) string {
	if isThere {
		return present
	}
	return absent
}
