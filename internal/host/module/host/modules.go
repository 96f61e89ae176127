// Package host holds the modules for a machine's name, time zone, locales, kernel and mounts.
package host

import (
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Hostname]("ansible.builtin.hostname", "Set the host's name.").WithFacts(),
		module.Declare[LocaleGen]("community.general.locale_gen", "Build or remove locales."),
		module.Declare[Modprobe]("community.general.modprobe", "Load or unload a kernel module, now and at boot."),
		module.Declare[Timezone]("community.general.timezone", "Set the time zone."),
		module.Declare[Mount]("ansible.posix.mount", "Keep a file system in fstab, and mounted.").Reaching(mountReach).WithRepeats("remounted", "ephemeral"),
		module.Declare[Sysctl]("ansible.posix.sysctl", "Keep a kernel setting in a file, and in force."),
	}
}

// mountReach tells the states that only edit fstab from those that mount or unmount.
func mountReach(args *value.Dict) module.Reach {
	if state := args.Text("state"); state == "present" || state == "absent_from_fstab" {
		return module.Nothing
	}
	return module.Mounts
}
