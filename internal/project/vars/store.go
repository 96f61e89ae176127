// Package vars answers what a variable is for a host and a task. Variables are layers that are
// searched on demand, strongest first; nothing is merged or copied beforehand.
package vars

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/inventory"
	"fixpoint/internal/load/source"
)

// A Store holds the variables of a run that belong to no play. It is safe for concurrent use.
type Store struct {
	Config    *config.Config
	Files     *source.Loader
	Inventory *inventory.Inventory
	Extra     *value.Dict
	Run       *value.Dict // magic variables that describe the command line
	Cache     *FactCache  // nil when facts last only for the run
	// NoPlaybook leaves out the group_vars and host_vars of the working folder.
	NoPlaybook bool
	// Python finds the value of ansible_playbook_python.
	Python func() string
	// Plugins, if set, returns what vars plugins have for a host, or for groups, in a folder.
	Plugins func(dir string, names []string, isHost bool) (PluginVars, error)
	// HasPlugins reports quickly whether there is any.
	HasPlugins func() bool
	// MissingVars, if set, is asked once for what other runs have given a host, when hostvars is first read for it.
	MissingVars func(host string) (*value.Dict, error)
	// MissingFacts, if set, is asked once for the facts of a host when hostvars is read for one that it lacks.
	MissingFacts func(host string) (*value.Dict, error)
	// CheckModeSpread says that ansible_check_mode has been read where any later task may depend on it.
	CheckModeSpread atomic.Bool

	dir   atomic.Pointer[string]
	hosts sync.Map // name to *Host
	files sync.Map // folder and name to *value.Dict
	dirs  sync.Map // folder to whether it exists

	epoch   atomic.Uint64
	answers sync.Map // pluginQuestion to pluginAnswer

	sourceDirs     sync.Once
	inventoryRoots []string
}

// SetDir sets the folder of the playbook being run.
func (s *Store) SetDir(dir string) {
	if old := s.dir.Load(); old == nil || *old != dir {
		s.dir.Store(&dir)
	}
}

// Dir is the folder of the playbook being run.
func (s *Store) Dir() string {
	if dir := s.dir.Load(); dir != nil {
		return *dir
	}
	return s.Config.WorkDir
}

// PlayDirs holds Dir, unless there is no playbook.
func (s *Store) PlayDirs() []string {
	if s.NoPlaybook {
		return nil
	}
	return []string{s.Dir()}
}

// Forget drops what was read from group_vars and host_vars.
func (s *Store) Forget() {
	s.files.Clear()
	s.dirs.Clear()
	s.answers.Clear()
}

// Host returns the variables of a host. One that is not in the inventory gets those of all.
func (s *Store) Host(name string) *Host {
	if host, ok := s.hosts.Load(name); ok {
		return host.(*Host)
	}
	if known := s.Inventory.Host(name); known != nil && known.Name != name {
		return s.Host(known.Name)
	}
	host, _ := s.hosts.LoadOrStore(name, &Host{Name: name, store: s})
	return host.(*Host)
}

// FilesOf returns the variables in group_vars/name or host_vars/name under dir.
func (s *Store) FilesOf(dir, name string, isHost bool) (*value.Dict, error) {
	written, err := s.WrittenIn(dir, name, isHost)
	if err != nil {
		return nil, err
	}
	added, err := s.askPlugins(dir, []string{name}, isHost)
	return s.Combine(s.Combine(added.Below, written), added.Above), err
}

// WrittenIn is FilesOf without what vars plugins add.
func (s *Store) WrittenIn(dir, name string, isHost bool) (*value.Dict, error) {
	folder := filepath.Join(dir, "group_vars")
	if isHost {
		folder = filepath.Join(dir, "host_vars")
	}
	exists, known := s.dirs.Load(folder)
	if !known {
		info, err := os.Stat(folder)
		exists = err == nil && info.IsDir() && slices.ContainsFunc(s.Config.VarsPlugins, func(plugin string) bool {
			return strings.TrimPrefix(plugin, "ansible.builtin.") == "host_group_vars"
		})
		s.dirs.Store(folder, exists)
	}
	if exists == false || strings.HasPrefix(name, "/") {
		return nil, nil
	}
	key := [2]string{folder, name}
	if vars, ok := s.files.Load(key); ok {
		return vars.(*value.Dict), nil
	}
	vars, err := s.readFiles(folder, name)
	if err == nil {
		s.files.Store(key, vars)
	}
	return vars, err
}

func (s *Store) readFiles(folder, name string) (all *value.Dict, err error) {
	paths, err := source.VarsFiles(folder, name, s.Config.YAMLExtensions)
	for _, path := range paths {
		vars, err := s.Files.LoadVars(path)
		if err != nil {
			return nil, err
		}
		all = s.Combine(all, vars)
	}
	return all, err
}

// Combine lays over on base, as hash_behaviour says, and changes neither.
func (s *Store) Combine(base, over *value.Dict) *value.Dict {
	return value.Combine(base, over, s.merges())
}

func (s *Store) merges() bool { return s.Config.HashBehaviour == "merge" }

// hostVars is the variable hostvars.
type hostVars struct{ store *Store }

func (h hostVars) Lookup(name string) (value.Value, bool) {
	if h.store.Inventory.Host(name) == nil {
		return nil, false
	}
	host := h.store.Host(name)
	scope, err := h.store.Scope(host, nil, nil)
	if err == nil && h.store.MissingVars != nil {
		err = host.takeMissingVars()
	}
	if err != nil {
		return failing(err), true
	}
	if h.store.MissingFacts != nil {
		return value.Scope{Mapping: withMissingFacts{scope}}, true
	}
	return value.Scope{Mapping: scope}, true
}

func (h hostVars) Names() []string { return inventory.Names(h.store.Inventory.Hosts()) }

// OfHosts implements value.HostVars.
func (hostVars) OfHosts() {}
