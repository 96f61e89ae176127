package system

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
)

// Choose, as an id of a new user or group, leaves the choice to the host.
const Choose = -1

// AccountOptions say how a user or group is added, altered or removed.
type AccountOptions struct {
	System       bool
	NonUnique    bool
	Force        bool
	MinID, MaxID *int // for a new id, instead of what login.defs says

	// For users only.
	PasswordHash *string // without the mark of a lock; nil keeps the old one
	NoOwnGroup   bool    // a new user without a GID gets the default group
	ShellGiven   bool    // a new user's shell is not left to the host
	CreateHome   bool
	MoveHome     bool
	RemoveHome   bool
	SELinuxUser  string
	Skeleton     string
	Umask        string
}

func (s *System) setting(path, key string, fallback int) int {
	if n, err := strconv.ParseInt(s.Settings(path)[key], 0, 64); err == nil {
		return int(n)
	}
	return fallback
}

const (
	loginDefs    = "/etc/login.defs"
	userDefaults = "/etc/default/useradd"
)

// NewUser returns what useradd makes of a name alone. Its ids are Choose.
func (s *System) NewUser(name string, system bool) change.UserState {
	defaults := s.Settings(userDefaults)
	user := change.UserState{
		Name: name, UID: Choose, GID: Choose, Home: filepath.Join(cmp.Or(defaults["HOME"], "/home"), name),
		Shell: cmp.Or(defaults["SHELL"], "/bin/bash"), Password: PasswordDigest(""), Locked: true,
		Expires: -1, MinAge: -1, MaxAge: -1, Warn: -1, Inactive: -1,
	}
	if s.editsAccountFiles() {
		user.Shell = "/bin/sh"
		if system {
			nologin, _ := s.FindProgram("nologin")
			user.Shell = cmp.Or(nologin, "/bin/false")
		}
		user.MinAge, user.MaxAge, user.Warn = 0, 99999, 7
	} else if !system {
		user.MinAge = s.setting(loginDefs, "PASS_MIN_DAYS", -1)
		user.MaxAge = s.setting(loginDefs, "PASS_MAX_DAYS", -1)
		user.Warn = s.setting(loginDefs, "PASS_WARN_AGE", -1)
		user.Inactive = s.setting(userDefaults, "INACTIVE", -1)
		user.Expires = expiryDays(defaults["EXPIRE"])
	}
	return user
}

// PutUser adds a user, or alters one, so that Account returns wanted. Start from NewUser or Account.
func (s *System) PutUser(wanted change.UserState, options AccountOptions) (Output, error) {
	before, err := s.Account(wanted.Name)
	if err != nil {
		return Output{}, err
	}
	if options.PasswordHash != nil {
		if strings.ContainsAny(*options.PasswordHash, ":\n") {
			return Output{}, errors.New("a password hash cannot hold a colon or a line break")
		}
		wanted.Password = PasswordDigest(*options.PasswordHash)
	}
	wanted.Groups = slices.Compact(slices.Sorted(slices.Values(wanted.Groups)))
	if slices.Equal(wanted.Groups, before.Groups) {
		wanted.Groups = before.Groups
	}
	if reflect.DeepEqual(before, wanted) {
		return Output{}, nil
	}
	if err := s.admitUser(before, wanted); err != nil {
		return Output{}, err
	}
	if s.Simulated() {
		return Output{Simulated: true}, s.simulateUser(before, wanted, options)
	}
	hadGroup := s.IsLocal("group", wanted.Name)
	var output Output
	if s.editsAccountFiles() {
		err = s.editUser(before, wanted, options)
	} else {
		output, err = s.runAll(s.userCommands(before, wanted, options))
	}
	if !hadGroup && s.IsLocal("group", wanted.Name) {
		group, _ := s.Group(wanted.Name)
		s.Record(groupChange(change.GroupState{}, group))
	}
	// usermod declines some things without failing, such as unlocking an empty password.
	if after, _ := s.Account(wanted.Name); err == nil || !reflect.DeepEqual(before, after) {
		s.Record(userChange(before, after))
	}
	return output, err
}

func userChange(before, after change.UserState) change.Change {
	step := &change.Step[change.UserState]{Before: before, After: after}
	return change.Change{Kind: change.User, Name: cmp.Or(after.Name, before.Name), User: step}
}

// needRoot predicts the refusal of a tool that only root may use.
func (s *System) needRoot(program string) error {
	if os.Geteuid() != 0 && !s.CheckMode() {
		return fmt.Errorf("%s: Permission denied", program)
	}
	return nil
}

// MakeHome makes a user's home folder from the skeleton.
func (s *System) MakeHome(user change.UserState, options AccountOptions) error {
	mode := s.setting(loginDefs, "HOME_MODE", 0o777&^s.setting(loginDefs, "UMASK", 0o022))
	if umask, err := strconv.ParseInt(options.Umask, 8, 32); err == nil && s.Settings(loginDefs)["HOME_MODE"] == "" {
		mode = 0o777 &^ int(umask)
	}
	owned := Attributes{Owner: strconv.Itoa(user.UID), Group: strconv.Itoa(user.GID), Mode: mode}
	if _, err := s.MakeDirs(filepath.Dir(filepath.Clean(user.Home)), Attributes{}); err != nil {
		return err
	}
	if _, err := s.MakeDirs(user.Home, owned); err != nil {
		return err
	}
	skeleton := filepath.Clean(cmp.Or(options.Skeleton, s.Settings(userDefaults)["SKEL"], "/etc/skel"))
	if !s.IsDir(skeleton) {
		return nil
	}
	return s.Walk(skeleton, func(path string, state change.FileState) (err error) {
		target := user.Home + strings.TrimPrefix(path, skeleton)
		owned.Mode = int(state.Mode)
		switch state.Type {
		case change.Directory:
			_, err = s.MakeDirs(target, owned)
		case change.Symlink:
			err = s.Symlink(state.Target, target)
			if err == nil {
				_, err = s.SetAttributes(target, owned)
			}
		case change.Regular:
			var content Content
			content, err = s.ContentOf(path)
			if err == nil {
				_, err = s.WriteFile(target, content, WriteOptions{Attributes: owned})
			}
		default:
		}
		return err
	})
}

// RemoveUser removes a user, if there is one, and with it a group of its own.
func (s *System) RemoveUser(name string, options AccountOptions) (Output, error) {
	user, err := s.Account(name)
	if err != nil || !user.Exists() {
		return Output{}, err
	}
	if err := s.Admit(userChange(user, change.UserState{})); err != nil {
		return Output{}, err
	}
	if s.Simulated() {
		if err := s.needRoot("userdel"); err != nil {
			return Output{}, err
		}
	}
	group, _ := s.Group(name)
	var args arguments
	args.addIf(options.Force, "-f")
	args.addIf(options.RemoveHome, "-r")
	var output Output
	byTool := !s.Simulated() && !s.editsAccountFiles()
	if byTool {
		output, err = s.MustQuery(s.accountTool("userdel", args, name))
	} else if !s.Simulated() {
		err = s.eraseUser(name)
	}
	if err != nil {
		return output, err
	}
	s.Record(userChange(user, change.UserState{}))
	gone := !s.IsLocal("group", name)
	if !byTool {
		gone = group.GID == user.GID && len(group.Members) == 0 && s.primaryUser(group.GID) == ""
	}
	if group.Exists() && gone {
		if !byTool && !s.Simulated() {
			if err := s.putRow("group", name, noRow); err != nil {
				return output, err
			}
		}
		s.Record(groupChange(group, change.GroupState{}))
	}
	home, _ := s.Lstat(user.Home)
	mayRemoveHome := home.UID == user.UID || options.Force
	if !byTool && options.RemoveHome && mayRemoveHome {
		err = s.Remove(user.Home)
	}
	return output, err
}

func (s *System) simulateUser(before, after change.UserState, options AccountOptions) error {
	if s.CheckMode() {
		s.Record(userChange(before, after))
		return nil
	}
	if err := s.needRoot("useradd"); err != nil {
		return err
	}
	ownGroup, err := s.chooseIDs(before, &after, options)
	if err != nil {
		return err
	}
	if ownGroup.Exists() {
		s.Record(groupChange(change.GroupState{}, ownGroup))
	}
	s.Record(userChange(before, after))
	switch {
	case s.Exists(after.Home):
	case !before.Exists() && options.CreateHome:
		return s.MakeHome(after, options)
	case options.MoveHome && before.Home != after.Home && s.IsDir(before.Home):
		home, _ := s.Stat(before.Home)
		attributes := Attributes{Owner: strconv.Itoa(after.UID), Group: strconv.Itoa(after.GID), Mode: int(home.Mode)}
		if _, err := s.MakeDirs(after.Home, attributes); err != nil {
			return err
		}
		return cmp.Or(s.mirror(before.Home, after.Home, func(*change.FileState) {}), s.Remove(before.Home))
	}
	return nil
}
