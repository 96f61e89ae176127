package task

import (
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/vars"
)

// noKeyword is for a connection variable that no keyword stands in for.
const noKeyword playbook.Keyword = -1

func impliedNames() []string {
	return strings.Fields(`ansible_delegated_vars environment ansible_search_path ansible_connection
		ansible_ssh_host ansible_host ansible_ssh_user ansible_user ansible_connection_user ansible_ssh_pass ansible_password
		ansible_ssh_port ansible_port ansible_ssh_pipelining ansible_pipelining ansible_ssh_timeout ansible_timeout
		ansible_ssh_private_key_file ansible_private_key_file ansible_module_compression ansible_shell_executable`)
}

// impliedVar gives the variables that Ansible fills in when the project has not.
func (k *Keywords) impliedVar(name string) (value.Value, bool) {
	switch name {
	case "ansible_search_path":
		return value.ListOf(k.site.SearchPath), true
	case "environment":
		levels := value.NewList()
		for level := range k.job.Task.Keyword(playbook.Environment).OutermostFirst() {
			levels.Append(level)
		}
		return levels, true
	case "ansible_delegated_vars":
		if k.delegate != nil {
			return value.NewDict(k.delegate.host.Name, value.Scope{Mapping: k.delegatedVars()}), true
		}
	}
	v, implied := k.impliedByConnection(name)
	if implied && k.beforeConnection != nil {
		k.beforeConnection.missed = true
		return nil, false
	}
	return v, implied
}

// withheld notes whether a variable was asked for that only the connection would have given.
type withheld struct{ missed bool }

func (k *Keywords) impliedByConnection(name string) (value.Value, bool) {
	cfg := k.runner.project.Config.Connection
	switch name {
	case "ansible_host", "ansible_ssh_host":
		return k.connectionVar(name, otherSpelling(name), noKeyword, k.address())
	case "ansible_connection":
		return k.connectionVar(name, name, playbook.Connection, cfg.Type)
	case "ansible_user", "ansible_ssh_user":
		return k.connectionVar(name, otherSpelling(name), playbook.RemoteUser, cfg.User)
	case "ansible_connection_user":
		if connection, _ := k.impliedByConnection("ansible_connection"); connection == "local" {
			return k.impliedByConnection("ansible_user")
		}
	case "ansible_port", "ansible_ssh_port":
		return k.connectionVar(name, otherSpelling(name), noKeyword, cfg.Port)
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		return k.connectionVar(name, otherSpelling(name), noKeyword, cfg.PrivateKeyFile)
	case "ansible_password", "ansible_ssh_pass":
		return k.connectionVar(name, name, noKeyword, cfg.Password)
	case "ansible_timeout", "ansible_ssh_timeout":
		return k.connectionVar(name, otherSpelling(name), noKeyword, cfg.Timeout)
	case "ansible_pipelining", "ansible_ssh_pipelining":
		v, _ := k.connectionVar(name, otherSpelling(name), noKeyword, k.runner.project.Config.Bool("ANSIBLE_PIPELINING"))
		return v, true
	case "ansible_module_compression":
		return k.runner.project.Config.Text("DEFAULT_MODULE_COMPRESSION"), true
	case "ansible_shell_executable":
		return cfg.Executable, true
	}
	return nil, false
}

// address is where a machine is that has no ansible_host.
func (k *Keywords) address() string {
	if host := k.runner.project.Inventory.Host(k.job.Host.Name); k.delegate == nil && host != nil && host.Implicit {
		return "127.0.0.1"
	}
	return k.machine()
}

// delegatedVars are the delegate's variables, with the three that Ansible always fills in.
func (k *Keywords) delegatedVars() *vars.Scope {
	scope := *k.delegate.scope
	scope.Fallback = func(name string) (value.Value, bool) {
		if name != "ansible_host" && name != "ansible_user" && name != "ansible_port" {
			return nil, false
		}
		if v, implied := k.impliedByConnection(name); implied {
			return v, true
		}
		return nil, true
	}
	return &scope
}

// otherSpelling puts ssh into a connection variable's name, or takes it out.
func otherSpelling(name string) string {
	if rest, ok := strings.CutPrefix(name, "ansible_ssh_"); ok {
		return "ansible_" + rest
	}
	return strings.Replace(name, "ansible_", "ansible_ssh_", 1)
}

// connectionVar takes a variable from the delegate, else its other spelling, else a keyword, else the settings.
func (k *Keywords) connectionVar(name, other string, keyword playbook.Keyword, configured value.Value) (value.Value, bool) {
	defer k.withoutImplied()()
	if k.delegate != nil {
		if v := k.settings().Var(name, other); v != nil {
			return v, true
		}
	} else if v, ok := k.scope.Lookup(other); ok {
		return v, true
	}
	if keyword != noKeyword && k.job.Task.Keyword(keyword) != nil {
		return k.job.Task.Keyword(keyword).Value, true
	}
	return configured, value.Truth(configured)
}

// withoutImplied hides the implied variables until restore is called.
func (k *Keywords) withoutImplied() (restore func()) {
	fallback := k.scope.Fallback
	k.scope.Fallback = nil
	return func() { k.scope.Fallback = fallback }
}
