package vars

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
	"fixpoint/internal/project/playbook"
)

// A Play holds the variables of a play as it runs.
type Play struct {
	Written   *playbook.Play
	Vars      *value.Dict // with the answers to its prompts
	VarsFiles []value.Value
	Dir       string
	// Render renders the name of a vars file. An undefined variable in it gives ok false.
	Render func(name value.Value, scope *Scope) (rendered value.Value, ok bool, err error)
	Warn   func(msg string, pos fault.Pos)

	roles atomic.Pointer[playRoles]
	magic atomic.Pointer[func() *value.Dict]
	files sync.Map // name as rendered to *value.Dict, nil if there is no such file
}

type playRoles struct {
	all            []*playbook.Role
	defaults, vars *playbook.Layer
	names          func() *value.Dict
}

// SetMagic sets the variables that describe the play: its name and hosts.
func (p *Play) SetMagic(magic func() *value.Dict) { p.magic.Store(&magic) }

func (p *Play) magicVars() *value.Dict {
	if magic := p.magic.Load(); magic != nil {
		return (*magic)()
	}
	return nil
}

// Roles returns the roles that the play has used so far.
func (p *Play) Roles() []*playbook.Role { return p.roles.Load().all }

// SetRoles sets the play's roles, of which the earlier ones must be those it had.
func (p *Play) SetRoles(roles []*playbook.Role) {
	next := &playRoles{all: roles, names: sync.OnceValue(func() *value.Dict { return roleNames(roles) })}
	known := 0
	if old := p.roles.Load(); old != nil {
		next.defaults, next.vars, known = old.defaults, old.vars, len(old.all)
	}
	for _, role := range roles[known:] {
		if role.Public {
			next.defaults, next.vars = stack(next.defaults, role.ExportedDefaults), stack(next.vars, role.ExportedVars)
		}
	}
	p.roles.Store(next)
}

func stack(under, over *playbook.Layer) *playbook.Layer {
	if over == nil {
		return under
	}
	return stack(under, over.Under).With(over.Source, over.Vars)
}

func roleNames(roles []*playbook.Role) *value.Dict {
	var own, dependencies []string
	var addDependencies func(*playbook.Role)
	addDependencies = func(role *playbook.Role) {
		for _, dependency := range role.Dependencies {
			if !slices.Contains(dependencies, dependency.FullName()) {
				addDependencies(dependency)
				dependencies = append(dependencies, dependency.FullName())
			}
		}
	}
	for _, role := range roles {
		own = append(own, role.FullName())
		addDependencies(role)
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(dependencies, own))))
	return value.NewDict("ansible_dependent_role_names", value.ListOf(dependencies), "ansible_play_role_names", value.ListOf(own),
		"ansible_role_names", value.ListOf(all), "role_names", value.ListOf(own))
}

// readFiles lays vars_files into the scope. Each name sees the files before it.
func (p *Play) readFiles(scope *Scope) error {
	scope.namingFiles = true
	defer func() { scope.namingFiles = false }()
	for _, entry := range p.VarsFiles {
		choices := []value.Value{entry}
		if list, ok := entry.(*value.List); ok {
			choices = list.Items()
		}
		if err := p.readFirst(choices, scope); err != nil {
			return err
		}
	}
	return nil
}

func (p *Play) readFirst(choices []value.Value, scope *Scope) error {
	for _, choice := range choices {
		rendered, ok, err := p.Render(choice, scope)
		if !ok {
			return err
		}
		name, isText := rendered.(string)
		if !isText {
			return &source.SyntaxError{Err: errors.New("each entry of vars_files must be a name or a list of names, not " + value.Repr(rendered))}
		}
		vars, err := p.file(name, scope.store)
		if err != nil || vars != nil {
			scope.files = scope.files.With("vars_files", vars)
			return err
		}
		if len(choices) == 1 && scope.host != nil {
			p.Warn("Skipping the vars file "+name+", which was not found.", fault.Pos{})
		}
	}
	return nil
}

func (p *Play) file(name string, store *Store) (*value.Dict, error) {
	if vars, ok := p.files.Load(name); ok {
		return vars.(*value.Dict), nil
	}
	for _, dir := range []string{filepath.Join(p.Dir, "vars"), p.Dir} {
		if _, err := os.Stat(dir); err != nil { // vars/../NAME would otherwise be found without it
			continue
		}
		vars, err := store.varsFile(store.Config.AbsFrom(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		vars = vars.Copy()
		p.files.Store(name, vars)
		return vars, nil
	}
	return nil, nil
}

// varsFile reads an entry of vars_files: a mapping, or a list of mappings that are taken in order.
func (s *Store) varsFile(path string) (all *value.Dict, err error) {
	data, _ := s.Files.Load(path) // LoadVars meets the same error
	list, isList := data.(*value.List)
	if !isList {
		return s.Files.LoadVars(path)
	}
	for i, item := range list.All() {
		vars, ok := item.(*value.Dict)
		if !ok {
			return nil, &source.SyntaxError{Err: fault.At(list.Pos(i), "each item in a file of variables must be a mapping, not a %s", value.TypeName(item))}
		}
		all = s.Combine(all, vars)
	}
	return all, nil
}
