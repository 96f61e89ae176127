// Package resolve says what a name in a playbook stands for: a module, an action group, or a role
// or playbook in a collection.
package resolve

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"fixpoint/internal/action"
	"fixpoint/internal/action/builtin"
	"fixpoint/internal/core/fault"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/load/config"
	"fixpoint/internal/python"
)

// A Kind says what runs a module.
type Kind int

// The kinds of module.
const (
	Directive Kind = iota // the engine itself: meta, imports and includes
	Native                // an action on the controller, a module in the agent, or both
	Python
)

// A Module is what a task's action resolves to.
type Module struct {
	Name string // the last part of FQCN
	FQCN string
	Kind Kind
	// Action is the controller's half. Without one, the task is a request for the native module Name.
	Action *action.Declaration
	// Plugin is the full name of the action plugin that runs in place of Action.Run, if there is one.
	Plugin string
	// HasScript says that there is a module for hosts that is not native.
	HasScript bool
	// Obstacle says why the module cannot run here, if it cannot.
	Obstacle error
	module.Traits
}

// Is reports whether this is the named module of ansible.builtin.
func (m *Module) Is(name string) bool {
	return m.Name == name && strings.HasPrefix(m.FQCN, "ansible.builtin.")
}

// TakesText reports whether the module accepts text that is not key=value.
func (m *Module) TakesText() bool {
	return m.Kind == Directive || m.Command || m.Is("include_vars") || m.Is("set_fact")
}

// TakesCommand reports whether the module's text is a command line, in which = means nothing.
func TakesCommand(name string) bool {
	found := native(name)
	return found != nil && found.Command
}

func builtinName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// A Resolver is safe for concurrent use.
type Resolver struct {
	// Finder knows what is written in Python.
	Finder *python.Finder
	config *config.Config

	mu     sync.Mutex
	found  map[string]*Module
	groups map[string][]string

	rolesBringModules atomic.Bool
}

// New returns a resolver that knows no project folders yet.
func New(cfg *config.Config) *Resolver {
	return &Resolver{Finder: python.NewFinder(cfg), config: cfg, found: map[string]*Module{}, groups: map[string][]string{}}
}

// AddPlaybookDir makes the plugins and collections beside a playbook known.
func (r *Resolver) AddPlaybookDir(dir string) { r.forget(r.Finder.AddPlaybookDir(dir)) }

// AddRoleDir makes a role's plugins known, to the whole run as in Ansible.
func (r *Resolver) AddRoleDir(dir string) {
	added := r.Finder.AddRoleDir(dir)
	r.forget(added)
	if added && bringsModules(dir) {
		r.rolesBringModules.Store(true)
	}
}

func (r *Resolver) forget(outdated bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if outdated {
		clear(r.found)
	}
}

// Find resolves a module's name, trying the collections of the keyword first. A module that the
// settings forbid is an error.
func (r *Resolver) Find(name string, collections []string) (*Module, error) {
	key := name + " " + strings.Join(collections, " ")
	r.mu.Lock()
	module, ok := r.found[key]
	r.mu.Unlock()
	if ok {
		return module, nil
	}
	module, err := r.find(name, collections)
	if err != nil {
		return nil, err
	}
	if err := r.checkAllowed(name, module); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.found[key] = module
	return module, nil
}

func (r *Resolver) find(name string, collections []string) (*Module, error) {
	if builtinName(name) == "include" {
		return nil, fmt.Errorf("include %w from Ansible: use include_tasks or import_tasks", python.ErrRemoved)
	}
	if module := native(name); module != nil && module.Kind == Directive {
		return module, nil
	}
	found, err := r.Finder.Find(name, collections, func(fqcn string) bool { return native(fqcn) != nil })
	switch {
	case err != nil:
		return nil, err
	case found != nil && found.Native():
		return r.nativeUnlessReplaced(native(found.FQCN))
	case found != nil && r.goesThroughBuiltinAction(found):
		return r.nativeUnlessReplaced(native("ansible.builtin." + found.Name()))
	case found != nil:
		module := script(found)
		module.Obstacle = found.Check()
		return module, nil
	}
	return nil, fault.At(fault.Pos{}, "couldn't resolve module/action %q: it may be misspelt, or its collection missing", name).
		WithHint(cmp.Or(fault.DidYouMean(name, nativeNames(strings.Contains(name, "."))), r.whereToGet(name)))
}

// whereToGet is the hint for a module that is neither native nor installed.
func (r *Resolver) whereToGet(name string) string {
	if parts := strings.Split(name, "."); len(parts) > 2 && builtinName(name) == name {
		return fmt.Sprintf("if its collection is missing, run `fixpoint galaxy collection install %s.%s`", parts[0], parts[1])
	} else if r.Finder.Installation() == nil {
		return "modules that are not built in run from an installed Ansible, and none was found on PATH or in FIXPOINT_ANSIBLE"
	}
	return ""
}

var directives = []string{"meta", "import_tasks", "include_tasks", "import_role", "include_role"}

// Builtin returns a native module, whatever hides or forbids it in the project.
func Builtin(name string) *Module { return native(name) }

func native(name string) *Module {
	if short := builtinName(name); slices.Contains(directives, short) {
		return &Module{Name: short, FQCN: "ansible.builtin." + short, Kind: Directive}
	}
	declared, inCatalog := catalog.Find(name)
	if inCatalog {
		name = declared.FQCN
	}
	if half := builtin.Find(name); half != nil {
		if !inCatalog {
			declared.Traits = half.Traits
		}
		return &Module{Name: half.Name(), FQCN: half.FQCN, Kind: Native, Action: half, Traits: declared.Traits}
	}
	if !inCatalog {
		return nil
	}
	return &Module{Name: declared.Name, FQCN: declared.FQCN, Kind: Native, Traits: declared.Traits}
}

func nativeNames(qualified bool) []string {
	var names []string
	for _, name := range directives {
		names = append(names, "ansible.builtin."+name)
	}
	for _, declared := range catalog.All() {
		names = append(names, declared.FQCN)
	}
	for _, half := range builtin.All() {
		names = append(names, half.FQCN)
	}
	for i := 0; i < len(names) && !qualified; i++ {
		names[i] = names[i][strings.LastIndexByte(names[i], '.')+1:]
	}
	return names
}

// InGroup reports whether a module belongs to an action group of module_defaults.
func (r *Resolver) InGroup(module *Module, group string) (bool, error) {
	r.mu.Lock()
	members, known := r.groups[group]
	r.mu.Unlock()
	if !known {
		var err error
		members, err = r.Finder.Group(group)
		if err != nil {
			return false, err
		}
		for _, name := range members {
			if member, err := r.Find(name, nil); err == nil { // a member may be a redirect
				members = append(members, member.FQCN)
			}
		}
		r.mu.Lock()
		r.groups[group] = members
		r.mu.Unlock()
	}
	return slices.Contains(members, module.FQCN), nil
}

// inCollection splits namespace.collection.rest and finds the collection, if the settings allow it.
func (r *Resolver) inCollection(name string) (dir, collection, rest string, ok bool) {
	collection, rest = python.Split(name)
	if collection != "" {
		dir, ok = r.Finder.CollectionDir(collection)
	}
	return dir, collection, rest, ok && r.checkAnsibleVersion(collection) == nil
}

// Role finds a role in a collection, by its full name or in the listed collections.
func (r *Resolver) Role(name string, collections []string) (path, collection, short string, ok bool) {
	candidates := []string{name}
	for _, collection := range collections {
		candidates = append(candidates, collection+"."+name)
	}
	for _, candidate := range candidates {
		if dir, collection, rest, ok := r.inCollection(candidate); ok {
			path := filepath.Join(dir, "roles", strings.ReplaceAll(rest, ".", "/"))
			if _, err := os.Stat(path); err == nil {
				if candidate == name { // by its full name, a role in a subfolder is called after its own folder
					rest = filepath.Base(path)
				}
				return path, collection, rest, true
			}
		}
	}
	return "", "", "", false
}

// Playbook finds a playbook that is named as namespace.collection.playbook.
func (r *Resolver) Playbook(name string) (path, collection string, ok bool) {
	dir, collection, rest, ok := r.inCollection(name)
	if !ok {
		return "", "", false
	}
	rest = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(rest, ".yml"), ".yaml"), ".", "/")
	for _, extension := range []string{".yml", ".yaml"} {
		path := filepath.Join(dir, "playbooks", rest+extension)
		if _, err := os.Stat(path); err == nil {
			return path, collection, true
		}
	}
	return "", "", false
}

// CollectionOf returns the installed collection that a file lies in, or "".
func (r *Resolver) CollectionOf(path string) string {
	parts := strings.Split(filepath.Dir(path), "/")
	at := slices.Index(parts, "ansible_collections")
	if at < 0 || at+2 >= len(parts) {
		return ""
	}
	collection := parts[at+1] + "." + parts[at+2]
	if dir, ok := r.Finder.CollectionDir(collection); !ok || !strings.HasPrefix(path, dir+"/") {
		return ""
	}
	return collection
}
