package services

import (
	"fmt"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Systemd controls a unit.
type Systemd struct {
	Name         string `arg:"name" alias:"service,unit" doc:"The unit; without a suffix, a service."`
	State        string `arg:"state" choices:"reloaded,restarted,started,stopped" doc:"What should become of it."`
	Enabled      *bool  `arg:"enabled" doc:"Whether it starts at boot."`
	Masked       *bool  `arg:"masked" doc:"Whether it is barred from starting."`
	Force        bool   `arg:"force" doc:"Replace links that are in the way."`
	DaemonReload bool   `arg:"daemon_reload" alias:"daemon-reload" default:"false" doc:"First have systemd read its unit files again."`
	DaemonReexec bool   `arg:"daemon_reexec" alias:"daemon-reexec" default:"false" doc:"First have systemd start itself again."`
	Scope        string `arg:"scope" default:"system" choices:"system,user,global" doc:"Which manager."`
	NoBlock      bool   `arg:"no_block" default:"false" doc:"Do not wait for the unit to start or stop."`
}

// Rules says which options go together.
func (Systemd) Rules() argspec.Rules {
	name := []string{"name"}
	return argspec.Rules{RequiredBy: []argspec.RequiredBy{
		{Option: "state", Needs: name}, {Option: "enabled", Needs: name}, {Option: "masked", Needs: name},
	}}
}

// Run implements module.Module.
func (m Systemd) Run(c *module.Call) (any, error) {
	if i := strings.IndexAny(m.Name, "*?["); i >= 0 {
		return nil, module.Failf("This module does not currently support using glob patterns, found '%c' in unit name: %s", m.Name[i], m.Name)
	}
	var flags []string
	if m.NoBlock {
		flags = append(flags, "--no-block")
	}
	if m.Force {
		flags = append(flags, "--force")
	}
	manager := c.Systemd(m.Scope, flags...)
	var verbs []string
	if m.DaemonReload {
		verbs = append(verbs, "daemon-reload")
	}
	if m.DaemonReexec {
		verbs = append(verbs, "daemon-reexec")
	}
	for _, verb := range verbs {
		if err := manager.Manage(verb); err != nil && manager.Offline() {
			c.Warn("%s failed, but target is a chroot or systemd is offline. Continuing. Error was: %v", verb, err)
		} else if err != nil {
			return nil, fmt.Errorf("failure during %s: %w", verb, err)
		}
	}
	status := value.NewDict()
	result := value.NewDict("name", nil, "status", status)
	if m.Name == "" {
		return result, nil
	}
	unit, err := manager.Unit(m.Name, m.Enabled != nil || m.Masked != nil)
	if err != nil {
		return nil, err
	}
	if m.State != "restarted" && m.State != "reloaded" && (m.State != "" || m.Enabled != nil) {
		c.OverturnedBy = c.UnitBroughtBy(m.Name)
	}
	result.Set("name", m.Name)
	for _, property := range unit.Properties {
		status.Set(property[0], property[1])
	}
	if err := m.converge(c, manager, unit, result); err != nil {
		return nil, err
	}
	return result, nil
}

func (m Systemd) converge(c *module.Call, manager system.Systemd, unit *system.Unit, result *value.Dict) error {
	control := func(on bool, verb, opposite string) error {
		if !on {
			verb = opposite
		}
		if err := manager.Control(unit, verb); err != nil {
			return module.Failf("Unable to %s service %s: %w", verb, m.Name, err)
		}
		return nil
	}
	if m.Masked != nil && *m.Masked != unit.State.Masked {
		if err := control(*m.Masked, "mask", "unmask"); err != nil {
			return err
		}
		if m.Enabled != nil { // the mask hid whether it is enabled, or now does
			fresh, err := manager.Unit(m.Name, true)
			if err != nil {
				return err
			}
			unit.State.Enabled = fresh.State.Enabled
		}
	}
	needsUnit := m.Enabled != nil || m.State != ""
	if needsUnit && !unit.Found {
		return system.Missing("Could not find the requested service %s: host", m.Name)
	}
	if m.Enabled != nil {
		result.Set("enabled", *m.Enabled)
		if *m.Enabled != unit.State.Enabled {
			if err := control(*m.Enabled, "enable", "disable"); err != nil {
				return err
			}
		}
	}
	if m.State == "" {
		return nil
	}
	result.Set("state", "started")
	if m.State == "stopped" {
		result.Set("state", m.State)
	}
	switch activity := unit.Property("ActiveState"); {
	case activity == "" && manager.Offline():
		c.Warn("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
	case activity == "":
		return module.Failf("Service is in unknown state")
	case m.State == "stopped":
		if unit.State.Active || activity == "deactivating" {
			return control(false, "start", "stop")
		}
	case m.State != "started" || !unit.State.Active:
		return control(unit.State.Active, strings.TrimSuffix(m.State, "ed"), "start")
	}
	return nil
}
