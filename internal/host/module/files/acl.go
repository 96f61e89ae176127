package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// ACL keeps an entry in a file's access list, or reads the list.
type ACL struct {
	Path        string `arg:"path,required,path" alias:"name" doc:"The file or folder."`
	State       string `arg:"state" default:"query" choices:"absent,present,query" doc:"Whether the entry should be there; query only reads."`
	Type        string `arg:"etype" choices:"group,mask,other,user" doc:"Whom the entry is for."`
	Entity      string `arg:"entity" default:"" doc:"The user or group; empty is the file's own."`
	Permissions string `arg:"permissions" doc:"Such as rwX."`
	Entry       string `arg:"entry" doc:"Those three in one, as setfacl takes them."`
	Default     bool   `arg:"default" default:"false" doc:"The list that a folder's new files inherit."`
	Recursive   bool   `arg:"recursive" alias:"recurse" default:"false" doc:"Also all that is in a folder."`
	Follow      bool   `arg:"follow" default:"true" doc:"Follow a link."`
	Mask        string `arg:"recalculate_mask" default:"default" choices:"default,mask,no_mask" doc:"Whether the mask is worked out anew."`
	NFS4        bool   `arg:"use_nfsv4_acls" default:"false" doc:"The lists of NFS 4, which run through Python."`
}

// Run implements module.Module.
func (m ACL) Run(c *module.Call) (any, error) {
	if m.NFS4 || c.Uname().System != "Linux" {
		return module.Fallback("ansible.posix.acl")
	}
	if !c.Exists(m.Path) {
		return nil, system.Missing("Path not found or not accessible.")
	}
	if err := m.readEntry(); err != nil {
		return nil, err
	}
	if _, err := c.FindProgram("getfacl"); err != nil {
		return nil, err
	}
	result := value.NewDict("msg", "current acl")
	if m.State != "query" {
		entry, err := m.keep(c)
		if err != nil {
			return module.FailedCommand(err)
		}
		result.Set("msg", entry+" is "+m.State)
	}
	if c.HasPending() && !c.CheckMode() {
		result.Set("acl", value.Unknown{})
		return result, nil
	}
	listing, err := c.MustQuery(m.tool(c, "getfacl", "--absolute-names", "--omit-header"))
	lines := value.NewList()
	for line := range strings.Lines(strings.TrimSuffix(listing.Stdout, "\n")) {
		lines.Append(strings.TrimSpace(line))
	}
	result.Set("acl", lines)
	return result, err
}

// readEntry checks the options against the state, and takes Entry apart.
func (m *ACL) readEntry() error {
	parts := strings.Split(m.Entry, ":")
	least := map[string]int{"present": 3, "absent": 2}[m.State]
	switch {
	case m.State == "query" && (m.Recursive || m.Mask != "default" || m.Entry != ""):
		return errors.New("state: query takes none of recursive, recalculate_mask and entry")
	case m.State == "query":
		return nil
	case m.Entry == "" && m.State == "absent" && (m.Permissions != "" || m.Entity == ""):
		return errors.New("state: absent needs entity, and takes no permissions")
	case m.Entry == "" && m.Type == "":
		return fmt.Errorf("state: %s needs etype", m.State)
	case m.Entry == "":
		return nil
	case m.Type+m.Entity+m.Permissions != "":
		return errors.New("entry cannot be used with entity, etype or permissions")
	case len(parts) != least && len(parts) != least+1:
		return fmt.Errorf("with state: %s, entry has %d or %d parts with colons between", m.State, least, least+1)
	}
	if strings.HasPrefix(strings.ToLower(m.Entry), "d") {
		m.Default = true
		parts = parts[1:]
	}
	types := []string{"user", "group", "mask", "other"}
	at := slices.IndexFunc(types, func(name string) bool { return strings.HasPrefix(strings.ToLower(parts[0]), name[:1]) })
	if at < 0 || len(parts) < 2 || len(parts) > 3 {
		return fmt.Errorf("%q is no entry of an access list", m.Entry)
	}
	m.Type, m.Entity = types[at], parts[1]
	if m.State == "present" {
		m.Permissions = strings.Join(parts[2:], "")
	}
	return nil
}

func (m ACL) tool(c *module.Call, program string, args ...string) system.Command {
	var flags []string
	if m.Default {
		flags = append(flags, "-d")
	}
	if m.Recursive {
		flags = append(flags, "--recursive")
	}
	if !m.Follow {
		flags = append(flags, "--physical")
	}
	return c.Tool(program, slices.Concat(flags, args, []string{"--", m.Path})...)
}

func (m ACL) keep(c *module.Call) (entry string, err error) {
	entry = m.Type + ":" + m.Entity
	name, wanted, args := "access list of "+m.Path+", "+entry, "absent", []string{"-x", entry}
	if m.Default {
		name = "default " + name
	}
	if m.Permissions != "" {
		entry += ":" + m.Permissions
	}
	if m.State == "present" {
		wanted, args = m.Permissions, []string{"-m", entry}
	}
	if m.Mask != "default" {
		args = append(args, "--"+strings.ReplaceAll(m.Mask, "_", "-"))
	}
	found := "other"
	trial, err := c.MustQuery(m.tool(c, "setfacl", append([]string{"--test"}, args...)...))
	switch {
	case err != nil && m.needsPending(c):
		found = "absent"
	case err != nil:
		return entry, err
	case strings.Contains(trial.Stdout, "*,*\n"): // as in Ansible, one file that is right stands for the whole tree
		found = wanted
	}
	if current := c.Setting(name, found); current != wanted {
		_, err = c.Perform(m.tool(c, "setfacl", args...), system.SettingChange(name, current, wanted))
		return entry, err
	}
	return entry, nil
}

// needsPending reports whether the file or the account is one that only a plan has made, which setfacl cannot see.
func (m ACL) needsPending(c *module.Call) bool {
	state, _ := c.Stat(m.Path)
	users, groups := c.PendingAccounts()
	return state.IsPending() || slices.Contains(users, m.Entity) || slices.Contains(groups, m.Entity) || c.AccountBroughtBy(m.Entity) != ""
}
