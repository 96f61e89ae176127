package task

import (
	"cmp"
	"errors"
	"os/user"
	"strings"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
)

// settings reads how a task's machine is reached: from variables, else keywords, else flags and
// configuration. Mistakes are kept by the Keywords.
type settings struct{ k *Keywords }

func (k *Keywords) settings() settings { return settings{k} }

// Var returns the first of the named variables that the machine being contacted has, or nil.
func (s settings) Var(names ...string) value.Value {
	k := s.k
	templates := k.templates
	if k.delegate != nil {
		templates = k.delegate.templates
	}
	defer k.withoutImplied()()
	for _, name := range names {
		if _, defined := k.scope.Lookup(name); !defined && k.delegate == nil {
			continue
		}
		v, _, err := templates.Var(name)
		k.note(err)
		if v != nil && v != (value.Omit{}) && !k.isUnknown(v) {
			return v
		}
	}
	return nil
}

func (s settings) text(otherwise string, names ...string) string {
	if v := s.Var(names...); v != nil {
		return value.Str(v)
	}
	return otherwise
}

// number and flag report a mistake under the last of the names, which is the usual one.
func (s settings) number(otherwise int, names ...string) int {
	return s.k.asInt(names[len(names)-1], s.Var(names...), fault.Pos{}, otherwise)
}

func (s settings) flag(otherwise bool, names ...string) bool {
	return s.k.asFlag(names[len(names)-1], s.Var(names...), fault.Pos{}, otherwise)
}

// list reads a variable that is a list, or text with commas.
func (s settings) list(otherwise []string, name string) (items []string) {
	v := s.Var(name)
	list, isList := v.(*value.List)
	if v == nil {
		return otherwise
	} else if !isList {
		list = value.ListOf(strings.Split(value.Str(v), ","))
	}
	for _, item := range list.All() {
		items = append(items, strings.TrimSpace(value.Str(item)))
	}
	return items
}

func (s settings) config() *config.Config { return s.k.runner.project.Config }

func (s settings) connection() string {
	return s.text(cmp.Or(s.k.text(playbook.Connection), s.config().Connection.Type), "ansible_connection")
}

func (s settings) isDevice() bool { return s.k.runner.Devices.Serves(s.connection()) }

func (s settings) asyncDir() string {
	return s.text(s.config().Connection.AsyncDir, "ansible_async_dir")
}

func (s settings) target() remote.Target {
	name := s.connection()
	if s.k.runner.Devices.Serves(name) {
		name = "local" // a device runs no modules, so Ansible runs them on the controller
	}
	p := s.k.runner.project
	connection, err := remote.Connection(name)
	switch {
	case p.Plugins.Hides("connection", name), errors.Is(err, remote.ErrNotNative) && p.Modules.Finder.HasPlugin("connection", name):
		return s.pluginTarget(name)
	case connection == "kubectl" && s.kubectlNeedsPlugin():
		return s.pluginTarget("kubernetes.core.kubectl")
	}
	s.k.note(err)
	return s.targetOver(connection)
}

func (s settings) targetOver(connection string) remote.Target {
	cfg := s.config()
	target := remote.Target{Name: s.k.machine(), Connection: connection}
	target.Executable = s.text(cfg.Connection.Executable, "ansible_shell_executable")
	if cfg.IsSet("sh.remote_tmp") {
		target.RemoteTmp = cfg.Text("sh.remote_tmp")
	}
	target.RemoteTmp = s.text(target.RemoteTmp, "ansible_remote_tmp")
	var tempDirs []string
	if cfg.IsSet("sh.system_tmpdirs") {
		tempDirs = cfg.List("sh.system_tmpdirs")
	}
	target.TempDirs = strings.Join(s.list(tempDirs, "ansible_system_tmpdirs"), "\n")
	if connection == "local" {
		return target
	}
	target.User = cmp.Or(s.k.text(playbook.RemoteUser), cfg.Connection.User)
	if connection == "ssh" {
		s.readSSH(&target)
		return target
	}
	prefix := "ansible_" + connection
	target.Host = s.text(target.Name, prefix+"_host", "ansible_host")
	target.User = s.text(target.User, prefix+"_user", "ansible_user")
	target.ContainerExtraArgs = s.text("", prefix+"_extra_args")
	switch connection {
	case "kubectl":
		s.readPod(&target)
	case "lxd", "incus":
		s.readInstance(&target)
	}
	return target
}

var localUser = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
})

func (s settings) asksToBecome() bool {
	return s.flag(s.k.Flag(playbook.Become, s.config().Become.Enabled), "ansible_become")
}

// become returns the zero value where the task stays the login user.
func (s settings) become(target remote.Target) remote.Become {
	if !s.asksToBecome() || s.isDevice() {
		return remote.Become{}
	}
	become := s.becomeSettings()
	login := target.User
	if target.Connection == "local" {
		login = localUser()
	}
	if become.User == login && !s.config().Become.AllowSameUser {
		return remote.Become{}
	}
	return s.withPlugin(become)
}

func (s settings) becomeSettings() remote.Become {
	cfg := s.config()
	method := s.text(cmp.Or(s.k.text(playbook.BecomeMethod), cfg.Become.Method), "ansible_become_method")
	short := method[strings.LastIndexByte(method, '.')+1:] // as its settings and variables are named
	option := func(name string, keyword playbook.Keyword, flag string) string {
		setting := short + ".become_" + name
		if !cfg.IsSet(setting) {
			setting = "DEFAULT_BECOME_" + strings.ToUpper(name)
		}
		return s.text(cmp.Or(s.k.text(keyword), flag, cfg.Text(setting)), "ansible_"+short+"_"+name, "ansible_become_"+name)
	}
	password := cmp.Or(cfg.Become.Password, cfg.Text(short+".become_pass"))
	become := remote.Become{
		Method:   method,
		User:     option("user", playbook.BecomeUser, cfg.Become.User),
		Exe:      option("exe", playbook.BecomeExe, ""),
		Flags:    option("flags", playbook.BecomeFlags, ""),
		Password: s.text(password, "ansible_"+short+"_pass", "ansible_become_pass", "ansible_become_password"),
	}
	switch short {
	case "sudo":
		become.Dir = s.text(cfg.Text("sudo.sudo_chdir"), "ansible_sudo_chdir")
	case "su":
		become.Prompts = strings.Join(s.list(cfg.List("su.prompt_l10n"), "ansible_su_prompt_l10n"), "\n")
	}
	return become
}
