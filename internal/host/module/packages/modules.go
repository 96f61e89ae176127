// Package packages holds the modules for package managers and their sources.
package packages

import (
	"errors"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Apt]("ansible.builtin.apt", "Install, upgrade or remove packages with apt."),
		module.Declare[Package]("ansible.builtin.package", "Install or remove packages with the host's own manager.").WithOpenOptions(),
		module.Declare[AptKey]("ansible.builtin.apt_key", "Add or remove a key that apt trusts."),
		module.Declare[AptRepository]("ansible.builtin.apt_repository", "Add or remove a one-line source for apt."),
		module.Declare[Deb822Repository]("ansible.builtin.deb822_repository", "Add or remove a .sources file for apt."),
		module.Declare[Debconf]("ansible.builtin.debconf", "Answer a Debian package's question."),
		module.Declare[Facts]("ansible.builtin.package_facts", "List the installed packages as facts.").WithFacts(),
		module.Declare[Selections]("ansible.builtin.dpkg_selections", "Hold a Debian package, or release it."),
		module.Declare[Dnf]("ansible.builtin.dnf", "Install, upgrade or remove packages with dnf or yum.").WithRedirects("ansible.builtin.yum", "ansible.builtin.dnf5"),
		module.Declare[Pip]("ansible.builtin.pip", "Install or remove Python packages.").WithHiddenEffects(),
		module.Declare[RPMKey]("ansible.builtin.rpm_key", "Add or remove a key that rpm trusts."),
		module.Declare[YumRepository]("ansible.builtin.yum_repository", "Add or remove a repository for dnf or yum."),
	}
}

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
		return native.Run(c, args)
	}
	switch {
	case manager == "unknown" || strings.HasSuffix(manager, "package"):
		return nil, errors.New("could not detect a package manager; name its module with the option use")
	case strings.Contains(manager, "."):
		return module.Fallback(manager)
	}
	return module.Fallback("community.general." + manager)
}
