// Package host holds the modules for a machine's name, kernel settings and mounts.
package host

import "fixpoint/internal/host/module"

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Hostname]("ansible.builtin.hostname", "Set the host's name.").WithFacts(),
		module.Declare[Mount]("ansible.posix.mount", "Keep a file system in fstab, and mounted.").WithRepeats("remounted", "ephemeral"),
		module.Declare[Sysctl]("ansible.posix.sysctl", "Keep a kernel setting in a file, and in force."),
	}
}
