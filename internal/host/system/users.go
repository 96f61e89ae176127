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
	"time"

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

type arguments []string

func (a *arguments) addIf(condition bool, args ...string) {
	if condition {
		*a = append(*a, args...)
	}
}

func (a *arguments) addLimits(prefix string, options AccountOptions) {
	if options.MinID != nil {
		*a = append(*a, "-K", fmt.Sprintf("%s_MIN=%d", prefix, *options.MinID))
	}
	if options.MaxID != nil {
		*a = append(*a, "-K", fmt.Sprintf("%s_MAX=%d", prefix, *options.MaxID))
	}
}

// accountTool returns a command of the shadow suite, which must not be cut short.
func (s *System) accountTool(program string, args arguments, name string) Command {
	command := s.Tool(program, append(args, "--", name)...)
	command.Finish = true
	return command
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
	if !system {
		user.MinAge, user.MaxAge = s.setting(loginDefs, "PASS_MIN_DAYS", -1), s.setting(loginDefs, "PASS_MAX_DAYS", -1)
		user.Warn, user.Inactive = s.setting(loginDefs, "PASS_WARN_AGE", -1), s.setting(userDefaults, "INACTIVE", -1)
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
	if s.Simulated() {
		return Output{Simulated: true}, s.simulateUser(before, wanted, options)
	}
	hadGroup := s.IsLocal("group", wanted.Name)
	var output Output
	for _, command := range s.userCommands(before, wanted, options) {
		step, stepErr := s.MustQuery(command)
		output.Stdout, output.Stderr = output.Stdout+step.Stdout, output.Stderr+step.Stderr
		if err = stepErr; err != nil {
			break
		}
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

func (s *System) userCommands(before, after change.UserState, options AccountOptions) []Command {
	var args arguments
	program, adding := "usermod", !before.Exists()
	if adding {
		program, before = "useradd", s.NewUser(after.Name, options.System)
		args.addIf(options.System, "-r")
		args.addIf(options.NoOwnGroup && after.GID == Choose, "-N")
		args.addIf(options.CreateHome, "-m")
		args.addIf(!options.CreateHome, "-M")
		args.addIf(options.CreateHome && options.Skeleton != "", "-k", options.Skeleton)
		args.addIf(options.CreateHome && options.Umask != "", "-K", "UMASK="+options.Umask)
		args.addIf(options.SELinuxUser != "", "-Z", options.SELinuxUser)
		args.addLimits("UID", options)
	}
	args.addIf(after.UID != before.UID, "-u", strconv.Itoa(after.UID))
	args.addIf(after.UID != before.UID && options.NonUnique, "-o")
	args.addIf(after.GID != before.GID, "-g", strconv.Itoa(after.GID))
	if added := slices.DeleteFunc(slices.Clone(after.Groups), func(name string) bool {
		return slices.Contains(before.Groups, name)
	}); !adding && len(added) > 0 && len(after.Groups) == len(before.Groups)+len(added) {
		args = append(args, "-a", "-G", strings.Join(added, ",")) // leaves groups of a directory service alone
	} else {
		args.addIf(!slices.Equal(after.Groups, before.Groups), "-G", strings.Join(after.Groups, ","))
	}
	args.addIf(after.Comment != before.Comment, "-c", after.Comment)
	args.addIf(after.Home != before.Home, "-d", after.Home)
	args.addIf(after.Home != before.Home && options.MoveHome && !adding, "-m")
	args.addIf(after.Shell != before.Shell || adding && options.ShellGiven, "-s", after.Shell)
	args.addIf(after.Expires != before.Expires, "-e", expiryDate(after.Expires))
	args.addIf(after.Inactive != before.Inactive, "-f", strconv.Itoa(after.Inactive))
	newPassword := options.PasswordHash != nil && (after.Password != before.Password || adding)
	args.addIf(!newPassword && !adding && after.Locked && !before.Locked, "-L")
	args.addIf(!newPassword && !adding && !after.Locked && before.Locked, "-U")

	var commands []Command
	if len(args) > 0 {
		commands = append(commands, s.accountTool(program, args, after.Name))
	}
	if newPassword {
		// Through standard input, since any user can read a process's arguments.
		hash := *options.PasswordHash
		if after.Locked {
			hash = "!" + hash
		}
		command := s.Tool("chpasswd", "-e")
		command.Stdin, command.Finish = strings.NewReader(after.Name+":"+hash+"\n"), true
		commands = append(commands, command)
	}
	var ageing arguments
	ageing.addIf(after.MinAge != before.MinAge, "-m", strconv.Itoa(after.MinAge))
	ageing.addIf(after.MaxAge != before.MaxAge, "-M", strconv.Itoa(after.MaxAge))
	ageing.addIf(after.Warn != before.Warn, "-W", strconv.Itoa(after.Warn))
	if len(ageing) > 0 {
		commands = append(commands, s.accountTool("chage", ageing, after.Name))
	}
	return commands
}

func expiryDate(days int) string {
	if days < 0 {
		return ""
	}
	return time.Unix(int64(days)*86400, 0).UTC().Format(time.DateOnly)
}

// needRoot predicts the refusal of a tool that only root may use.
func (s *System) needRoot(program string) error {
	if os.Geteuid() != 0 && !s.CheckMode() {
		return fmt.Errorf("%s: Permission denied", program)
	}
	return nil
}

func (s *System) simulateUser(before, after change.UserState, options AccountOptions) error {
	if s.CheckMode() {
		s.Record(userChange(before, after))
		return nil
	}
	if err := s.needRoot("useradd"); err != nil {
		return err
	}
	if after.UID == Choose {
		after.UID = s.freeID("passwd", options)
	} else if other := s.UserName(after.UID); other != "" && (after.UID != before.UID || !before.Exists()) && !options.NonUnique {
		return fmt.Errorf("useradd: UID %d is not unique", after.UID)
	}
	if after.GID == Choose && options.NoOwnGroup {
		after.GID = s.setting(userDefaults, "GROUP", 100)
	} else if after.GID == Choose {
		after.GID = after.UID
		if s.GroupName(after.GID) != "" {
			after.GID = s.freeID("group", AccountOptions{System: options.System})
		}
		s.Record(groupChange(change.GroupState{}, change.GroupState{Name: after.Name, GID: after.GID}))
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

// freeID predicts the id that useradd or groupadd would choose: one above the highest in use, or
// for a system account one below the lowest.
func (s *System) freeID(database string, options AccountOptions) int {
	kind, taken := "UID", func(id int) bool { return s.UserName(id) != "" }
	rows, _ := s.localRows(database)
	var ids []int
	for _, r := range rows {
		ids = append(ids, r.number(2))
	}
	if database == "group" {
		kind, taken = "GID", func(id int) bool { return s.GroupName(id) != "" }
		for _, group := range s.pending.groups {
			ids = append(ids, group.GID)
		}
	} else {
		for _, user := range s.pending.users {
			ids = append(ids, user.UID)
		}
	}
	low := *cmp.Or(options.MinID, new(s.setting(loginDefs, kind+"_MIN", 1000)))
	high := *cmp.Or(options.MaxID, new(s.setting(loginDefs, kind+"_MAX", 60000)))
	if options.System {
		low, high = s.setting(loginDefs, "SYS_"+kind+"_MIN", 101), s.setting(loginDefs, "SYS_"+kind+"_MAX", low-1)
	}
	ids = slices.DeleteFunc(ids, func(id int) bool { return id < low || id > high || !taken(id) })
	id, first, step := slices.Max(append(ids, low-1))+1, low, 1
	if options.System {
		id, first, step = slices.Min(append(ids, high+1))-1, high, -1
	}
	if id < low || id > high {
		for id = first; taken(id); {
			id += step
		}
	}
	return id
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
			if err = s.Symlink(state.Target, target); err == nil {
				_, err = s.SetAttributes(target, owned)
			}
		case change.Regular:
			var content Content
			content, err = s.ContentOf(path)
			if err == nil {
				_, err = s.WriteFile(target, content, WriteOptions{Attributes: owned})
			}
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
	if s.Simulated() {
		if err := s.needRoot("userdel"); err != nil {
			return Output{}, err
		}
	}
	group, _ := s.Group(name)
	var args arguments
	args.addIf(options.Force, "-f")
	args.addIf(options.RemoveHome, "-r")
	output, err := s.Perform(s.accountTool("userdel", args, name), userChange(user, change.UserState{}))
	if err != nil {
		return output, err
	}
	gone := !s.IsLocal("group", name)
	if s.Simulated() {
		gone = group.GID == user.GID && len(group.Members) == 0 && s.primaryUser(group.GID) == ""
	}
	if group.Exists() && gone {
		s.Record(groupChange(group, change.GroupState{}))
	}
	if home, _ := s.Lstat(user.Home); s.Simulated() && options.RemoveHome && (home.UID == user.UID || options.Force) {
		err = s.Remove(user.Home)
	}
	return output, err
}
