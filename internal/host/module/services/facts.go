package services

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Facts lists the host's services.
type Facts struct{}

// Run implements module.Module.
func (Facts) Run(c *module.Call) (any, error) {
	c.OverturnedBy = c.PendingArrivals()
	systemd := c.ServiceManager() == "systemd"
	if !systemd && !hasPlainInitScripts(c) {
		return module.Fallback("ansible.builtin.service_facts")
	}
	services := value.NewDict()
	scripts := make(chan *value.Dict, 1)
	go func() { scripts <- initScripts(c) }()
	var err error
	if systemd {
		err = addUnits(c, services)
	}
	services.Update(<-scripts)
	if err != nil {
		return nil, err
	}
	addPending(c, services)
	if services.Len() == 0 {
		const message = "Failed to find any services. This can be due to privileges or some other configuration issue."
		return value.NewDict("skipped", true, "msg", message), nil
	}
	return value.NewDict("ansible_facts", value.NewDict("services", services)), nil
}

// hasPlainInitScripts reports whether the program service is the only service manager.
func hasPlainInitScripts(c *module.Call) bool {
	return c.HasProgram("service") && !slices.ContainsFunc([]string{"chkconfig", "rc-status", "initctl"}, c.HasProgram)
}

func initScripts(c *module.Call) *value.Dict {
	if c.HasProgram("chkconfig") {
		return registeredScripts(c)
	}
	scripts := value.NewDict()
	output, _ := c.Query(c.Tool("service", "--status-all"))
	for line := range strings.Lines(output.Stdout) {
		if fields := strings.Fields(line); len(fields) == 4 && slices.Contains([]string{"+", "-"}, fields[1]) {
			scripts.Set(fields[3], value.NewDict("name", fields[3], "state", stateOf(fields[1] == "+"), "source", "sysv"))
		}
	}
	return scripts
}

// registeredScripts reads chkconfig's table, which has a name and then a column for each of seven runlevels.
func registeredScripts(c *module.Call) *value.Dict {
	scripts := value.NewDict()
	output, _ := c.Query(c.Tool("chkconfig", "--list"))
	for line := range strings.Lines(output.Stdout) {
		fields := strings.Fields(line)
		if len(fields) < 8 || !strings.HasPrefix(fields[1], "0:") {
			continue
		}
		status := "disabled"
		if slices.Contains(fields, "3:on") {
			status = "enabled"
		}
		_, err := c.MustQuery(c.Tool("service", fields[0], "status"))
		scripts.Set(fields[0], value.NewDict("name", fields[0], "state", stateOf(err == nil), "status", status, "source", "sysv"))
	}
	return scripts
}

func stateOf(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

func describeUnit(name, state, status string) *value.Dict {
	return value.NewDict("name", name, "state", state, "status", status, "source", "systemd")
}

func addUnits(c *module.Call, services *value.Dict) error {
	loaded, err := c.MustQuery(c.Tool("systemctl", "list-units", "--type=service", "--all", "--plain", "--no-legend", "--full"))
	files, filesErr := c.MustQuery(c.Tool("systemctl", "list-unit-files", "--type=service", "--all", "--no-legend", "--full"))
	if err := cmp.Or(err, filesErr); err != nil {
		return err
	}
	troubles := []string{"not-found", "masked", "failed"}
	for line := range strings.Lines(loaded.Stdout) {
		if fields := strings.Fields(line); len(fields) >= 4 {
			status := fields[2]
			if slices.Contains(troubles, fields[1]) {
				status = fields[1]
			}
			services.Set(fields[0], describeUnit(fields[0], stateOf(fields[3] == "running"), status))
		}
	}
	var unloaded []string
	for line := range strings.Lines(files.Stdout) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		if unit := services.Dict(fields[0]); unit == nil {
			services.Set(fields[0], describeUnit(fields[0], "unknown", fields[1]))
			if !strings.HasSuffix(fields[0], "@.service") {
				unloaded = append(unloaded, fields[0])
			}
		} else if !slices.Contains(troubles, unit.Text("status")) {
			unit.Set("status", fields[1])
		}
	}
	shown, err := c.Query(c.Tool("systemctl", append([]string{"show", "--property=ActiveState", "--"}, unloaded...)...))
	if states := strings.Fields(shown.Stdout); len(states) == len(unloaded) {
		for i, name := range unloaded {
			services.Dict(name).Set("state", strings.TrimPrefix(states[i], "ActiveState="))
		}
	}
	return err
}

// addPending lays a plan's units over the host's.
func addPending(c *module.Call, services *value.Dict) {
	for name, state := range c.PendingUnits() {
		status := services.Dict(name).Text("status")
		switch {
		case !strings.HasSuffix(name, ".service"):
			continue
		case state.Masked:
			status = "masked"
		case state.Enabled && status != "static":
			status = "enabled"
		case status != "static":
			status = "disabled"
		}
		services.Set(name, describeUnit(name, stateOf(state.Active), status))
	}
}
