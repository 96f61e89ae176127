package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
	"fixpoint/internal/python"
)

func (a *app) release() string {
	if info, ok := debug.ReadBuildInfo(); ok && a.version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return a.version
}

// versionText is ours or, under one of Ansible's names, what wrappers expect of that command.
func (a *app) versionText() string {
	if Links()[a.name] == "" {
		return fmt.Sprintf("fixpoint %s (behaves as ansible-core %s)\n", a.release(), project.AnsibleVersion)
	}
	// Molecule and ansible-lint import the installed Ansible, and stop if its programs name another version.
	version, location := project.AnsibleVersion, ""
	if installed := a.installedForVersion(); installed != nil && installed.Version != "" {
		version, location = installed.Version, "\n  ansible python module location = "+installed.Package
	}
	executable, _ := os.Executable()
	return fmt.Sprintf(`%s [core %s]
  config file = %s
  configured module search path = %s%s
  ansible collection location = %s
  executable location = %s
  fixpoint version = %s
`, a.name, version, cmp.Or(a.config.File, "None"), value.Repr(value.ListOf(a.config.ModulePaths)), location,
		strings.Join(a.config.CollectionsPaths, ":"), executable, a.release())
}

// installedForVersion spares the search where no version is asked for.
func (a *app) installedForVersion() *python.Installation {
	if !slices.ContainsFunc(a.call.Args, func(arg string) bool { return strings.HasPrefix(arg, "--vers") }) {
		return nil
	}
	return python.NewFinder(a.config).Installation()
}
