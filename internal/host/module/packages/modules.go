// Package packages holds the modules for package managers and their sources.
package packages

import (
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
)

// Modules declares the package's modules.
func Modules() []module.Declaration {
	return []module.Declaration{
		module.Declare[Apt]("ansible.builtin.apt", "Install, upgrade or remove packages with apt.").Downloading().Drifting(aptDrift),
		module.Declare[Package]("ansible.builtin.package", "Install or remove packages with the host's own manager.").Downloading().WithOpenOptions().Drifting(aptDrift).
			Calling("apt", "dnf", "dnf5", "yum", "apk", "pacman", "zypper", "setup"),
		module.Declare[AptKey]("ansible.builtin.apt_key", "Add or remove a key that apt trusts.").Downloading(),
		module.Declare[AptRepository]("ansible.builtin.apt_repository", "Add or remove a one-line source for apt.").Downloading(),
		module.Declare[Deb822Repository]("ansible.builtin.deb822_repository", "Add or remove a .sources file for apt.").Downloading(),
		module.Declare[Alternatives]("community.general.alternatives", "Choose the program that a common name stands for."),
		module.Declare[Debconf]("ansible.builtin.debconf", "Answer a Debian package's question."),
		module.Declare[Facts]("ansible.builtin.package_facts", "List the installed packages as facts.").OnlyReading().WithFacts(),
		module.Declare[Selections]("ansible.builtin.dpkg_selections", "Hold a Debian package, or release it."),
		module.Declare[Dnf]("ansible.builtin.dnf", "Install, upgrade or remove packages with dnf or yum.").Downloading().WithRedirects("ansible.builtin.yum", "ansible.builtin.dnf5").
			Drifting(module.DriftsWithURL("name", "pkg")).
			Calling("dnf", "dnf5"),
		module.Declare[Pip]("ansible.builtin.pip", "Install or remove Python packages.").Downloading().WithHiddenEffects(),
		module.Declare[RPMKey]("ansible.builtin.rpm_key", "Add or remove a key that rpm trusts.").Downloading(),
		module.Declare[YumRepository]("ansible.builtin.yum_repository", "Add or remove a repository for dnf or yum."),
	}
}

func aptDrift(args *value.Dict) module.Drift {
	upgrade := args.Get("upgrade")
	if on, isFlag := value.Bool(upgrade); upgrade != nil && (on || !isFlag) {
		return module.Newest
	}
	return module.DriftsWithURL("deb", "name")(args)
}
