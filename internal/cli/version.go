package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project"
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
	executable, _ := os.Executable()
	return fmt.Sprintf(`%s [core %s]
  config file = %s
  configured module search path = %s
  ansible collection location = %s
  executable location = %s
  fixpoint version = %s
`, a.name, project.AnsibleVersion, cmp.Or(a.config.File, "None"), value.Repr(value.ListOf(a.config.ModulePaths)),
		strings.Join(a.config.CollectionsPaths, ":"), executable, a.release())
}
