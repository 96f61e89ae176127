package packages

import (
	"cmp"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Selections says what dpkg should do with a package, such as hold it.
type Selections struct {
	Name      string `arg:"name,required" doc:"The package."`
	Selection string `arg:"selection,required" choices:"install,hold,deinstall,purge" doc:"What is wanted of it."`
}

// Run implements module.Module.
func (m Selections) Run(c *module.Call) (any, error) {
	debs, err := c.Debs()
	listed, listErr := c.Query(c.AptTool("dpkg", "--get-selections", "--", m.Name))
	if err := cmp.Or(err, listErr); err != nil {
		return nil, err
	}
	deb, before := debs[m.Name], ""
	if fields := strings.Fields(listed.Stdout); len(fields) > 1 {
		before = fields[1]
	}
	if _, pending := c.PendingPackages()[m.Name]; pending && deb.Version != "" {
		before = "install"
	}
	before = c.Setting("selection "+m.Name, before)
	if before == "" {
		return nil, system.Missing("Failed to find package '%s' to perform selection '%s'.", m.Name, m.Selection)
	}
	if before != m.Selection {
		set := c.AptTool("dpkg", "--set-selections")
		set.Stdin = strings.NewReader(m.Name + " " + m.Selection + "\n")
		if _, err = c.Perform(set, system.SettingChange("selection "+m.Name, before, m.Selection)); err != nil {
			return nil, err
		}
		after := deb.PackageState
		after.Held = m.Selection == "hold"
		if after != deb.PackageState {
			c.Record(system.PackageChange(m.Name, deb.PackageState, after))
		}
	}
	return value.NewDict("before", before, "after", m.Selection), nil
}
