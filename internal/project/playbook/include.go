package playbook

import (
	"slices"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// An Inclusion is what a dynamic include brings into a running play.
type Inclusion struct {
	Steps    []Step
	Roles    []*Role // the play's roles, with any new ones at the end
	Handlers []HandlerGroup
}

// RoleOptions are the arguments of include_role and import_role.
type RoleOptions struct {
	Name            string `arg:"name,required" doc:"The role."`
	TasksFrom       string `arg:"tasks_from" doc:"The file under tasks to use instead of main."`
	VarsFrom        string `arg:"vars_from" doc:"The file under vars to use instead of main."`
	DefaultsFrom    string `arg:"defaults_from" doc:"The file under defaults to use instead of main."`
	HandlersFrom    string `arg:"handlers_from" doc:"The file under handlers to use instead of main."`
	Public          *bool  `arg:"public" doc:"Show the role's defaults and vars to the rest of the play."`
	AllowDuplicates bool   `arg:"allow_duplicates" default:"true" doc:"Run it even if the same use has run already."`
	Validate        bool   `arg:"rolespec_validate" default:"true" doc:"Check the role's argument spec."`
}

// includedScope is the scope of what an include brings: its surroundings, loop variables and apply.
func includedScope(task *Task, args, loopVars *value.Dict) (Scope, error) {
	scope := *task.outer
	scope.call = nil
	scope.Params = scope.Params.With("include loop", loopVars)
	if apply := args.Dict("apply"); apply != nil {
		return blockScope(apply, scope)
	}
	return scope, nil
}

// IncludeTasks loads the file at path for an include_tasks, whose rendered arguments are args.
func (l *Loader) IncludeTasks(play *Play, roles []*Role, task *Task, path string, args, loopVars *value.Dict) (*Inclusion, error) {
	scope, err := includedScope(task, args, loopVars)
	if err != nil {
		return nil, err
	}
	c := &compiler{Loader: l, play: play, roles: slices.Clip(roles)}
	steps, err := c.taskFile(path, task.Pos, scope.through(value.Str(args.Get("file")), path))
	return &Inclusion{Steps: steps, Roles: c.roles, Handlers: c.lateHandlers}, err
}

// IncludeRole loads a role for an include_role, whose rendered arguments are args.
func (l *Loader) IncludeRole(play *Play, roles []*Role, task *Task, args, loopVars *value.Dict) (*Inclusion, error) {
	scope, err := includedScope(task, args, loopVars)
	if err != nil {
		return nil, err
	}
	args = args.Copy()
	args.Delete("apply")
	c := &compiler{Loader: l, play: play, roles: slices.Clip(roles)}
	// An included role is private by default, unless the setting says otherwise in so many words.
	public := c.Config.IsSet("DEFAULT_PRIVATE_ROLE_VARS") && !c.Config.PrivateRoleVars
	steps, err := c.roleForTask(task, args, loopVars, scope, public)
	return &Inclusion{Steps: steps, Roles: c.roles, Handlers: c.lateHandlers}, err
}

func (c *compiler) importRole(task *Task) (Step, error) {
	args := value.NewDict()
	for key := range task.Args.Named() {
		text, err := c.renderStatic(task, key)
		if err != nil {
			return nil, err
		}
		if text != "" {
			args.Set(key, text)
		}
	}
	steps, err := c.roleForTask(task, args, nil, task.imported(), !c.Config.PrivateRoleVars)
	return &Block{Body: steps, Imported: true}, err
}

func (c *compiler) roleForTask(task *Task, args, loopVars *value.Dict, scope Scope, public bool) ([]Step, error) {
	var options RoleOptions
	if err := argspec.Decode(args, &options); err != nil {
		return nil, fault.Locate(task.Pos, err)
	}
	vars := loopVars.Copy()
	vars.Update(task.OwnVars)
	request := roleRequest{RoleOptions: options, entry: value.NewDict("vars", vars), pos: task.Pos, collections: task.Collections, included: true}
	role, err := c.loadRole(request, task.Role)
	if err != nil {
		return nil, err
	}
	if options.Public != nil {
		public = *options.Public
	}
	role.Public, role.AllowDuplicates = public, options.AllowDuplicates
	if task.Role != nil {
		names, paths := value.NewList(), value.NewList()
		for parent := task.Role; parent != nil; parent = parent.includedBy {
			names.Append(parent.FullName())
			paths.Append(parent.Path)
		}
		// The including role's parameters beat even the include's own variables.
		scope.Params = scope.Params.With(task.Role.source("params"), task.Role.parameters)
		scope.Params = scope.Params.With("include params", value.NewDict("ansible_parent_role_names", names, "ansible_parent_role_paths", paths))
	}
	scope.via = &hop{folder: role.Path, outer: scope.via}
	scope.outerCall = scope.call
	scope.call = new(scope)
	before := len(c.handlers)
	steps, err := c.compileRole(role, scope, &scope)
	c.roles = append(c.roles, role) // after those that it imports, so that its variables beat theirs
	c.lateHandlers, c.handlers = append(c.lateHandlers, c.handlers[before:]...), c.handlers[:before]
	return steps, err
}
