package plugins

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/core/value"
	"fixpoint/internal/remote"
	"fixpoint/internal/template/jinja"
)

// An Action is one run of an action plugin.
type Action struct {
	Plugin string // its full name
	Module string // that of the module that it stands before
	// Task describes the task as fixpoint_plugins/playbook.py reads it, and Args are its rendered arguments.
	Task, Args *value.Dict
	Variables  *jinja.Dict
	BaseDir    string

	Target remote.Target
	Become remote.Become
	// Socket is that of the host's persistent connection, if it has one.
	Socket string

	Host Host
	// NativeCopy has the native copy stand in for the action of Ansible's.
	NativeCopy bool
	// Watched has the plugin call Host.Reach before it acts by other ways than Host's.
	Watched bool
}

// A Host does what an action plugin asks for on the task's machine. An error is raised in the
// plugin, unless it is made by Abort.
type Host interface {
	// Module runs a module, without its action plugin.
	Module(ctx context.Context, call ModuleCall) (*value.Dict, error)
	// Exec runs a shell command.
	Exec(ctx context.Context, command, input string, how Access) (remote.ExecResult, error)
	// Put and Fetch copy a file to the machine, and from it.
	Put(ctx context.Context, local, remote string, how Access) error
	Fetch(ctx context.Context, remote, local string) error
	// Reset makes the next request log in anew.
	Reset()
	// Reach is told that the plugin is about to start a program, open a connection or write a file on the controller.
	Reach(what string) error
}

// A ModuleCall is a plugin's call of a module.
type ModuleCall struct {
	Name string
	Args *value.Dict
	// WithAction runs the controller's half of a native module too.
	WithAction bool
	// Lenient drops the arguments that the module does not know.
	Lenient            bool
	Check, Diff, Async bool
}

// Access says how a command or a file reaches the machine.
type Access struct {
	Become bool
	// Scratch marks the upkeep of the plugin's temporary folder, which is no change to the machine.
	Scratch bool
}

// Abort makes an error one that ends the plugin, whatever it catches.
func Abort(err error) error { return abort{err} }

// Act runs an action plugin in a process of its own, and returns its result.
func (h *Helper) Act(ctx context.Context, a Action) (*value.Dict, error) {
	if err := h.needAnsible("action", a.Plugin); err != nil {
		return nil, err
	}
	preloaded := a.Plugin
	if a.Socket != "" { // the actions of network collections import their modules, and run them in place
		preloaded += " " + a.Module
	}
	p, err := h.fork("action", preloaded)
	if err != nil {
		return nil, err
	}
	c := p.converse()
	c.more = a.answer
	answer, err := c.call(ctx, value.NewDict("do", "actions.run", "on_main_thread", true, "last", true, "name", a.Plugin,
		"task", a.Task, "args", h.trusted(a.Args), "variables", variables{a.Variables}, "base_dir", a.BaseDir,
		"login", describeLogin(a.Target, a.Become), "socket", a.Socket, "watched", a.Watched, "native_copy", a.NativeCopy))
	if ctx.Err() != nil {
		p.stop()
	}
	if lost, ok := errors.AsType[unreachable](err); ok {
		return nil, &remote.UnreachableError{Err: lost.error}
	} else if err != nil {
		return nil, err
	}
	result, ok := answer.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("the action plugin %s returned a %s instead of a dict", a.Plugin, value.TypeName(answer))
	}
	return result, nil
}

// describeLogin gives the attributes of Ansible's PlayContext.
func describeLogin(target remote.Target, become remote.Become) *value.Dict {
	login := value.NewDict(
		"connection", target.Connection, "remote_addr", target.Host, "port", target.Port, "remote_user", target.User,
		"password", target.Password, "private_key_file", target.PrivateKeyFile, "timeout", int(target.Timeout.Seconds()),
		"executable", target.Executable, "remote_tmp", target.RemoteTmp, "host_key_checking", target.HostKeyChecking,
		"ssh_args", target.SSHArgs, "ssh_common_args", target.SSHCommonArgs, "ssh_extra_args", target.SSHExtraArgs,
		"ssh_executable", target.SSHExecutable, "become", become != remote.Become{}, "become_method", become.Method,
		"become_user", become.User, "become_pass", become.Password, "become_exe", become.Exe, "become_flags", become.Flags)
	if target.Host == "" {
		login.Set("remote_addr", target.Name)
	}
	return login
}

func (a Action) answer(ctx context.Context, q *value.Dict) (answer value.Value, err error) {
	how := Access{Become: q.Is("become"), Scratch: q.Is("scratch")}
	switch q.Text("question") {
	case "module":
		answer, err = a.Host.Module(ctx, ModuleCall{
			Name: q.Text("name"), Args: q.Dict("args"), WithAction: q.Is("with_action"), Lenient: q.Is("lenient"),
			Check: q.Is("check"), Diff: q.Is("diff"), Async: q.Is("background"),
		})
	case "exec":
		input, _ := q.Get("input").(value.Bytes)
		var result remote.ExecResult
		result, err = a.Host.Exec(ctx, q.Text("command"), string(input), how)
		answer = value.NewList(result.Status, value.Bytes(result.Stdout), value.Bytes(result.Stderr))
	case "put":
		err = a.Host.Put(ctx, q.Text("local"), q.Text("remote"), how)
	case "fetch":
		err = a.Host.Fetch(ctx, q.Text("remote"), q.Text("local"))
	case "reset":
		a.Host.Reset()
	case "reach":
		err = a.Host.Reach(q.Text("what"))
	}
	if _, lost := errors.AsType[*remote.UnreachableError](err); lost {
		err = unreachable{err}
	}
	return answer, err
}
