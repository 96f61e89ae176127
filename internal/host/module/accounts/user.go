package accounts

import (
	"cmp"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// User keeps an account.
type User struct {
	Name      string   `arg:"name,required" alias:"user" doc:"The user."`
	State     string   `arg:"state" default:"present" choices:"absent,present" doc:"Whether the account should exist."`
	UID       *int     `arg:"uid" doc:"Its number."`
	NonUnique bool     `arg:"non_unique" default:"false" doc:"Allow a uid that is in use."`
	UIDMin    *int     `arg:"uid_min" doc:"The lowest number for a new user."`
	UIDMax    *int     `arg:"uid_max" doc:"The highest number for a new user."`
	System    bool     `arg:"system" default:"false" doc:"Make a new account a system account."`
	Group     *string  `arg:"group" doc:"The primary group."`
	Groups    []string `arg:"groups" doc:"The supplementary groups."`
	Append    bool     `arg:"append" default:"false" doc:"Add to groups without leaving others."`
	Comment   *string  `arg:"comment" doc:"The full name or description."`
	Shell     *string  `arg:"shell,path" doc:"The login shell."`
	Local     bool     `arg:"local" doc:"Use libuser's tools, through Ansible's own module."`

	Home       *string `arg:"home,path" doc:"The home folder."`
	CreateHome bool    `arg:"create_home" alias:"createhome" default:"true" doc:"Make the home folder if it is missing."`
	MoveHome   bool    `arg:"move_home" default:"false" doc:"Move the old home folder when home changes."`
	Skeleton   string  `arg:"skeleton" doc:"The folder that a new home is copied from."`
	Umask      string  `arg:"umask" doc:"The umask for a new account's home."`
	Remove     bool    `arg:"remove" default:"false" doc:"Remove the home folder with the account."`
	Force      bool    `arg:"force" default:"false" doc:"Remove an account that is in use, or replace an SSH key."`

	Password       *string  `arg:"password,nolog" doc:"The password's hash."`
	UpdatePassword string   `arg:"update_password" default:"always" choices:"always,on_create" doc:"When password applies."`
	PasswordLock   *bool    `arg:"password_lock" doc:"Lock or unlock the password."`
	Expires        *float64 `arg:"expires" doc:"When the account expires, in seconds since 1970; negative for never."`
	ExpireMin      *int     `arg:"password_expire_min" doc:"Days before the password may be changed again."`
	ExpireMax      *int     `arg:"password_expire_max" doc:"Days until the password must be changed."`
	ExpireWarn     *int     `arg:"password_expire_warn" doc:"Days of warning before that."`
	ExpireDisable  *int     `arg:"password_expire_account_disable" doc:"Days after that until the account is disabled."`
	SEUser         string   `arg:"seuser" doc:"The SELinux user of a new account."`
	sshKey

	Hidden        *bool  `arg:"hidden" doc:"For macOS only."`
	LoginClass    string `arg:"login_class" doc:"For BSD only."`
	Profile       string `arg:"profile" doc:"For Solaris only."`
	Authorization string `arg:"authorization" doc:"For Solaris only."`
	Role          string `arg:"role" doc:"For Solaris only."`
}

// Run implements module.Module.
func (m User) Run(c *module.Call) (any, error) {
	c.OverturnedBy = c.AccountBroughtBy(m.Name)
	native := c.HasProgram("useradd") || c.Uname().System == "Linux"
	if m.Local || !native {
		return module.Fallback("ansible.builtin.user")
	}
	if m.Password != nil && !looksHashed(*m.Password) {
		c.Warn("The input password appears not to have been hashed. " +
			"The 'password' argument must be encrypted for this module to work properly.")
	}
	result := value.NewDict("name", m.Name, "state", m.State)
	user, err := c.Account(m.Name)
	if err != nil {
		return result, err
	}
	options := system.AccountOptions{
		System: m.System, NonUnique: m.NonUnique, Force: m.Force, MinID: m.UIDMin, MaxID: m.UIDMax, SELinuxUser: m.SEUser,
		ShellGiven: m.Shell != nil, CreateHome: m.CreateHome, MoveHome: m.MoveHome, RemoveHome: m.Remove, Skeleton: m.Skeleton, Umask: m.Umask,
	}
	var output system.Output
	if m.State == "present" {
		output, err = m.put(c, user, options, result)
	} else if user.Exists() {
		result.Update(value.NewDict("force", m.Force, "remove", m.Remove))
		output, err = c.RemoveUser(m.Name, options)
		if c.CheckMode() { // Ansible says only that it would change
			return nil, err
		}
	}
	if output.Stdout != "" {
		result.Set("stdout", output.Stdout)
	}
	if output.Stderr != "" {
		result.Set("stderr", output.Stderr)
	}
	return result, err
}

func (m User) put(c *module.Call, user change.UserState, options system.AccountOptions, result *value.Dict) (output system.Output, err error) {
	if m.Append && m.Groups == nil {
		c.Warn("'append' is set, but no 'groups' are specified. Use 'groups' for appending new groups.")
	}
	adding := !user.Exists()
	if adding {
		user = c.NewUser(m.Name, m.System)
		if c.CheckMode() { // its groups may be just as new, so --check looks no further
			result.Delete("name")
			result.Delete("state")
			return c.PutUser(user, options)
		}
		namesake, _ := c.Group(m.Name)
		options.NoOwnGroup = namesake.Exists()
		result.Update(value.NewDict("system", m.System, "create_home", m.CreateHome))
	} else {
		result.Update(value.NewDict("append", m.Append, "move_home", m.MoveHome))
	}
	found := user
	if err := m.joinGroups(c, &user); err != nil {
		return output, err
	}
	m.describe(&user)
	options.PasswordHash = m.setPassword(c, &user, adding)
	getsShadowEntry := adding || options.PasswordHash != nil || user.Expires != found.Expires || user.Inactive != found.Inactive
	if !getsShadowEntry {
		keepAgesWithoutShadow(c, found, &user)
	}
	getsNewHome := adding || m.MoveHome
	if m.CreateHome && m.Home != nil && getsNewHome {
		if _, err := c.MakeDirs(filepath.Dir(filepath.Clean(user.Home)), system.Attributes{}); err != nil {
			return output, err
		}
	}
	output, err = c.PutUser(user, options)
	if err != nil {
		return output, err
	}
	user, err = c.User(m.Name)
	if err != nil {
		return output, err
	}
	if m.CreateHome && !c.Exists(user.Home) {
		options.Umask = "" // which is for new accounts alone
		if err := c.MakeHome(user, options); err != nil {
			return output, err
		}
	}
	if c.CheckMode() { // Ansible reports the account as it still is
		user = found
	}
	if m.Password != nil {
		result.Set("password", "NOT_LOGGING_PASSWORD")
	}
	result.Update(value.NewDict("uid", user.UID, "group", user.GID, "comment", user.Comment, "home", user.Home, "shell", user.Shell))
	if m.Groups != nil {
		result.Set("groups", strings.Join(m.Groups, ","))
	}
	if m.Generate {
		err = m.ensureKey(c, user, m.Force, result)
	}
	return output, err
}

// describe copies into the account those options that need no look-up.
func (m User) describe(user *change.UserState) {
	user.UID = *cmp.Or(m.UID, &user.UID)
	user.Comment = *cmp.Or(m.Comment, &user.Comment)
	user.Home = *cmp.Or(m.Home, &user.Home)
	user.Shell = *cmp.Or(m.Shell, &user.Shell)
	user.MinAge = *cmp.Or(m.ExpireMin, &user.MinAge)
	user.MaxAge = *cmp.Or(m.ExpireMax, &user.MaxAge)
	user.Warn = *cmp.Or(m.ExpireWarn, &user.Warn)
	user.Inactive = *cmp.Or(m.ExpireDisable, &user.Inactive)
	if m.Expires != nil {
		user.Expires = max(int(math.Floor(*m.Expires/86400)), -1)
	}
}

// keepAgesWithoutShadow leaves the password's ages alone where shadow has none, as for a user of a directory service.
func keepAgesWithoutShadow(c *module.Call, found change.UserState, user *change.UserState) {
	same := user.MinAge == found.MinAge && user.MaxAge == found.MaxAge && user.Warn == found.Warn
	if same || c.HasShadowEntry(user.Name) {
		return
	}
	c.Warn("The password's ages were not set, as no entry for %s can be read in shadow.", user.Name)
	user.MinAge = found.MinAge
	user.MaxAge = found.MaxAge
	user.Warn = found.Warn
}

func findGroup(c *module.Call, name string) (change.GroupState, error) {
	group, err := c.Group(name)
	if gid, notNumber := strconv.Atoi(name); notNumber == nil && !group.Exists() {
		group, err = c.GroupByID(gid)
	}
	if err == nil && !group.Exists() {
		err = system.Missing("Group %s does not exist", name)
	}
	return group, err
}

func (m User) joinGroups(c *module.Call, user *change.UserState) error {
	if m.Group != nil {
		group, err := findGroup(c, *m.Group)
		if err != nil {
			return err
		}
		user.GID = group.GID
	}
	if m.Groups != nil && !m.Append {
		user.Groups = nil
	}
	for name := range strings.SplitSeq(strings.Join(m.Groups, ","), ",") {
		name = strings.TrimSpace(name)
		if name == "" {
			continue
		}
		group, err := findGroup(c, name)
		if err != nil {
			return err
		}
		user.Groups = append(user.Groups, group.Name)
	}
	return nil
}

// setPassword settles the lock, and returns the hash to set, if there is one.
func (m User) setPassword(c *module.Call, user *change.UserState, adding bool) (hash *string) {
	if m.Password != nil {
		bare := strings.TrimLeft(*m.Password, "!")
		outdated := m.UpdatePassword == "always" && system.PasswordDigest(bare) != user.Password
		if adding || outdated {
			// A leading ! locks the password. A second one, as in Red Hat's !!, stays part of the hash.
			unlocked, locked := strings.CutPrefix(*m.Password, "!")
			hash = &unlocked
			if m.PasswordLock != nil && *m.PasswordLock { // this lock comes on top, so that unlocking leaves the other
				hash = m.Password
			}
			user.Locked = locked
		}
	}
	if m.PasswordLock == nil {
		return hash
	}
	keepsPassword := hash == nil && !adding
	if *m.PasswordLock || keepsPassword {
		user.Locked = *m.PasswordLock
	}
	return hash
}
