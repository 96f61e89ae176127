package task

import (
	"cmp"
	"errors"
	"os/user"
	"strings"
	"sync"
	"time"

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

func (s settings) readSSH(target *remote.Target) {
	defaults := s.config().Connection
	target.Host = s.text(target.Name, "ansible_ssh_host", "ansible_host")
	target.Port = s.number(s.k.Number(playbook.Port, defaults.Port), "ansible_ssh_port", "ansible_port")
	target.User = s.text(target.User, "ansible_ssh_user", "ansible_user")
	target.Password = s.text(defaults.Password, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
	if file := s.text(defaults.PrivateKeyFile, "ansible_ssh_private_key_file", "ansible_private_key_file"); file != "" {
		target.PrivateKeyFile = s.config().Abs(file)
	}
	target.PrivateKey = s.text(defaults.PrivateKey, "ansible_ssh_private_key", "ansible_private_key")
	target.PrivateKeyPassphrase = s.text(defaults.PrivateKeyPassphrase, "ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase")
	target.SSHArgs = s.text(defaults.SSHArgs, "ansible_ssh_args")
	target.SSHCommonArgs = s.text(defaults.SSHCommonArgs, "ansible_ssh_common_args")
	target.SSHExtraArgs = s.text(defaults.SSHExtraArgs, "ansible_ssh_extra_args")
	target.SSHExecutable = s.text(defaults.SSHExecutable, "ansible_ssh_executable")
	target.HostKeyChecking = s.flag(defaults.HostKeyChecking, "ansible_ssh_host_key_checking", "ansible_host_key_checking")
	target.Timeout = time.Duration(s.number(defaults.Timeout, "ansible_ssh_timeout")) * time.Second
	target.Retries = s.number(defaults.Retries, "ansible_ssh_retries")
	if s.Var("ansible_ssh_password_mechanism") == "disable" {
		target.Password = ""
	}
	if s.text("", "ansible_ssh_pkcs11_provider") != "" {
		s.k.note(errors.New("ansible_ssh_pkcs11_provider is not supported: set PKCS11Provider in ssh_config instead"))
	}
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
	return remote.Become{
		Method:   method,
		User:     option("user", playbook.BecomeUser, cfg.Become.User),
		Exe:      option("exe", playbook.BecomeExe, ""),
		Flags:    option("flags", playbook.BecomeFlags, ""),
		Password: s.text(password, "ansible_"+short+"_pass", "ansible_become_pass", "ansible_become_password"),
	}
}
