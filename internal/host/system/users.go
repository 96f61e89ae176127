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
		user.MinAge = s.setting(loginDefs, "PASS_MIN_DAYS", -1)
		user.MaxAge = s.setting(loginDefs, "PASS_MAX_DAYS", -1)
		user.Warn = s.setting(loginDefs, "PASS_WARN_AGE", -1)
		user.Inactive = s.setting(userDefaults, "INACTIVE", -1)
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
		output.Stdout += step.Stdout
		output.Stderr += step.Stderr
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
	program := "usermod"
	adding := !before.Exists()
	if adding {
		program = "useradd"
		before = s.NewUser(after.Name, options.System)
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
	added := slices.DeleteFunc(slices.Clone(after.Groups), func(name string) bool { return slices.Contains(before.Groups, name) })
	onlyJoins := len(added) > 0 && len(after.Groups) == len(before.Groups)+len(added)
	if onlyJoins && !adding {
		args = append(args, "-a", "-G", strings.Join(added, ",")) // leaves groups of a directory service alone
	} else {
		args.addIf(!slices.Equal(after.Groups, before.Groups), "-G", strings.Join(after.Groups, ","))
	}
	args.addIf(after.Comment != before.Comment, "-c", after.Comment)
	args.addIf(after.Home != before.Home, "-d", after.Home)
	args.addIf(after.Home != before.Home && options.MoveHome && !adding, "-m")
	namesShell := adding && options.ShellGiven
	args.addIf(after.Shell != before.Shell || namesShell, "-s", after.Shell)
	args.addIf(after.Expires != before.Expires, "-e", expiryDate(after.Expires))
	args.addIf(after.Inactive != before.Inactive, "-f", strconv.Itoa(after.Inactive))
	passwordDiffers := adding || after.Password != before.Password
	newPassword := options.PasswordHash != nil && passwordDiffers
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
		command.Stdin = strings.NewReader(after.Name + ":" + hash + "\n")
		command.Finish = true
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
	home, _ := s.Lstat(user.Home)
	mayRemoveHome := home.UID == user.UID || options.Force
	if s.Simulated() && options.RemoveHome && mayRemoveHome {
		err = s.Remove(user.Home)
	}
	return output, err
}
