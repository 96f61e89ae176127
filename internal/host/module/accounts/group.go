package accounts

import (
	"cmp"
	"errors"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Group keeps a group.
type Group struct {
	Name      string `arg:"name,required" doc:"The group."`
	State     string `arg:"state" default:"present" choices:"absent,present" doc:"Whether it should exist."`
	GID       *int   `arg:"gid" doc:"Its number."`
	System    bool   `arg:"system" default:"false" doc:"Give a new group a number from the system's range."`
	NonUnique bool   `arg:"non_unique" default:"false" doc:"Allow a gid that is in use."`
	Force     bool   `arg:"force" default:"false" doc:"Remove it even if it is a user's primary group."`
	Local     bool   `arg:"local" default:"false" doc:"Use libuser's tools, through Ansible's own module."`
	GIDMin    *int   `arg:"gid_min" doc:"The lowest number for a new group."`
	GIDMax    *int   `arg:"gid_max" doc:"The highest number for a new group."`
}

// Rules says which options go together.
func (Group) Rules() argspec.Rules {
	return argspec.Rules{RequiredIf: []argspec.RequiredIf{{Option: "non_unique", Is: true, Needs: []string{"gid"}}}}
}

type groupResult struct {
	Name   string `ret:"name"`
	State  string `ret:"state"`
	System *bool  `ret:"system,omitempty"`
	GID    *int   `ret:"gid,omitempty"`
	toolOutput
}

// Run implements module.Module.
func (m Group) Run(c *module.Call) (any, error) {
	if m.Force && m.Local {
		return nil, errors.New("force is not a valid option for local, force=True and local=True are mutually exclusive")
	}
	c.OverturnedBy = c.AccountBroughtBy(m.Name)
	native := c.HasProgram("groupadd") || c.Uname().System == "Linux"
	if m.Local || !native {
		return module.Fallback("ansible.builtin.group")
	}
	options := system.AccountOptions{System: m.System, NonUnique: m.NonUnique, Force: m.Force, MinID: m.GIDMin, MaxID: m.GIDMax}
	result := groupResult{Name: m.Name, State: m.State}
	if m.State == "absent" {
		output, err := c.RemoveGroup(m.Name, options)
		result.toolOutput = outputOf(output)
		return result.unlessChecking(c), err
	}
	found, _ := c.Group(m.Name)
	output, err := c.PutGroup(m.Name, *cmp.Or(m.GID, new(system.Choose)), options)
	if err != nil {
		return result, err
	}
	group, err := c.Group(m.Name)
	result.System = &m.System
	result.GID = &group.GID
	result.toolOutput = outputOf(output)
	if c.CheckMode() && found.Exists() { // Ansible reports the group as it still is
		result.GID = &found.GID
		return result, err
	}
	return result.unlessChecking(c), err
}

// unlessChecking returns nothing where --check has found a change, as Ansible does.
func (r groupResult) unlessChecking(c *module.Call) any {
	if c.CheckMode() && c.Changed() {
		return nil
	}
	return r
}
