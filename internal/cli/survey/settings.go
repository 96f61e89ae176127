package survey

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/python"
	"fixpoint/internal/remote"
	"fixpoint/internal/report"
	"fixpoint/internal/run/device"
	"fixpoint/internal/run/engine"
)

// plugin files a plugin that is not native.
func (s *surveyor) plugin(kind, name string) (native bool, err error) {
	finder := s.project.Modules.Finder
	switch {
	case finder.Installation() == nil:
		return false, python.NeedsAnsible("the " + kind + " plugin " + name)
	case !finder.HasPlugin(kind, name):
		return false, fmt.Errorf("the %s plugin %s was not found", kind, name)
	}
	return false, nil
}

func (s *surveyor) connection(v value.Value, pos fault.Pos) {
	name, literal := v.(string)
	if !literal {
		return
	}
	s.judge("connection "+name, pos, func() (bool, error) {
		if new(device.Devices).Serves(name) {
			return true, nil
		}
		_, err := remote.Connection(name)
		if !errors.Is(err, remote.ErrNotNative) && !s.project.Plugins.Hides("connection", name) {
			return true, err
		}
		if _, err := s.plugin("connection", name); err != nil {
			return false, err
		}
		return false, s.project.Plugins.Check("connection", name)
	})
}

func (s *surveyor) become(v value.Value, pos fault.Pos) {
	name, literal := v.(string)
	if !literal {
		return
	}
	s.judge("become "+name, pos, func() (bool, error) {
		short := name[strings.LastIndexByte(name, '.')+1:]
		switch {
		case s.project.Plugins.Hides("become", name):
		case remote.Become{Method: name}.IsNative(), short == "enable":
			return true, nil
		case short == "runas":
			return false, errors.New("the become method runas is for Windows hosts, which fixpoint does not support")
		}
		return s.plugin("become", name)
	})
}

// access surveys the connection and the become method among some variables.
func (s *surveyor) access(vars *value.Dict) {
	s.connection(vars.Get("ansible_connection"), vars.Origin("ansible_connection").Value)
	s.become(vars.Get("ansible_become_method"), vars.Origin("ansible_become_method").Value)
}

// inventory surveys the plugins of the inventory's sources.
func (s *surveyor) inventory() {
	for _, use := range s.project.Inventory.Plugins() {
		s.judge("inventory "+use.Name, fault.Pos{File: use.Path}, func() (bool, error) {
			if strings.TrimPrefix(use.Name, "ansible.builtin.") == "constructed" {
				return true, nil
			}
			return s.plugin("inventory", use.Name)
		})
	}
}

// hosts surveys how a play's hosts are reached, and their variables. One whose hosts need a variable is passed over.
func (s *surveyor) hosts(play *playbook.Play) {
	settings, err := engine.ReadSettings(s.ctx, s.project, play)
	if err != nil {
		return
	}
	for _, host := range settings.Hosts {
		known := s.project.Vars.Host(host.Name)
		scope, err := s.project.Vars.Scope(known, s.project.PlayVars(s.ctx, play, play.Roles), nil)
		if err != nil { // such as a vault, for which a check needs no password
			continue
		}
		for name, judge := range map[string]func(value.Value, fault.Pos){"ansible_connection": s.connection, "ansible_become_method": s.become} {
			if found := scope.Explain(name); len(found) > 0 {
				judge(found[0].Value, found[0].Pos)
			}
		}
		layers, _ := known.InventoryLayers() // Scope has read them
		s.layers(layers)
	}
}

// settings surveys the plugins that the configuration names, or that load themselves.
func (s *surveyor) settings() {
	cfg, finder := s.project.Config, s.project.Modules.Finder
	pos := fault.Pos{File: cfg.File}
	s.connection(cfg.Connection.Type, pos)
	s.become(cfg.Become.Method, pos)
	other := func(kind, name string, native bool) {
		s.judge(kind+" "+name, pos, func() (bool, error) {
			if native && finder.OwnPlugin(kind, name) == "" {
				return true, nil
			}
			return s.plugin(kind, name)
		})
	}
	builtin := func(name string, natives ...string) bool {
		return slices.Contains(natives, strings.TrimPrefix(name, "ansible.builtin."))
	}
	other("callback", cfg.Display.StdoutCallback, report.IsNative(cfg.Display.StdoutCallback, true))
	for _, name := range cfg.Display.Callbacks {
		other("callback", name, report.IsNative(name, false))
	}
	for _, path := range finder.UnaskedCallbacks() {
		other("callback", strings.TrimSuffix(filepath.Base(path), ".py"), false)
	}
	other("cache", cfg.FactCache.Plugin, builtin(cfg.FactCache.Plugin, "memory", "jsonfile"))
	own, _ := s.project.Plugins.VarsPlugins()
	for _, name := range slices.Concat(cfg.VarsPlugins, own) {
		other("vars", name, builtin(name, "host_group_vars"))
	}
}
