package packages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Facts lists the installed packages.
type Facts struct {
	Managers []string `arg:"manager" default:"auto" doc:"The package managers to ask; all but apt and rpm run through Python."`
	Strategy string   `arg:"strategy" default:"first" choices:"first,all" doc:"Stop at the first manager that has packages, or ask them all."`
}

// Run implements module.Module.
func (m Facts) Run(c *module.Call) (any, error) {
	c.OverturnedBy = c.PendingCommand()
	var managers []string
	for _, name := range m.Managers {
		name = strings.ToLower(name)
		switch name {
		case "auto":
			managers = append(managers, "apt", "rpm")
		case "apt":
			managers = append(managers, name)
		case "rpm", "dnf", "dnf5", "yum", "zypper":
			managers = append(managers, "rpm")
		default:
			return module.Fallback("ansible.builtin.package_facts")
		}
	}
	packages := value.NewDict()
	add := func(name string, details *value.Dict) {
		packages.Set(name, value.NewList(append(packages.List(name).Items(), details)...))
	}
	for i, manager := range managers {
		var err error
		switch {
		case slices.Contains(managers[:i], manager), packages.Len() > 0 && m.Strategy == "first":
		case manager == "apt" && c.HasProgram("apt-cache"):
			err = listDebs(c, add)
		case manager == "rpm" && c.HasProgram("rpm"):
			err = listRPMs(c, add)
		}
		if err != nil {
			return nil, err
		}
	}
	if packages.Len() == 0 {
		return module.Fallback("ansible.builtin.package_facts")
	}
	return value.NewDict("ansible_facts", value.NewDict("packages", packages)), nil
}

func listDebs(c *module.Call, add func(string, *value.Dict)) error {
	debs, err := c.Debs()
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(debs)), func(name string) bool { return debs[name].Version == "" })
	origins := debOrigins(c, names)
	for _, name := range names {
		deb := debs[name]
		add(name, value.NewDict("name", name, "version", deb.Version, "arch", deb.Architecture,
			"category", deb.Section, "origin", origins[name], "source", "apt"))
	}
	return nil
}

// debOrigins returns who publishes the installed version of each package.
func debOrigins(c *module.Call, names []string) map[string]string {
	described := make(chan system.Output, 1)
	go func() {
		output, _ := c.Query(c.AptQuery("apt-cache", "policy"))
		described <- output
	}()
	versions, _ := c.Query(c.AptQuery("apt-cache", append([]string{"policy", "--"}, names...)...))
	indexOf := func(line string) string { // without its priority
		_, index, _ := strings.Cut(strings.TrimSpace(line), " ")
		return index
	}
	publishers := map[string]string{}
	origins := map[string]string{}
	previous := ""
	name := ""
	for line := range strings.Lines((<-described).Stdout) {
		if release, ok := strings.CutPrefix(strings.TrimSpace(line), "release "); ok {
			_, origin, _ := strings.Cut(","+release, ",o=")
			publishers[indexOf(previous)], _, _ = strings.Cut(origin, ",")
		}
		previous = line
	}
	for line := range strings.Lines(versions.Stdout) {
		if line[0] != ' ' {
			name = strings.TrimSuffix(line, ":\n")
		} else if strings.HasPrefix(previous, " ***") {
			origins[name] = publishers[indexOf(line)]
		}
		previous = line
	}
	return origins
}

func listRPMs(c *module.Call, add func(string, *value.Dict)) error {
	installed, err := installedRPMs(c, "/")
	for _, p := range installed {
		epoch, arch := cmp.Or(p.epoch, "None"), cmp.Or(p.arch, "None") // as text, the way Ansible has them
		add(p.name, value.NewDict("name", p.name, "version", p.version, "release", p.release, "epoch", epoch, "arch", arch, "source", "rpm"))
	}
	return err
}
