package plugins

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/remote"
	"fixpoint/internal/remote/transport"
)

// Vars returns the variable of a name that the task's machine has, or nil.
type Vars func(name string) value.Value

// once returns what compute gives for a key, which it works out only the first time.
func once[T any](known *sync.Map, key any, compute func() (T, error)) (T, error) {
	found, ok := known.Load(key)
	if !ok {
		found, _ = known.LoadOrStore(key, sync.OnceValues(compute))
	}
	return found.(func() (T, error))()
}

// Hides reports whether the project has a plugin of its own in place of a native one.
func (h *Helper) Hides(kind, name string) bool {
	type key struct {
		kind, name string
		generation int
	}
	hides, _ := once(&h.access, key{kind, name, h.Finder.Generation()}, func() (bool, error) { return h.Finder.OwnPlugin(kind, name) != "", nil })
	return hides
}

// options returns the variables that a plugin's options are read from.
func (h *Helper) options(kind, name string, vars Vars) (*value.Dict, error) {
	if err := h.needAnsible(kind, name); err != nil {
		return nil, err
	}
	names, err := once(&h.access, [2]string{kind, name}, func() (value.Value, error) {
		return h.call(context.Background(), value.NewDict("do", "connections.variables", "kind", kind, "name", name))
	})
	list, _ := names.(*value.List)
	found := value.NewDict()
	for _, name := range list.All() {
		if v := vars(value.Str(name)); v != nil {
			found.Set(name, v)
		}
	}
	return found, err
}

// Check loads a connection or become plugin, and reports why it cannot run, if it cannot.
func (h *Helper) Check(kind, name string) error {
	_, err := h.options(kind, name, func(string) value.Value { return nil })
	return err
}

// A becomePlugin implements transport.BecomePlugin.
type becomePlugin struct {
	helper *Helper
	vars   *value.Dict
}

// Become returns the plugin of a become method. It is the same for the same options.
func (h *Helper) Become(method string, vars Vars) (transport.BecomePlugin, error) {
	options, err := h.options("become", method, vars)
	if err != nil {
		return nil, err
	}
	return once(&h.access, [3]string{"become", method, value.Repr(options)}, func() (transport.BecomePlugin, error) {
		return &becomePlugin{h, options}, nil
	})
}

func describeBecome(become remote.Become) value.Value {
	if become == (remote.Become{}) {
		return nil
	}
	vars := value.NewDict()
	if plugin, ok := become.Plugin.(*becomePlugin); ok {
		vars = plugin.vars
	}
	return value.NewDict("name", become.Method, "vars", vars, "keywords",
		value.NewDict("become_user", become.User, "become_pass", become.Password, "become_exe", become.Exe, "become_flags", become.Flags))
}

func (b *becomePlugin) Wrap(ctx context.Context, become remote.Become, shell, command string) (transport.Wrapped, error) {
	answer, err := b.helper.call(ctx, value.NewDict("do", "connections.wrap", "become", describeBecome(become), "shell", shell, "command", command))
	wrapped, _ := answer.(*value.Dict)
	return transport.Wrapped{Line: wrapped.Text("line"), Prompt: wrapped.Text("prompt"), Terminal: wrapped.Is("terminal")}, err
}

// A connection implements remote.Plugin, with a process that keeps the plugin's object.
type connection struct {
	helper      *Helper
	name        string
	login, vars *value.Dict

	turn    chan struct{} // holds a token while a command runs, and guards process
	process *process
}

// Connection returns the connection plugin of a target. It is the same for the same options.
func (h *Helper) Connection(target remote.Target, vars Vars) (remote.Plugin, error) {
	options, err := h.options("connection", target.Connection, vars)
	if err != nil {
		return nil, err
	}
	login := describeLogin(target, remote.Become{})
	return once(&h.access, [3]string{"connection", value.Repr(login), value.Repr(options)}, func() (remote.Plugin, error) {
		c := &connection{helper: h, name: target.Connection, login: login, vars: options, turn: make(chan struct{}, 1)}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.connections = append(h.connections, c)
		return c, nil
	})
}

func (c *connection) Run(ctx context.Context, command string, input []byte, become remote.Become) (remote.ExecResult, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return remote.ExecResult{}, context.Cause(ctx)
	}
	if c.process == nil || c.process.hasEnded() {
		var err error
		c.process, err = c.helper.fork("connection", c.name)
		if err != nil {
			return remote.ExecResult{}, err
		}
	}
	answer, err := c.process.converse().call(ctx, value.NewDict("do", "connections.run", "on_main_thread", true, "name", c.name,
		"login", c.login, "vars", c.vars, "become", describeBecome(become), "command", command, "input", value.Bytes(input)))
	if ctx.Err() != nil {
		c.process.stop()
	}
	if lost, ok := errors.AsType[unreachable](err); ok {
		err = &remote.UnreachableError{Err: lost.error}
	} else if err != nil {
		err = fmt.Errorf("the connection plugin %s: %w", c.name, err)
	}
	result, _ := answer.(*value.Dict)
	status, _ := result.Get("rc").(int)
	return remote.ExecResult{Status: status, Stdout: result.Text("stdout"), Stderr: result.Text("stderr")}, err
}

// Reset lets the plugin close its connection, and ends its process.
func (c *connection) Reset() {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.process == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), transport.DefaultTimeout)
	defer cancel()
	_, _ = c.process.converse().call(ctx, value.NewDict("do", "connections.close", "on_main_thread", true)) // it is killed anyway
	c.process.stop()
	c.process = nil
}
