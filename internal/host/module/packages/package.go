package packages

import (
	"errors"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Package hands a task, with all its options, to the module for the host's package manager.
type Package struct {
	Name  value.Value `arg:"name" doc:"The package, or a list of them."`
	State string      `arg:"state" doc:"present, absent, or another state that the manager's module has."`
	Use   string      `arg:"use" default:"auto" doc:"The module to use, instead of the one for the host's manager."`
}

// Run implements module.Module.
func (m Package) Run(c *module.Call) (any, error) {
	manager := m.Use
	if manager == "auto" {
		manager = c.PackageManager()
	}
	if native, ok := c.Find(manager); ok && native.Name != "package" {
		args := c.Args.Copy()
		args.Delete("use")
		return c.HandTo(native, args)
	}
	switch {
	case manager == "unknown" || strings.HasSuffix(manager, "package"):
		return nil, errors.New("could not detect a package manager; name its module with the option use")
	case m.Use != "auto": // it may be one of the project's
		return module.Fallback(manager)
	}
	return module.Fallback("community.general." + manager)
}
