package services

import (
	"strings"

	"fixpoint/internal/host/module"
)

// Service hands a task to the module for the host's service manager.
type Service struct {
	Name      string `arg:"name" doc:"The service."`
	State     string `arg:"state" choices:"reloaded,restarted,started,stopped" doc:"What should become of it."`
	Enabled   *bool  `arg:"enabled" doc:"Whether it starts at boot."`
	Use       string `arg:"use" default:"auto" doc:"The module to use, instead of the one for the host's manager."`
	Arguments string `arg:"arguments" alias:"args" doc:"For the init script; not for systemd."`
	Pattern   string `arg:"pattern" doc:"Text in the list of processes that shows it is running; not for systemd."`
	Runlevel  string `arg:"runlevel" doc:"For OpenRC only."`
	Sleep     *int   `arg:"sleep" doc:"Seconds between stop and start in a restart; not for systemd."`
}

// Run implements module.Module.
func (m Service) Run(c *module.Call) (any, error) {
	manager := strings.ToLower(m.Use)
	if manager == "auto" {
		manager = c.ServiceManager()
		if manager != "systemd" && manager != "sysvinit" {
			manager = "service"
		}
	}
	systemd, native := c.Find(manager)
	if !native || systemd.Name != "systemd_service" {
		if !strings.Contains(manager, ".") {
			manager = "ansible.builtin." + manager
		}
		return module.Fallback(manager)
	}
	args := c.Args.Copy()
	args.Delete("use")
	for _, name := range []string{"pattern", "runlevel", "sleep", "arguments", "args"} {
		if _, given := args.Delete(name); given {
			c.Warn(`Ignoring "%s" as it is not used in "systemd"`, name)
		}
	}
	return c.HandTo(systemd, args)
}
