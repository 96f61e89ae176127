package task

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"fixpoint/internal/action"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/project"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
	"fixpoint/internal/python/plugins"
	"fixpoint/internal/remote"
	"fixpoint/internal/template"
)

// runPlugin runs a module's action plugin.
func (it *item) runPlugin(ctx context.Context, module *resolve.Module, args *value.Dict) (action.Outcome, error) {
	settings := it.settings()
	target := settings.target()
	become := settings.become(target)
	if settings.isDevice() {
		target = settings.targetOver("ssh")
		target.Connection = settings.connection()
	}
	described := it.describe()
	if module.FQCN != it.step.Module.FQCN { // as when gather_facts runs it
		described.Set("module", module.FQCN)
		described.Dict("keywords").Set("action", module.FQCN)
	}
	if err := it.obstacle(); err != nil {
		return action.Outcome{}, err
	}
	it.runner.project.Secrets.Fetched().Add(target.Password, become.Password)
	result, err := it.runner.project.Plugins.Act(ctx, plugins.Action{
		Plugin: module.Plugin, Module: module.FQCN, Task: described, Args: args, Variables: it.templates.Variables(), BaseDir: it.site.BaseDir,
		Target: target, Become: become, Socket: it.step.Socket, Host: (*pluginHost)(it), Watched: it.runner.Record,
		NativeCopy: !it.runner.project.Modules.IsReplaced(resolve.Builtin("copy")),
	})
	if err != nil {
		return action.Outcome{}, err
	}
	if !it.showsInvocation() {
		result.Delete("invocation")
	}
	// It may have been skipped only for check mode, or have left out the module that would make its change.
	undeclared := result.Is("changed") && it.step.Called && len(it.step.Changes) == 0
	if it.step.Mode == wire.Plan && (result.Is("skipped") || undeclared) {
		return action.Outcome{}, &template.UnknownError{}
	}
	return action.Outcome{
		Result: result, Verbose: result.Is("_ansible_verbose_always"), Private: result.Is("_ansible_no_log"), Addition: additionIn(result),
	}, nil
}

// additionIn returns what a plugin's result adds to the inventory, in the words of Ansible's add_host and group_by.
func additionIn(result *value.Dict) *inventory.Addition {
	texts := func(list *value.List) (all []string) {
		for _, item := range list.All() {
			all = append(all, value.Str(item))
		}
		return all
	}
	switch host := result.Dict("add_host"); {
	case result.Is("failed") || result.Is("skipped"):
	case host.Is("host_name"):
		return &inventory.Addition{Host: value.Str(host.Get("host_name")), Vars: host.Dict("host_vars"), Groups: texts(host.List("groups"))}
	case result.Is("add_group"):
		return &inventory.Addition{Groups: []string{value.Str(result.Get("add_group"))}, Parents: texts(result.List("parent_groups"))}
	}
	return nil
}

// describe gives the item's task as a plugin sees it, with the keywords that have been rendered.
func (it *item) describe() *value.Dict {
	described := project.DescribeTask(it.job.Task, it.job.Info.Use)
	play := project.DescribePlay(it.job.Play.Written, "")
	play.Dict("keywords").Set("name", it.playName())
	described.Set("play", play)
	environment := value.NewDict()
	for name, text := range it.env {
		environment.Set(name, text)
	}
	cfg := it.runner.project.Config
	become := it.settings().becomeSettings()
	keywords := described.Dict("keywords")
	keywords.Update(value.NewDict(
		"check_mode", it.step.Mode != wire.Live, "diff", it.diff, "no_log", it.NoLog, "environment", value.NewList(environment),
		"become", it.settings().asksToBecome(), "become_method", become.Method, "become_user", become.User,
		"connection", it.settings().connection(), "delegate_facts", it.FactsFor != nil, "run_once", it.Flag(playbook.RunOnce, false),
		"async_val", it.Number(playbook.Async, 0), "poll", it.Number(playbook.Poll, cfg.PollInterval),
		"timeout", it.Number(playbook.Timeout, cfg.TaskTimeout), "delegate_to", nil))
	if it.delegate != nil {
		keywords.Set("delegate_to", it.delegate.host.Name)
	}
	return described
}

func (it *item) playName() value.Value {
	name, _ := it.scope.Lookup("ansible_play_name")
	return name
}

// A pluginHost is an item as its action plugin's plugins.Host.
type pluginHost item

func (h *pluginHost) item() *item { return (*item)(h) }

// forPlugin marks the errors that a plugin must not catch.
func (h *pluginHost) forPlugin(err error) error {
	if _, held := errors.AsType[HeldBack](err); held {
		return plugins.Abort(err)
	}
	return err
}

// as makes the step look like one of another module, so that layers judge that module, until restore is called.
func (h *pluginHost) as(module *resolve.Module, args *value.Dict, mode wire.Mode) (restore func(), err error) {
	was := h.step
	restore = func() {
		h.step.Module, h.step.Args, h.step.Mode = was.Module, was.Args, was.Mode
		h.step.Borrowed = was.Borrowed
	}
	h.step.Borrowed = true
	h.step.Module, h.step.Args, h.step.Mode = module, args, mode
	for _, layer := range h.runner.Layers {
		if err := layer.Admit(&h.step); err != nil {
			return restore, err
		}
	}
	return restore, nil
}

func (h *pluginHost) Module(ctx context.Context, call plugins.ModuleCall) (*value.Dict, error) {
	module, args, err := h.findModule(call)
	if err != nil {
		return nil, err
	}
	mode := wire.Live
	if call.Check {
		mode = wire.Check
	}
	defer func(diff bool) { h.diff = diff }(h.diff)
	h.diff = call.Diff
	result, err := h.run(ctx, module, args, mode, call.Async)
	if err != nil {
		return nil, h.forPlugin(err)
	}
	result.Delete("add_host") // a host must not steer the inventory through a plugin that hands this on
	result.Delete("add_group")
	if !result.Has("invocation") { // plugins edit it
		result.Set("invocation", value.NewDict("module_args", module.Spec().Invocation(args)))
	}
	return result, nil
}

func (h *pluginHost) findModule(call plugins.ModuleCall) (*resolve.Module, *value.Dict, error) {
	if call.WithAction {
		return resolve.Builtin(call.Name), call.Args, nil
	}
	return h.runner.project.Modules.ForPlugin(call.Name, h.job.Task.Collections, call.Args, call.Lenient)
}

func (h *pluginHost) run(ctx context.Context, module *resolve.Module, args *value.Dict, mode wire.Mode, async bool) (*value.Dict, error) {
	restore, err := h.as(module, args, mode)
	defer restore()
	if err != nil {
		return nil, err
	}
	it := h.item()
	outcome, err := it.act(ctx, module, args)
	if err != nil || outcome.Request == nil {
		return outcome.Result, err
	}
	sent, err := it.send(ctx, outcome, async)
	if err != nil {
		return nil, err
	}
	return it.receive(ctx, sent)
}

// below runs a module in place of a connection plugin, which knows neither check mode nor the task's environment.
func (h *pluginHost) below(ctx context.Context, name string, args *value.Dict, how plugins.Access) (*value.Dict, error) {
	way, err := h.item().session()
	if err != nil {
		return nil, h.forPlugin(err)
	}
	env, changes := h.env, h.step.Changes
	defer func() { h.way, h.env, h.unseen = way, env, false }()
	h.env = nil
	h.unseen = how.Scratch
	if !how.Become {
		h.way = h.item().pool(*h.step.Target).Session(*h.step.Target, remote.Become{})
	}
	mode := wire.Live
	if h.step.Mode == wire.Plan && !how.Scratch {
		mode = wire.Plan
	}
	result, err := h.run(ctx, resolve.Builtin(name), args, mode, false)
	if how.Scratch {
		h.step.Changes = changes
	}
	return result, h.forPlugin(err)
}

func (h *pluginHost) Exec(ctx context.Context, command, input string, how plugins.Access) (remote.ExecResult, error) {
	args := value.NewDict("cmd", command, "stdin", input, "stdin_add_newline", false, "strip_empty_ends", false)
	result, err := h.below(ctx, "shell", args, how)
	if err != nil {
		return remote.ExecResult{}, err
	}
	status, ran := result.Get("rc").(int)
	switch {
	case h.step.Mode == wire.Plan && !how.Scratch:
		return remote.ExecResult{}, &template.UnknownError{}
	case !ran:
		return remote.ExecResult{}, errors.New(result.Text("msg"))
	}
	return remote.ExecResult{Status: status, Stdout: result.Text("stdout"), Stderr: result.Text("stderr")}, nil
}

func (h *pluginHost) Put(ctx context.Context, local, remote string, how plugins.Access) error {
	result, err := h.below(ctx, "copy", value.NewDict("src", local, "dest", remote, "decrypt", false, "follow", true), how)
	if err == nil && result.Is("failed") {
		return fmt.Errorf("failed to transfer file to %s: %s", remote, result.Text("msg"))
	}
	return err
}

func (h *pluginHost) Fetch(ctx context.Context, remote, local string) error {
	file, err := os.Create(local)
	if err != nil {
		return err
	}
	defer file.Close()
	result, err := h.item().request(ctx, &wire.Request{Module: "fetch", Args: value.NewDict("src", remote, "dest", local), Download: file})
	if err == nil && result.Is("failed") {
		return fmt.Errorf("failed to transfer file from %s: %s", remote, result.Text("msg"))
	}
	return h.forPlugin(errors.Join(err, file.Close()))
}

func (h *pluginHost) Reset() { h.item().reset() }

// Reach lets the layers stop a plugin that is about to act on the controller. If it goes on, that is an effect.
func (h *pluginHost) Reach(what string) error {
	if h.step.Mode == wire.Plan {
		return &template.UnknownError{}
	}
	if err := h.item().before(h.ctx, &Call{Way: OnController, Request: &wire.Request{Mode: h.step.Mode}}); err != nil {
		return plugins.Abort(err)
	}
	name := h.step.Module.FQCN + " goes on to " + what
	if !slices.ContainsFunc(h.step.Changes, func(c change.Change) bool { return c.Name == name }) {
		h.step.Changes = append(h.step.Changes, change.Change{Kind: change.Effect, Name: name})
	}
	if h.step.Observation == nil {
		h.step.Observation = &event.Observation{Missed: "it ran on the controller"}
	}
	return nil
}
