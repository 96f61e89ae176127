package system

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/core/change"
)

// editsAccountFiles reports whether the host lacks the shadow suite, as those built on BusyBox do.
// passwd, group and shadow are then edited directly, with the defaults of BusyBox's adduser.
func (s *System) editsAccountFiles() bool {
	return s.Uname().System == "Linux" && !s.HasProgram("useradd")
}

// editRows passes the rows of /etc/database through edit, and replaces the file in one step. As with
// BusyBox's own tools, the draft is the file's name with a plus, and making it takes the lock.
func (s *System) editRows(database string, edit func([]row) []row) error {
	path := "/etc/" + database
	state, err := s.Stat(path)
	if err != nil || !state.Exists() { // a host need not have shadow
		return err
	}
	draft, err := os.OpenFile(path+"+", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	for tries := 1; errors.Is(err, fs.ErrExist) && tries < 30; tries++ {
		time.Sleep(100 * time.Millisecond)
		draft, err = os.OpenFile(path+"+", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer draft.Close()
	err = writeRows(draft, path, edit)
	if err == nil {
		err = cmp.Or(draft.Chown(state.UID, state.GID), draft.Chmod(fs.FileMode(state.Mode)), draft.Sync())
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

func writeRows(draft *os.File, path string, edit func([]row) []row) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var rows []row
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), ":"))
	}
	var text strings.Builder
	for _, r := range edit(rows) {
		text.WriteString(strings.Join(r, ":") + "\n")
	}
	_, err = draft.WriteString(text.String())
	return err
}

// putRow replaces or adds the row of a name. It is made from the old one, which may be nil. A nil result removes it.
func (s *System) putRow(database, name string, from func(old row) row) error {
	return s.editRows(database, func(rows []row) []row {
		at := slices.IndexFunc(rows, func(r row) bool { return r[0] == name })
		if at < 0 {
			rows = append(rows, from(nil))
		} else {
			rows[at] = from(rows[at])
		}
		return slices.DeleteFunc(rows, func(r row) bool { return r == nil })
	})
}

func noRow(row) row { return nil }

// checkFields refuses what would spill into another field or row.
func checkFields(name string, others ...string) error {
	if name == "" || strings.ContainsAny(name[:1], "-+#") || strings.ContainsAny(name, ":,/ \t\r\n") {
		return fmt.Errorf("%q is not a valid name for an account", name)
	}
	if strings.ContainsAny(strings.Join(others, ""), ":\r\n") {
		return errors.New("the comment, home and shell of an account cannot hold a colon or a line break")
	}
	return nil
}

func (s *System) writeGroup(group change.GroupState) error {
	if err := checkFields(group.Name); err != nil {
		return err
	}
	return s.putRow("group", group.Name, func(old row) row {
		return row{group.Name, cmp.Or(old.text(1), "x"), strconv.Itoa(group.GID), old.text(3)}
	})
}

// writeMemberships makes a user a member of just these groups.
func (s *System) writeMemberships(user string, groups []string) error {
	return s.editRows("group", func(rows []row) []row {
		for _, r := range rows {
			members := r.group().Members
			belongs := slices.Contains(groups, r[0])
			if len(r) != 4 || belongs == slices.Contains(members, user) {
				continue
			}
			members = slices.DeleteFunc(members, func(member string) bool { return member == user })
			if belongs {
				members = append(members, user)
			}
			r[3] = strings.Join(members, ",")
		}
		return rows
	})
}

// writeUser writes passwd last, so that a new account does not exist until it is whole.
func (s *System) writeUser(user change.UserState, hash *string) error {
	if !s.Exists("/etc/shadow") && hash != nil {
		return errors.New("cannot set a password, as this host has no /etc/shadow")
	}
	days := func(n int) string {
		if n < 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	err := s.putRow("shadow", user.Name, func(old row) row {
		password, changed := old.text(1), old.text(2)
		if old == nil || hash != nil {
			changed = days(int(time.Now().Unix() / 86400))
		}
		switch {
		case hash != nil && user.Locked:
			password = "!" + *hash
		case hash != nil:
			password = *hash
		case user.Locked && !strings.HasPrefix(password, "!"):
			password = "!" + password
		case !user.Locked && password != "!": // unlocking that would let anyone in
			password = strings.TrimPrefix(password, "!")
		}
		return row{user.Name, password, changed, days(user.MinAge), days(user.MaxAge), days(user.Warn), days(user.Inactive), days(user.Expires), ""}
	})
	if err != nil {
		return err
	}
	if err := s.writeMemberships(user.Name, user.Groups); err != nil {
		return err
	}
	return s.putRow("passwd", user.Name, func(old row) row {
		return row{user.Name, cmp.Or(old.text(1), "x"), strconv.Itoa(user.UID), strconv.Itoa(user.GID), user.Comment, user.Home, user.Shell}
	})
}

// editUser does what useradd or usermod would.
func (s *System) editUser(before, after change.UserState, options AccountOptions) error {
	if err := checkFields(after.Name, after.Comment, after.Home, after.Shell); err != nil {
		return err
	}
	moves := options.MoveHome && before.Home != after.Home && s.IsDir(before.Home)
	if moves && s.Exists(after.Home) {
		return fmt.Errorf("cannot move the home of %s: %s exists", after.Name, after.Home)
	}
	ownGroup, err := s.chooseIDs(before, &after, options)
	if err == nil && ownGroup.Exists() {
		err = s.writeGroup(ownGroup)
	}
	if err == nil {
		err = s.writeUser(after, options.PasswordHash)
	}
	if err == nil && moves {
		_, err = s.MustQuery(s.Tool("mv", "--", before.Home, after.Home))
	}
	if err != nil || !before.Exists() {
		return err
	}
	return s.reownHome(before, after)
}

// reownHome gives what the user had in the home folder to the new ids.
func (s *System) reownHome(before, after change.UserState) error {
	home, _ := s.Lstat(after.Home)
	sameIDs := before.UID == after.UID && before.GID == after.GID
	if sameIDs || !home.IsDir() || home.UID != before.UID {
		return nil
	}
	root, err := os.OpenRoot(after.Home) // the user may put links there meanwhile
	if err != nil {
		return err
	}
	defer root.Close()
	reown := func(path string, state change.FileState) error {
		if state.UID == before.UID {
			state.UID = after.UID
		}
		if state.GID == before.GID {
			state.GID = after.GID
		}
		return root.Lchown("."+strings.TrimPrefix(path, strings.TrimSuffix(after.Home, "/")), state.UID, state.GID)
	}
	return cmp.Or(reown(after.Home, home), s.Walk(after.Home, reown))
}

// eraseUser takes a user out of the files.
func (s *System) eraseUser(name string) error {
	if err := s.putRow("passwd", name, noRow); err != nil {
		return err
	}
	return cmp.Or(s.putRow("shadow", name, noRow), s.writeMemberships(name, nil))
}
