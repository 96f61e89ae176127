package task

import (
	"cmp"
	"os/user"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// A delegate is the host that a task runs on in place of its own.
type delegate struct {
	host      *vars.Host
	label     string
	scope     *vars.Scope
	templates *template.Renderer
}

func (it *Item) findDelegate() {
	written, pos := it.keyword(playbook.DelegateTo)
	// A variable that is unset or empty must not send the task to the host itself.
	_, templated := it.job.Task.Keyword(playbook.DelegateTo).Value.(*value.Template)
	if omitted := pos == (fault.Pos{}); templated && !omitted && !it.isUnknown(written) && !value.Truth(written) {
		it.note(fault.At(pos, "delegate_to names no host: to run without a delegate, use omit"))
	}
	if !value.Truth(written) || it.isUnknown(written) {
		return
	}
	name := value.Str(written)
	store := it.x.project.Vars
	host := store.Host(name)
	scope, err := store.Scope(host, it.job.Play, &it.job.Task.Scope)
	if err != nil {
		it.note(err)
		return
	}
	scope.Item, scope.Earlier = it.scope.Item, value.NewDict("inventory_hostname", it.job.Host.Name)
	it.delegate = &delegate{host: host, scope: scope, templates: it.x.project.Templates.Bind(it.ctx, scope, it.site)}
	if host != it.job.Host {
		it.delegate.label = name
		connection, _, _ := it.delegate.templates.Var("ansible_connection")
		if address, _, _ := it.delegate.templates.Var("ansible_host"); address != nil && address != name && connection != "local" {
			it.delegate.label += "(" + value.Str(address) + ")"
		}
	}
	if it.Flag(playbook.DelegateFacts, false) {
		it.FactsFor = host
	}
}

// hostVar returns the first of the named variables that the machine being contacted has.
func (it *Item) hostVar(names ...string) value.Value {
	templates := it.templates
	if it.delegate != nil {
		templates = it.delegate.templates
	}
	fallback := it.scope.Fallback
	it.scope.Fallback = nil
	defer func() { it.scope.Fallback = fallback }()
	for _, name := range names {
		if _, defined := it.scope.Lookup(name); !defined && it.delegate == nil {
			continue
		}
		v, found, err := templates.Var(name)
		it.note(err)
		if found && v != nil && v != (value.Omit{}) && !it.isUnknown(v) {
			return v
		}
	}
	return nil
}

func (it *Item) hostText(otherwise string, names ...string) string {
	if v := it.hostVar(names...); v != nil {
		return value.Str(v)
	}
	return otherwise
}

func (it *Item) delegateVar(names ...string) value.Value {
	if it.delegate == nil {
		return nil
	}
	return it.hostVar(names...)
}

// machine is the name of the host that the item runs on.
func (it *Item) machine() string {
	if it.delegate != nil {
		return it.delegate.host.Name
	}
	return it.job.Host.Name
}

// impliedVar gives the connection variables that Ansible fills in when the project has not.
func (it *Item) impliedVar(name string) (value.Value, bool) {
	cfg, task := it.x.project.Config.Connection, it.job.Task
	written := func(k playbook.Keyword, otherwise value.Value, other string) (value.Value, bool) {
		fallback := it.scope.Fallback
		it.scope.Fallback = nil
		defer func() { it.scope.Fallback = fallback }()
		if v := it.delegateVar(name, other); v != nil {
			return v, true
		} else if v, ok := it.scope.Lookup(other); ok && it.delegate == nil {
			return v, true
		}
		if k >= 0 && task.Keyword(k) != nil {
			return task.Keyword(k).Value, true
		}
		return otherwise, value.Truth(otherwise)
	}
	twin := strings.Replace(name, "ansible_", "ansible_ssh_", 1)
	if strings.HasPrefix(name, "ansible_ssh_") {
		twin = strings.Replace(name, "ssh_", "", 1)
	}
	switch name {
	case "ansible_search_path":
		return value.ListOf(it.site.SearchPath), true
	case "environment":
		levels := value.NewList()
		for level := range task.Keyword(playbook.Environment).OutermostFirst() {
			levels.Append(level)
		}
		return levels, true
	case "ansible_delegated_vars":
		if it.delegate != nil {
			return value.NewDict(it.delegate.host.Name, value.Scope{Mapping: it.delegate.scope}), true
		}
	case "ansible_host", "ansible_ssh_host":
		return written(-1, it.machine(), twin)
	case "ansible_connection":
		return written(playbook.Connection, cfg.Type, name)
	case "ansible_user", "ansible_ssh_user":
		return written(playbook.RemoteUser, cfg.User, twin)
	case "ansible_port", "ansible_ssh_port":
		return written(playbook.Port, cfg.Port, twin)
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		return written(-1, cfg.PrivateKeyFile, twin)
	case "ansible_password", "ansible_ssh_pass":
		return written(-1, cfg.Password, name)
	case "ansible_timeout", "ansible_ssh_timeout":
		return written(-1, cfg.Timeout, twin)
	case "ansible_shell_executable":
		return cfg.Executable, true
	}
	return nil, false
}

// A route is how an item reaches its machine.
type route struct {
	target  remote.Target
	become  remote.Become
	pool    *remote.Pool
	session *remote.Session
}

func (it *Item) session() (*remote.Session, error) {
	if it.route == nil {
		target := it.target()
		become := it.become(target)
		if it.err == nil && it.unknown != "" {
			it.err = &template.UnknownError{Task: it.unknown}
		}
		if it.err != nil {
			return nil, it.err
		}
		pool := it.x.pool(target, it.job.Play.Dir)
		if it.x.Rehearse {
			if err := it.enterView(pool, &target, become); err != nil {
				return nil, err
			}
		}
		it.route = &route{target: target, become: become, pool: pool, session: pool.Session(target, become)}
	}
	return it.route.session, nil
}

// ResetConnection makes the host's next task log in anew.
func (it *Item) ResetConnection() error {
	if isNetworkCLI(it.connectionName()) {
		it.x.Connections.line(it.deviceTarget()).hangUp()
	}
	_, err := it.session()
	if err == nil {
		it.route.pool.Reset(it.route.target)
	}
	return err
}

// target reads the connection's settings: from variables, else keywords, else flags and configuration.
func (it *Item) target() remote.Target {
	name := it.connectionName()
	if isNetworkCLI(name) {
		name = "local" // a device runs no modules, so Ansible runs them on the controller
	}
	connection, err := remote.Connection(name)
	it.note(err)
	return it.targetOver(connection)
}

func (it *Item) targetOver(connection string) remote.Target {
	cfg := it.x.project.Config
	defaults, name := cfg.Connection, it.machine()
	target := remote.Target{Name: name, Connection: connection, Executable: it.hostText(defaults.Executable, "ansible_shell_executable")}
	if cfg.IsSet("sh.remote_tmp") {
		target.RemoteTmp = cfg.Text("sh.remote_tmp")
	}
	target.RemoteTmp = it.hostText(target.RemoteTmp, "ansible_remote_tmp")
	if connection == "local" {
		return target
	}
	target.User = cmp.Or(it.text(playbook.RemoteUser), defaults.User)
	if connection != "ssh" {
		target.Host = it.hostText(name, "ansible_"+connection+"_host", "ansible_host")
		target.User = it.hostText(target.User, "ansible_"+connection+"_user", "ansible_user")
		target.ContainerExtraArgs = it.hostText("", "ansible_"+connection+"_extra_args")
		return target
	}
	number := func(otherwise int, names ...string) int {
		return it.asInt(names[len(names)-1], it.hostVar(names...), fault.Pos{}, otherwise)
	}
	target.Host = it.hostText(name, "ansible_ssh_host", "ansible_host")
	target.Port = number(it.Number(playbook.Port, defaults.Port), "ansible_ssh_port", "ansible_port")
	target.User = it.hostText(target.User, "ansible_ssh_user", "ansible_user")
	target.Password = it.hostText(defaults.Password, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
	target.PrivateKeyFile = it.hostText(defaults.PrivateKeyFile, "ansible_ssh_private_key_file", "ansible_private_key_file")
	if target.PrivateKeyFile != "" {
		target.PrivateKeyFile = cfg.Abs(target.PrivateKeyFile)
	}
	target.PrivateKey = it.hostText(defaults.PrivateKey, "ansible_ssh_private_key", "ansible_private_key")
	target.PrivateKeyPassphrase = it.hostText(defaults.PrivateKeyPassphrase, "ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase")
	target.SSHArgs = it.hostText(defaults.SSHArgs, "ansible_ssh_args")
	target.SSHCommonArgs = it.hostText(defaults.SSHCommonArgs, "ansible_ssh_common_args")
	target.SSHExtraArgs = it.hostText(defaults.SSHExtraArgs, "ansible_ssh_extra_args")
	target.SSHExecutable = it.hostText(defaults.SSHExecutable, "ansible_ssh_executable")
	target.HostKeyChecking = it.asFlag("ansible_host_key_checking", it.hostVar("ansible_ssh_host_key_checking", "ansible_host_key_checking"), fault.Pos{}, defaults.HostKeyChecking)
	target.Timeout = time.Duration(number(defaults.Timeout, "ansible_ssh_timeout")) * time.Second
	target.Retries = number(defaults.Retries, "ansible_ssh_retries")
	return target
}

var localUser = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
})

func (it *Item) become(target remote.Target) remote.Become {
	cfg := it.x.project.Config
	if !it.asFlag("ansible_become", it.hostVar("ansible_become"), fault.Pos{}, it.Flag(playbook.Become, cfg.Become.Enabled)) || isNetworkCLI(it.connectionName()) {
		return remote.Become{}
	}
	become := it.becomeSettings()
	if !cfg.Become.AllowSameUser && (become.User == target.User || target.Connection == "local" && become.User == localUser()) {
		return remote.Become{}
	}
	return become
}

func (it *Item) becomeSettings() remote.Become {
	cfg := it.x.project.Config
	method := it.hostText(cmp.Or(it.text(playbook.BecomeMethod), cfg.Become.Method), "ansible_become_method")
	short := method[strings.LastIndexByte(method, '.')+1:]
	option := func(name string, k playbook.Keyword, flag string) string {
		setting := short + ".become_" + name
		if !cfg.IsSet(setting) {
			setting = "DEFAULT_BECOME_" + strings.ToUpper(name)
		}
		return it.hostText(cmp.Or(it.text(k), flag, cfg.Text(setting)), "ansible_"+short+"_"+name, "ansible_become_"+name)
	}
	return remote.Become{
		Method: method, User: option("user", playbook.BecomeUser, cfg.Become.User),
		Exe: option("exe", playbook.BecomeExe, ""), Flags: option("flags", playbook.BecomeFlags, ""),
		Password: it.hostText(cmp.Or(cfg.Become.Password, cfg.Text(short+".become_pass")), "ansible_"+short+"_pass", "ansible_become_pass", "ansible_become_password"),
	}
}
