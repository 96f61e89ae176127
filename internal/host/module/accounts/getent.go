package accounts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Getent returns entries of one of the host's databases as facts.
type Getent struct {
	Database string  `arg:"database,required" doc:"passwd, group, hosts, services or another."`
	Key      *string `arg:"key" doc:"The entry; by default all."`
	Service  string  `arg:"service" doc:"The source to ask, such as files."`
	Split    string  `arg:"split" doc:"What parts the fields; by default a colon or space, to suit the database."`
	FailKey  bool    `arg:"fail_key" default:"true" doc:"Fail if there is no such entry."`
}

// Run implements module.Module.
func (m Getent) Run(c *module.Call) (any, error) {
	c.OverturnedBy = c.PendingArrivals()
	args := []string{"--", m.Database}
	if m.Key != nil {
		args = append(args, *m.Key)
	}
	keyLooksLikeOption := m.Key != nil && strings.HasPrefix(*m.Key, "-")
	if m.Service != "" {
		args = append([]string{"-s", m.Service}, args...)
	} else if !strings.HasPrefix(m.Database, "-") && !keyLooksLikeOption {
		args = args[1:] // musl's getent takes no options at all
	}
	output, err := c.Query(c.Tool("getent", args...))
	switch {
	case err != nil:
		return nil, err
	case output.Code == 3:
		return nil, module.Failf("Enumeration not supported on this database.")
	case output.Code != 0 && output.Code != 2:
		return nil, module.Failf("Missing arguments, or database unknown.")
	}
	entries := m.parse(output.Stdout)
	m.addPending(c, entries)
	result := value.NewDict("ansible_facts", value.NewDict("getent_"+m.Database, entries))
	if m.Key != nil && entries.Len() == 0 {
		const message = "One or more supplied key could not be found in the database."
		if m.FailKey {
			return nil, system.Missing(message)
		}
		entries.Set(*m.Key, nil)
		result.Set("msg", message)
	}
	return result, nil
}

func (m Getent) parse(text string) *value.Dict {
	if slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, m.Database) {
		m.Split = cmp.Or(m.Split, ":")
	}
	entries := value.NewDict()
	rows := map[string][]value.Value{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if m.Split != "" {
			fields = strings.Split(strings.TrimSuffix(line, "\n"), m.Split)
		}
		if len(fields) == 0 {
			continue
		}
		name := fields[0]
		rows[name] = append(rows[name], value.ListOf(fields[1:]))
		if len(rows[name]) == 1 {
			entries.Set(name, rows[name][0])
		} else {
			entries.Set(name, value.NewList(rows[name]...))
		}
	}
	return entries
}

// addPending lays a plan's users and groups over the host's.
func (m Getent) addPending(c *module.Call, entries *value.Dict) {
	put := func(name string, exists bool, id int, rest ...string) {
		if !exists {
			entries.Delete(name)
		} else if m.Key == nil || *m.Key == name || *m.Key == strconv.Itoa(id) {
			entries.Set(name, value.ListOf(append([]string{"x", strconv.Itoa(id)}, rest...)))
		}
	}
	users, groups := c.PendingAccounts()
	switch m.Database {
	case "passwd":
		for _, name := range users {
			user, _ := c.User(name)
			put(name, user.Exists(), user.UID, strconv.Itoa(user.GID), user.Comment, user.Home, user.Shell)
		}
	case "group":
		if users != nil { // any group may have gained a member
			groups = append(entries.Names(), groups...)
		}
		for _, name := range groups {
			group, _ := c.Group(name)
			put(name, group.Exists(), group.GID, strings.Join(group.Members, ","))
		}
	}
}
