// Package services holds the modules that start, stop and enable services.
package services

import "fixpoint/internal/host/module"

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Service]("ansible.builtin.service", "Control a service with the host's own manager.").WithRepeats("restarted", "reloaded").WithOpenOptions().
			Calling("service", "systemd", "sysvinit", "openwrt_init", "setup"),
		module.Declare[Systemd]("ansible.builtin.systemd_service", "Control a systemd unit.").WithRepeats("restarted", "reloaded").WithRedirects("ansible.builtin.systemd"),
		module.Declare[Facts]("ansible.builtin.service_facts", "List the services as facts.").OnlyReading().WithFacts(),
	}
}
