package project

import (
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/project/playbook"
)

// DescribePos gives a place as Python plugins take it.
func DescribePos(pos fault.Pos) *value.List { return value.NewList(pos.File, pos.Line, pos.Column) }

// DescribeTask gives a task as Python plugins take it. Its keywords have Ansible's names for them, and are not rendered.
func DescribeTask(task *playbook.Task, use string) *value.Dict {
	keywords := task.Written()
	keywords.Update(value.NewDict("action", task.Action, "args", task.Args.Copy(), "collections", value.ListOf(task.Collections)))
	if task.Name != nil {
		keywords.Set("name", task.Name)
	}
	if seconds, ok := keywords.Delete("async"); ok {
		keywords.Set("async_val", seconds)
	}
	if task.Loop != nil {
		keywords.Set("loop", task.Loop.Items)
	}
	if task.Loop != nil && task.Loop.Lookup != "" {
		keywords.Set("loop_with", task.Loop.Lookup)
	}
	if task.Handler {
		keywords.Set("listen", value.NewList(task.Listen...))
	}
	described := value.NewDict("use", use, "position", DescribePos(task.Pos), "keywords", keywords,
		"handler", task.Handler, "implicit", task.Implicit, "module", nil, "role", nil)
	if task.Module != nil {
		described.Set("module", task.Module.FQCN)
	}
	if task.Role != nil {
		described.Set("role", describeRole(task.Role))
	}
	return described
}

func describeRole(role *playbook.Role) *value.Dict {
	parents := value.NewList()
	for parent := role.Parent; parent != nil; parent = parent.Parent {
		parents.Append(parent.Path)
	}
	return value.NewDict("name", role.Name, "path", role.Path, "collection", role.Collection, "parents", parents)
}

// DescribePlay is DescribeTask for a play, without its tasks.
func DescribePlay(play *playbook.Play, use string) *value.Dict {
	keywords := play.Written()
	for _, name := range []string{"name", "hosts", "gather_facts", "serial", "strategy", "order", "max_fail_percentage", "force_handlers", "vars_files"} {
		if v := play.Own.Get(name); v != nil {
			keywords.Set(name, v)
		}
	}
	keywords.Set("vars", play.PlayVars.Copy())
	roles := value.NewList()
	for _, role := range play.Roles {
		roles.Append(describeRole(role))
	}
	return value.NewDict("id", use, "position", DescribePos(play.Pos), "keywords", keywords, "roles", roles)
}

// commandLine gives the options of the run under the names that Ansible's parser has for them.
func commandLine(o Options) *value.Dict {
	cfg := o.Config
	tags := cfg.RunTags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	orNone := func(text string) value.Value {
		if text == "" {
			return nil
		}
		return text
	}
	options := value.NewDict(
		"args", value.NewList(), "check", o.Check, "diff", o.Diff, "verbosity", cfg.Verbosity, "forks", cfg.Forks,
		"tags", value.ListOf(tags), "skip_tags", value.ListOf(cfg.SkipTags), "subset", orNone(o.Limit),
		"inventory", value.ListOf(cfg.Inventory.Sources), "extra_vars", value.ListOf(o.ExtraVars), "flush_cache", o.FlushCache,
		"connection", cfg.Connection.Type, "remote_user", orNone(cfg.Connection.User), "timeout", cfg.Connection.Timeout,
		"private_key_file", orNone(cfg.Connection.PrivateKeyFile), "ssh_common_args", cfg.Connection.SSHCommonArgs,
		"ssh_extra_args", cfg.Connection.SSHExtraArgs, "sftp_extra_args", "", "scp_extra_args", "",
		"become", cfg.Become.Enabled, "become_method", cfg.Become.Method, "become_user", orNone(cfg.Become.User),
		"force_handlers", cfg.ForceHandlers, "module_path", nil, "basedir", orNone(o.Dir), "start_at_task", nil, "step", false,
		"syntax", false, "listhosts", false, "listtasks", false, "listtags", false, "ask_pass", false, "become_ask_pass", false)
	options.Update(o.CommandLine)
	return options
}
