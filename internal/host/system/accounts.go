package system

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
)

// A row is a line of passwd, group or shadow.
type row []string

func (r row) text(i int) string {
	if i < len(r) {
		return r[i]
	}
	return ""
}

func (r row) number(i int) int {
	n, err := strconv.Atoi(r.text(i))
	if err != nil {
		return -1
	}
	return n
}

func parseRows(text string) []row {
	var rows []row
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && !strings.ContainsAny(line[:1], "#+-") {
			rows = append(rows, strings.Split(line, ":"))
		}
	}
	return rows
}

// sources returns where nsswitch.conf says that a database is kept.
func (s *System) sources(database string) []string {
	all, _ := parsed(s, "/etc/nsswitch.conf", func(text string) map[string][]string {
		all := map[string][]string{}
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			name, list, _ := strings.Cut(line, ":")
			all[strings.TrimSpace(name)] = slices.DeleteFunc(strings.Fields(list), func(word string) bool {
				return strings.ContainsAny(word, "[=]")
			})
		}
		return all
	})
	if len(all[database]) == 0 {
		return []string{"files"}
	}
	return all[database]
}

func (s *System) localRows(database string) ([]row, error) {
	rows, err := parsed(s, "/etc/"+database, parseRows)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return rows, err
}

func (s *System) getent(args ...string) ([]row, error) {
	if !s.HasProgram("getent") {
		return nil, nil
	}
	output, err := s.Query(s.Tool("getent", append([]string{"--"}, args...)...))
	return parseRows(output.Stdout), err
}

// findRow looks up key in a column. A static program cannot load the C library's name services,
// so getent is asked about whatever the files do not settle.
func (s *System) findRow(database string, column int, key string) (row, error) {
	sources := s.sources(database)
	matches := func(r row) bool { return r.text(column) == key }
	rows, err := s.localRows(database)
	// sss is often listed first, but leaves local accounts to the files.
	first := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return source == "sss" })
	local := slices.IndexFunc(rows, matches)
	filesFirst := len(first) > 0 && slices.Contains([]string{"files", "compat"}, first[0])
	settled := local >= 0 && filesFirst
	if err == nil && !settled && !slices.Equal(sources, []string{"files"}) && key != "" {
		var remote []row
		remote, err = s.getent(database, key)
		takenForID := column == 0 && strings.Trim(key, "0123456789") == ""
		if len(remote) > 0 && !takenForID {
			return remote[0], nil
		}
	}
	if local < 0 {
		return nil, err
	}
	return rows[local], err
}

func (r row) user() change.UserState {
	return change.UserState{Name: r.text(0), UID: r.number(2), GID: r.number(3), Comment: r.text(4), Home: r.text(5), Shell: r.text(6)}
}

func (r row) group() change.GroupState {
	members := strings.FieldsFunc(r.text(3), func(c rune) bool { return c == ',' })
	return change.GroupState{Name: r.text(0), GID: r.number(2), Members: members}
}

// User returns a user's line of passwd, with the zero state for none. Account has the rest.
func (s *System) User(name string) (change.UserState, error) {
	if s.pending != nil {
		if user, ok := s.pending.users[name]; ok {
			return user, nil
		}
	}
	found, err := s.findRow("passwd", 0, name)
	if found == nil {
		return change.UserState{}, err
	}
	return found.user(), err
}

// UserByID is User by number.
func (s *System) UserByID(uid int) (change.UserState, error) {
	found, err := s.findRow("passwd", 2, strconv.Itoa(uid))
	names := []string{found.text(0)}
	if s.pending != nil {
		names = append(names, slices.Sorted(maps.Keys(s.pending.users))...)
	}
	for _, name := range names {
		if user, _ := s.User(name); user.Exists() && user.UID == uid {
			return user, nil
		}
	}
	return change.UserState{}, err
}

// Group returns a group, with the zero state for none.
func (s *System) Group(name string) (change.GroupState, error) {
	if s.pending != nil {
		if group, ok := s.pending.groups[name]; ok {
			return group, nil
		}
	}
	found, err := s.findRow("group", 0, name)
	if found == nil {
		return change.GroupState{}, err
	}
	return found.group(), err
}

// GroupByID is Group by number.
func (s *System) GroupByID(gid int) (change.GroupState, error) {
	found, err := s.findRow("group", 2, strconv.Itoa(gid))
	names := []string{found.text(0)}
	if s.pending != nil {
		names = append(names, slices.Sorted(maps.Keys(s.pending.groups))...)
	}
	for _, name := range names {
		if group, _ := s.Group(name); group.Exists() && group.GID == gid {
			return group, nil
		}
	}
	return change.GroupState{}, err
}

// UserName returns the name of a user id, or "".
func (s *System) UserName(uid int) string {
	user, _ := s.UserByID(uid)
	return user.Name
}

// GroupName returns the name of a group id, or "".
func (s *System) GroupName(gid int) string {
	group, _ := s.GroupByID(gid)
	return group.Name
}

// IsLocal reports whether the host's own passwd or group file lists name.
func (s *System) IsLocal(database, name string) bool {
	if s.pending != nil {
		if user, ok := s.pending.users[name]; ok && database == "passwd" {
			return user.Exists()
		}
		if group, ok := s.pending.groups[name]; ok && database == "group" {
			return group.Exists()
		}
	}
	rows, _ := s.localRows(database)
	return slices.ContainsFunc(rows, func(r row) bool { return r[0] == name })
}

// PasswordDigest is how a UserState holds a password hash. The mark of a lock is no part of it.
func PasswordDigest(hash string) string {
	sum := sha256.Sum256([]byte(strings.TrimLeft(hash, "!")))
	return hex.EncodeToString(sum[:16])
}

// Account is User with the supplementary groups and, if we may read them, the password's terms.
func (s *System) Account(name string) (change.UserState, error) {
	user, err := s.User(name)
	if err != nil || !user.Exists() {
		return user, err
	}
	ownPending := false
	if s.pending != nil {
		_, ownPending = s.pending.users[name]
	}
	if !ownPending {
		shadow, err := s.findRow("shadow", 0, name)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return user, err
		}
		hash := shadow.text(1)
		if entry, _ := s.findRow("passwd", 0, name); len(entry.text(1)) > 1 { // more than a mark that refers to shadow
			hash = entry.text(1)
		}
		user.Password = PasswordDigest(hash)
		user.Locked = strings.HasPrefix(hash, "!")
		user.MinAge = shadow.number(3)
		user.MaxAge = shadow.number(4)
		user.Warn = shadow.number(5)
		user.Inactive = shadow.number(6)
		user.Expires = shadow.number(7)
		user.Groups, err = s.memberships(name)
		if err != nil {
			return user, err
		}
	}
	if s.pending != nil {
		user.Groups = slices.DeleteFunc(slices.Clone(user.Groups), func(name string) bool {
			group, pending := s.pending.groups[name]
			left := !ownPending && !slices.Contains(group.Members, user.Name)
			gone := left || !group.Exists()
			return pending && gone
		})
	}
	return user, nil
}

// HasShadowEntry reports whether shadow has a line for the user that we may read, or will have once a plan is applied.
func (s *System) HasShadowEntry(name string) bool {
	if s.pending != nil {
		if user, ok := s.pending.users[name]; ok {
			return user.Exists()
		}
	}
	entry, _ := s.findRow("shadow", 0, name)
	return entry != nil
}

func (s *System) memberships(user string) ([]string, error) {
	rows, err := s.localRows("group")
	// systemd's groups are those of its own dynamic users, and have no members to manage.
	if slices.ContainsFunc(s.sources("group"), func(source string) bool { return source != "files" && source != "systemd" }) {
		var remote []row
		remote, err = s.getent("group")
		rows = slices.Concat(rows, remote)
	}
	var names []string
	for _, r := range rows {
		if strings.Contains(r.text(3), user) && slices.Contains(r.group().Members, user) {
			names = append(names, r[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Settings reads a file of KEY=value or KEY value lines, such as login.defs or os-release. A file
// that cannot be read has none. The caller must not change them.
func (s *System) Settings(path string) map[string]string {
	settings, _ := parsed(s, path, func(text string) map[string]string {
		settings := map[string]string{}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if i := strings.IndexAny(line, "= \t"); i > 0 && line[0] != '#' {
				settings[line[:i]] = strings.Trim(line[i+1:], " \t\"'")
			}
		}
		return settings
	})
	return settings
}
