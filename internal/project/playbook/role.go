package playbook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// A Role is one use of a role: its files, with the parameters and keywords of that use.
type Role struct {
	Name       string
	Collection string
	Path       string
	// Key is the same for uses that count as one, which run once unless AllowDuplicates is set.
	Key             string
	AllowDuplicates bool
	Public          bool // the rest of the play sees its defaults and vars
	Dependencies    []*Role
	Parent          *Role // the role that depends on it or includes it

	// What its own tasks see, and what the rest of the play does.
	Defaults, Vars, Params         *Layer
	ExportedDefaults, ExportedVars *Layer

	request                    roleRequest
	meta                       *value.Dict
	defaults, vars, parameters *value.Dict
	includedBy                 *Role
	// closure is the role after all that it depends on. One that is needed twice stands where it last is.
	closure []*Role
	// repeats says that Dependencies are those of an earlier use, so that they have that use for their Parent.
	repeats bool
}

// FullName is the role's name, after its collection's if it is in one.
func (r *Role) FullName() string {
	if r.Collection == "" {
		return r.Name
	}
	return r.Collection + "." + r.Name
}

type roleRequest struct {
	RoleOptions
	entry       *value.Dict // keywords and parameters
	pos         fault.Pos
	collections []string
	beside      string // the folder of the role that depends on it
	included    bool
}

// roleList loads a play's roles, or a role's dependencies.
func (c *compiler) roleList(owner *value.Dict, key string, scope Scope, parent *Role, beside string) ([]*Role, error) {
	list := owner.List(key)
	if list == nil && owner.Get(key) != nil {
		return nil, syntaxError(owner.Origin(key).Key, "%s must be a list of roles", key)
	}
	var roles []*Role
	for i, item := range list.All() {
		request := roleRequest{pos: posOr(list.Pos(i), owner.Origin(key).Key), collections: scope.Collections, beside: beside}
		request.Validate = true
		request.entry, _ = item.(*value.Dict)
		if request.entry != nil {
			item = cmp.Or(request.entry.Get("role"), request.entry.Get("name"), nameFromSource(request.entry.Text("src")))
		}
		name, err := c.Render(item, c.play, c.roles, nil)
		if err != nil {
			return nil, fault.Locate(request.pos, err)
		}
		request.Name = value.Str(name)
		if name == nil || name == "" || value.TypeName(name) == "list" {
			return nil, syntaxError(request.pos, "a role needs a name")
		}
		role, err := c.loadRole(request, parent)
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	return roles, nil
}

// nameFromSource names a dependency that is written as a Galaxy requirement.
func nameFromSource(src string) value.Value {
	src, _, _ = strings.Cut(src[strings.LastIndex(src, "/")+1:], ",")
	return strings.TrimSuffix(strings.TrimSuffix(src, ".git"), ".tar.gz")
}

// findRole looks for a dependency in the collections of its role's meta/main.yml only as a last resort, since Ansible does not.
func (c *compiler) findRole(request roleRequest, parent *Role) (*Role, error) {
	if parent != nil && !request.included {
		first := request
		first.collections = nil
		if parent.Collection != "" {
			first.collections = []string{parent.Collection}
		}
		if role, err := c.searchRole(first); err == nil {
			return role, nil
		}
	}
	return c.searchRole(request)
}

func (c *compiler) searchRole(request roleRequest) (*Role, error) {
	if path, collection, name, ok := c.Modules.Role(request.Name, request.collections); ok {
		return &Role{Name: name, Collection: collection, Path: path}, nil
	}
	dirs := slices.Concat([]string{filepath.Join(c.play.Dir, "roles")}, c.Config.RolesPaths)
	if request.beside != "" {
		dirs = append(dirs, request.beside)
	}
	dirs = append(dirs, c.play.Dir)
	for _, dir := range dirs {
		if path := c.Config.AbsFrom(dir, request.Name); isDir(path) {
			return &Role{Name: request.Name, Path: withoutLinks(path)}, nil
		}
	}
	if path := c.Config.Abs(request.Name); isDir(path) {
		path = withoutLinks(path)
		return &Role{Name: filepath.Base(path), Path: path}, nil
	}
	var known []string
	for _, dir := range dirs[:len(dirs)-1] {
		found, _ := os.ReadDir(dir)
		for _, entry := range found {
			known = append(known, entry.Name())
		}
	}
	return nil, fault.At(request.pos, "the role %q was not found in %s", request.Name, strings.Join(dirs, ":")).
		WithHint(cmp.Or(fault.DidYouMean(request.Name, known), "`fixpoint galaxy install -r requirements.yml` installs the roles that a project lists"))
}

// withoutLinks returns where a role really is, which decides role_path and what lies beside it.
func withoutLinks(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loadRole reads a role's metadata and variables, and those of its dependencies.
func (c *compiler) loadRole(request roleRequest, parent *Role) (*Role, error) {
	role, err := c.findRole(request, parent)
	if err != nil {
		return nil, err
	}
	role.request, role.Parent = request, parent
	if request.included {
		role.includedBy = parent
	} else if parent != nil {
		role.includedBy = parent.includedBy
	}
	for use := role; !use.request.included && use.Parent != nil; use = use.Parent {
		if use.Parent.Path == role.Path {
			return nil, fault.At(request.pos, "the role %q depends on itself", role.Name)
		}
	}
	if role.Collection == "" {
		c.Modules.AddRoleDir(role.Path)
	}
	role.parameters = value.NewDict()
	for key, v := range request.entry.Named() {
		if origin := request.entry.Origin(key); !roleLevel.takes(key) {
			role.parameters.SetAt(key, v, &origin)
		}
	}
	role.Key = value.Repr(value.Tuple{
		role.Name, role.Path, sorted(role.parameters), sorted(request.entry.Dict("vars")), request.entry.Get("when"), request.entry.Get("tags"),
		request.TasksFrom, request.VarsFrom, request.DefaultsFrom, request.HandlersFrom, request.included,
	})
	role.defaults, err = c.roleVars(role, "defaults", request.DefaultsFrom)
	if err != nil {
		return nil, err
	}
	role.vars, err = c.roleVars(role, "vars", request.VarsFrom)
	if err != nil {
		return nil, err
	}
	if err := c.roleMeta(role); err != nil {
		return nil, err
	}
	role.stackLayers()
	return role, nil
}

func sorted(d *value.Dict) value.Tuple {
	var pairs value.Tuple
	for _, name := range slices.Sorted(slices.Values(d.Names())) {
		pairs = append(pairs, name, d.Get(name))
	}
	return pairs
}

func (c *compiler) roleMeta(role *Role) error {
	files, err := c.roleFiles(role, "meta", "", false)
	if err != nil || len(files) == 0 {
		return err
	}
	role.meta, err = c.Files.LoadVars(files[0])
	if err != nil {
		return err
	}
	known := level{"role's meta/main.yml", DelegateFacts, []string{"allow_duplicates", "argument_specs", "collections", "dependencies", "galaxy_info", "name", "vars"}}
	if err := known.check(role.meta); err != nil {
		return err
	}
	role.AllowDuplicates, _ = value.Bool(role.meta.Get("allow_duplicates"))
	return c.loadDependencies(role)
}

// collections is the search list inside a role, which does not inherit the play's.
func (r *Role) collections() []string {
	var names []string
	if r.Collection != "" {
		names = append(names, r.Collection)
	}
	for _, name := range asList(r.meta.Get("collections")) {
		names = append(names, value.Str(name))
	}
	return names
}

// stackLayers orders a role's variables among those of its dependencies and parents.
func (r *Role) stackLayers() {
	r.closure = closureOf(r)
	r.ExportedDefaults, r.ExportedVars = r.export(nil, nil)
	var parents []*Role
	for parent := r.Parent; parent != nil; parent = parent.Parent {
		parents = append(parents, parent)
	}
	slices.Reverse(parents)
	for _, parent := range parents {
		r.Vars = r.Vars.With(parent.source("vars keyword"), parent.request.entry.Dict("vars")).With(parent.source("vars"), parent.vars)
	}
	for _, dependency := range r.Dependencies {
		r.Defaults, r.Vars = dependency.export(r.Defaults, r.Vars)
	}
	for _, role := range append(parents, r) {
		r.Defaults = r.Defaults.With(role.source("defaults"), role.defaults)
		r.Params = r.Params.With(role.source("params"), role.parameters)
	}
	r.Vars = r.Vars.With(r.source("vars"), r.vars).With(r.source("vars keyword"), r.request.entry.Dict("vars"))
}

// export lays the variables of the role, and of all that it depends on, over others.
func (r *Role) export(defaults, vars *Layer) (*Layer, *Layer) {
	for _, role := range r.closure {
		defaults, vars = defaults.With(role.source("defaults"), role.defaults), vars.With(role.source("vars"), role.vars)
	}
	return defaults, vars
}

func (r *Role) source(part string) string { return "role " + r.Name + " " + part }

// roleFiles finds main, or the file that from names, in one of a role's folders.
func (c *compiler) roleFiles(role *Role, folder, from string, allowDir bool) ([]string, error) {
	dir, name := filepath.Join(role.Path, folder), cmp.Or(from, "main")
	extensions := []string{".yml", ".yaml", ".json", ""}
	if from != "" {
		extensions = []string{"", ".yml", ".yaml", ".json"}
		if path := c.Config.AbsFrom(dir, from); !strings.HasPrefix(path, role.Path+"/") {
			return nil, syntaxError(role.request.pos, "%s_from must name a file inside the role, not %s", folder, path)
		}
	}
	for _, extension := range extensions {
		path := c.Config.AbsFrom(dir, name+extension)
		if info, err := os.Stat(path); err == nil && (allowDir || !info.IsDir()) {
			return source.VarsFiles(filepath.Dir(path), filepath.Base(path), c.Config.YAMLExtensions)
		}
	}
	if from != "" && from != "main" && folder != "meta" && isDir(dir) {
		return nil, syntaxError(role.request.pos, "could not find %s/%s in the role %q", folder, from, role.Name)
	}
	return nil, nil
}

func (c *compiler) roleVars(role *Role, folder, from string) (*value.Dict, error) {
	files, err := c.roleFiles(role, folder, from, true)
	var all *value.Dict
	for _, path := range files {
		vars, err := c.Files.LoadVars(path)
		if err != nil {
			return nil, err
		}
		all = value.Combine(all, vars, c.Config.HashBehaviour == "merge")
	}
	return all, err
}

// compileRole returns the steps of a role's dependencies and then its own, and adds their handlers.
// For a role that a task brings in, ofTask is that task's scope.
func (c *compiler) compileRole(role *Role, outer Scope, ofTask *Scope) ([]Step, error) {
	request := role.request
	if _, err := varsOf(request.entry); err != nil {
		return nil, err
	}
	outer.Collections = role.collections()
	scope, err := outer.within(request.entry, roleLevel)
	if err != nil {
		return nil, err
	}
	scope.Collections = outer.Collections // the entry's own do not reach its tasks
	if ofTask != nil {
		scope.yieldTo(ofTask)
	}
	scope.Role, scope.dirs, scope.Handler = role, []string{c.play.Dir}, outer.Handler
	steps, err := c.compileDependencies(role, scope, ofTask)
	if err != nil {
		return nil, err
	}
	if err := c.roleHandlers(role, scope); err != nil {
		return nil, err
	}
	own := &Block{Role: role, Scope: &scope}
	own.Body, err = c.roleValidation(role, scope)
	if err != nil {
		return nil, err
	}
	files, err := c.roleFiles(role, "tasks", request.TasksFrom, false)
	if len(files) > 0 {
		var tasks []Step
		tasks, err = c.taskFile(files[0], request.pos, scope)
		own.Body = append(own.Body, tasks...)
	}
	return append(steps, own), err
}

func (c *compiler) roleHandlers(role *Role, scope Scope) error {
	files, err := c.roleFiles(role, "handlers", role.request.HandlersFrom, false)
	if len(files) == 0 {
		return err
	}
	data, err := c.Files.Load(files[0])
	if err != nil {
		return err
	}
	scope, err = c.handlerScope(scope)
	if err != nil {
		return err
	}
	return c.addHandlers(data, fault.Pos{File: files[0], Line: 1}, scope)
}

// roleValidation returns the task that checks a role's arguments, if it has a spec for them.
func (c *compiler) roleValidation(role *Role, scope Scope) ([]Step, error) {
	if !role.request.Validate {
		return nil, nil
	}
	specs := role.meta
	files, err := c.roleFiles(role, "meta", "argument_specs", false)
	if len(files) > 0 {
		specs, err = c.Files.LoadVars(files[0])
	}
	entry := cmp.Or(role.request.TasksFrom, "main")
	spec := specs.Dict("argument_specs").Dict(entry)
	if err != nil || spec.Len() == 0 {
		return nil, err
	}
	name := "Validating arguments against arg spec '" + entry + "'"
	if spec.Has("short_description") {
		name += " - " + spec.Text("short_description")
	}
	args := value.NewDict("argument_spec", spec.Dict("options").Copy(), "provided_arguments", role.parameters,
		"validate_args_context", value.NewDict("type", "role", "name", role.Name, "argument_spec_name", entry, "path", role.Path))
	task, err := c.implicitTask(name, "ansible.builtin.validate_argument_spec", args, role.request.pos, scope.taggedAlways())
	return []Step{task}, err
}
