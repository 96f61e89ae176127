package playbook

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

// A compiler loads the tasks of one play, or of one include in it, and collects the roles and
// handlers that come with them.
type compiler struct {
	*Loader
	play     *Play
	roles    []*Role
	handlers []HandlerGroup
	// Those of imported and included roles come after the play's own.
	lateHandlers []HandlerGroup

	uses      int              // of roles that have a meta/main.yml
	firstUses map[string]*Role // by path
}

func (c *compiler) compilePlay() error {
	play := c.play
	listed, err := c.roleList(play.Own, "roles", play.Scope, nil, "")
	if err != nil {
		return err
	}
	var roleSteps []Step
	for _, role := range listed {
		role.Public = !c.Config.PrivateRoleVars
	}
	c.roles = slices.Clone(listed)
	for _, role := range listed {
		steps, err := c.compileRole(role, play.Scope, nil)
		if err != nil {
			return err
		}
		roleSteps = append(roleSteps, steps...)
	}
	ofHandlers := play.Scope
	ofHandlers.keywords[When] = nil // that of an import_playbook does not reach them
	if err := c.addHandlers(play.Own.Get("handlers"), play.Own.Origin("handlers").Key, ofHandlers); err != nil {
		return err
	}
	sections := [3]string{"pre_tasks", "tasks", "post_tasks"}
	// Ansible loads tasks last, which decides whose variables and handlers win among imported roles.
	for _, i := range []int{0, 2, 1} {
		play.Sections[i], err = c.steps(play.Own.Get(sections[i]), play.Own.Origin(sections[i]).Key, play.Scope)
		if err != nil {
			return err
		}
	}
	play.Sections[1] = append(roleSteps, play.Sections[1]...)
	if play.Own.Get("validate_argspec") != nil && play.Own.Get("validate_argspec") != false {
		validation, err := c.playValidation()
		if err != nil {
			return err
		}
		play.Sections[0] = append([]Step{validation}, play.Sections[0]...)
	}
	play.Roles, play.Handlers = c.roles, slices.Concat(c.handlers, c.lateHandlers)
	play.Gather, err = c.gatherTask()
	return err
}

func (c *compiler) implicitTask(name, action string, args *value.Dict, pos fault.Pos, scope Scope) (*Task, error) {
	task := &Task{Scope: scope, Pos: pos, Name: name, Action: action, Args: args, Implicit: true}
	module, err := c.Modules.Find("ansible.builtin."+strings.TrimPrefix(action, "ansible.builtin."), nil)
	if err != nil { // the settings reject it, which matters only if it comes to run
		task.ActionTemplate = action
	}
	task.Module = module
	return task, nil
}

// HiddenMeta returns a meta task that Ansible would add to the play, or to the end of a role. It is only for showing.
func (p *Play) HiddenMeta(name string, role *Role) *Task {
	scope := p.Scope
	if name != "noop" {
		scope = scope.taggedAlways()
	}
	scope.Role = role
	return &Task{Scope: scope, Action: "meta", Args: value.NewDict(RawParams, name), Implicit: true}
}

func (s Scope) taggedAlways() Scope {
	s.keywords[Tags] = &Setting{Value: "always", Outer: s.keywords[Tags]}
	return s
}

func (c *compiler) gatherTask() (*Task, error) {
	args, scope := value.NewDict(), c.play.Scope
	for _, key := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if v := c.play.Own.Get(key); v != nil {
			args.Set(key, v)
		}
	}
	if scope.Keyword(Tags) == nil {
		scope = scope.taggedAlways()
	}
	scope.keywords[RunOnce] = nil
	return c.implicitTask("Gathering Facts", "gather_facts", args, c.play.Pos, scope)
}

// playValidation checks a play's variables against the spec in the playbook's .meta.yml.
func (c *compiler) playValidation() (*Task, error) {
	name, isName := c.play.Own.Get("validate_argspec").(string)
	if _, isBool := value.Bool(name); !isName || isBool {
		name = c.play.Own.Text("name")
	}
	file := c.play.Pos.File
	for _, extension := range c.Config.YAMLExtensions {
		meta, err := c.Files.LoadVars(file[:len(file)-len(filepath.Ext(file))] + ".meta" + extension)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if spec := meta.Dict("argument_specs").Dict(name); spec != nil {
			args := value.NewDict("argument_spec", spec.Get("options"))
			return c.implicitTask("Validating arguments against arg spec "+name, "ansible.builtin.validate_argument_spec", args, c.play.Pos, c.play.taggedAlways())
		}
	}
	return nil, fault.At(c.play.Pos, "validate_argspec: the playbook's .meta.yml has no argument_specs for %q", name)
}

func isBlock(entry *value.Dict) bool {
	return entry.Has("block") || entry.Has("rescue") || entry.Has("always")
}

// entries returns the mappings in a list of tasks, and where each is.
func entries(data value.Value, pos fault.Pos) ([]*value.Dict, []fault.Pos, error) {
	list, ok := data.(*value.List)
	if !ok && data != nil {
		return nil, nil, syntaxError(pos, "expected a list of tasks, not a %s", value.TypeName(data))
	}
	mappings, positions := make([]*value.Dict, list.Len()), make([]fault.Pos, list.Len())
	for i, item := range list.All() {
		positions[i] = posOr(list.Pos(i), pos)
		mappings[i], ok = item.(*value.Dict)
		if !ok {
			return nil, nil, syntaxError(positions[i], "a task must be a mapping, not a %s", value.TypeName(item))
		}
	}
	return mappings, positions, nil
}

func (c *compiler) steps(data value.Value, pos fault.Pos, scope Scope) ([]Step, error) {
	mappings, positions, err := entries(data, pos)
	steps := make([]Step, len(mappings))
	for i := 0; i < len(mappings) && err == nil; i++ {
		steps[i], err = c.step(mappings[i], positions[i], scope)
	}
	return steps, err
}

func (c *compiler) step(entry *value.Dict, pos fault.Pos, scope Scope) (Step, error) {
	if isBlock(entry) {
		return c.block(entry, pos, scope)
	}
	task, err := c.task(entry, pos, scope)
	switch {
	case err != nil:
		return nil, err
	case task.Is("import_tasks"):
		return c.importTasks(task)
	case task.Is("import_role"):
		return c.importRole(task)
	}
	return task, nil
}

// blockScope returns the scope inside a block, or inside an include's apply.
func blockScope(entry *value.Dict, scope Scope) (Scope, error) {
	if err := blockLevel.check(entry); err != nil {
		return scope, err
	}
	vars, err := varsOf(entry)
	if err != nil {
		return scope, err
	}
	scope.Vars = scope.Vars.With("block vars", vars)
	return scope.within(entry, blockLevel)
}

func (c *compiler) block(entry *value.Dict, pos fault.Pos, outer Scope) (*Block, error) {
	scope, err := blockScope(entry, outer)
	if err != nil {
		return nil, err
	}
	if !entry.Is("block") && (entry.Is("rescue") || entry.Is("always")) {
		return nil, syntaxError(pos, "rescue and always cannot be used without block")
	}
	var sections [3][]Step
	for i, key := range []string{"block", "rescue", "always"} {
		sections[i], err = c.steps(entry.Get(key), entry.Origin(key).Key, scope)
		if err != nil {
			return nil, err
		}
	}
	return &Block{Body: sections[0], Rescue: sections[1], Always: sections[2]}, nil
}

func (c *compiler) addHandlers(data value.Value, pos fault.Pos, scope Scope) error {
	scope.Handler = true
	mappings, positions, err := entries(data, pos)
	for i := 0; i < len(mappings) && err == nil; i++ {
		var step Step
		step, err = c.step(mappings[i], positions[i], scope)
		if err != nil {
			break
		}
		if i == 0 || isBlock(mappings[i]) || isBlock(mappings[i-1]) {
			c.handlers = append(c.handlers, nil)
		}
		last := &c.handlers[len(c.handlers)-1]
		*last = slices.AppendSeq(*last, BodyTasks([]Step{step})) // handlers run no rescue or always
	}
	return err
}

func (c *compiler) renderStatic(task *Task, key string) (string, error) {
	rendered, err := c.Render(task.Args.Get(key), c.play, c.roles, &task.Scope)
	if err != nil {
		return "", fault.At(task.Pos, "%s needs this while the playbook loads: %w", task.Action, err).
			WithHint("an import sees vars, vars_files and extra variables, but no facts or inventory; an include sees them all")
	}
	if rendered == nil || rendered == (value.Omit{}) {
		return "", nil
	}
	return value.Str(rendered), nil
}

func (c *compiler) importTasks(task *Task) (Step, error) {
	name, err := c.renderStatic(task, "file")
	if err != nil {
		return nil, err
	}
	path := c.FindTasks(c.play, task, name)
	steps, err := c.taskFile(path, task.Pos, task.imported().through(name, path))
	return &Block{Body: steps, Imported: true}, err
}

// imported is the scope that an import hands on: without the keywords that only tasks have.
func (s Scope) imported() Scope {
	clear(s.keywords[Async:])
	return s
}

func (c *compiler) taskFile(path string, from fault.Pos, scope Scope) ([]Step, error) {
	scope.depth++
	if scope.depth > maxNesting {
		return nil, fault.At(from, "imports and includes are nested more than %d deep: does %s include itself without end?", maxNesting, path)
	}
	data, err := c.Files.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.At(from, "could not find or access %q on the controller", path)
	} else if err != nil {
		return nil, fault.Locate(from, err)
	}
	return c.steps(data, fault.Pos{File: path, Line: 1}, scope)
}
