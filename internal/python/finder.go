// Package python finds the modules that are not native, in the project, in collections and in the
// user's Ansible, and turns a call of one into a request.
package python

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/load/config"
)

const (
	builtin = "ansible.builtin"
	legacy  = "ansible.legacy"
)

// A Finder knows where a run's modules and plugins are. It is safe for concurrent use.
type Finder struct {
	config *config.Config
	// Installation returns the user's Ansible, or nil.
	Installation func() *Installation

	mu           sync.Mutex
	playbookDirs []string
	projectDirs  []string // of playbooks and roles, in the order they were met

	listings memo[map[string]string]
	routings memo[*routing]
	sources  memo[*sourceFile]
	bundles  memo[*bundle]
}

// A memo works out the value for each key once.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValues(compute))
	}
	return once.(func() (T, error))()
}

// NewFinder returns a finder that knows no project folders yet. It reads nothing until asked.
func NewFinder(cfg *config.Config) *Finder {
	return &Finder{config: cfg, Installation: sync.OnceValue(func() *Installation {
		return findInstallation(cfg.World, cfg.Text("FIXPOINT_ANSIBLE"))
	})}
}

// Python is the controller's interpreter: Ansible's, or else the first on PATH.
func (f *Finder) Python() string {
	if installed := f.Installation(); installed != nil {
		return installed.Python
	}
	return append(onPath(f.config.World, "python3"), "/usr/bin/python3")[0]
}

// AddPlaybookDir makes the plugins and collections beside a playbook known, and reports whether it is new.
func (f *Finder) AddPlaybookDir(dir string) bool {
	f.AddRoleDir(dir)
	return f.add(&f.playbookDirs, dir)
}

// AddRoleDir makes a role's plugins known, to the whole run as in Ansible, and reports whether it is new.
func (f *Finder) AddRoleDir(dir string) bool { return f.add(&f.projectDirs, dir) }

func (f *Finder) add(dirs *[]string, dir string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if slices.Contains(*dirs, dir) {
		return false
	}
	*dirs = append(*dirs, dir)
	return true
}

// Generation changes when a project folder is added.
func (f *Finder) Generation() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.projectDirs) + len(f.playbookDirs)
}

// Folders lists the project's folders of one name, such as library, then those of a setting.
func (f *Finder) Folders(name, setting string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var folders []string
	for _, dir := range f.projectDirs {
		folders = append(folders, filepath.Join(dir, name))
	}
	if setting == "DEFAULT_MODULE_PATH" { // --module-path adds to it
		return append(folders, f.config.ModulePaths...)
	}
	return append(folders, f.config.List(setting)...)
}

// PluginFolders is Folders for a kind of plugin, such as filter.
func (f *Finder) PluginFolders(kind string) []string {
	settings := map[string]string{
		"action": "DEFAULT_ACTION_PLUGIN_PATH", "become": "BECOME_PLUGIN_PATH", "cache": "DEFAULT_CACHE_PLUGIN_PATH",
		"callback": "DEFAULT_CALLBACK_PLUGIN_PATH", "connection": "DEFAULT_CONNECTION_PLUGIN_PATH",
		"filter": "DEFAULT_FILTER_PLUGIN_PATH", "inventory": "DEFAULT_INVENTORY_PLUGIN_PATH", "lookup": "DEFAULT_LOOKUP_PLUGIN_PATH",
		"test": "DEFAULT_TEST_PLUGIN_PATH", "vars": "DEFAULT_VARS_PLUGIN_PATH",
	}
	return f.Folders(kind+"_plugins", settings[kind])
}

// ProjectDirs returns the folders of the playbooks, and those of playbooks and roles together.
func (f *Finder) ProjectDirs() (playbooks, all []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.playbookDirs), slices.Clone(f.projectDirs)
}

// CollectionRoots lists the folders that may hold an ansible_collections.
func (f *Finder) CollectionRoots() []string {
	var roots []string
	f.mu.Lock()
	for _, dir := range f.playbookDirs {
		roots = append(roots, filepath.Join(dir, "collections"))
	}
	f.mu.Unlock()
	for _, root := range f.config.CollectionsPaths {
		roots = append(roots, strings.TrimSuffix(filepath.Clean(root), "/ansible_collections"))
	}
	if !f.config.Bool("COLLECTIONS_SCAN_SYS_PATH") {
		return roots
	}
	for _, folder := range filepath.SplitList(f.config.Getenv("PYTHONPATH")) {
		roots = append(roots, f.config.Abs(cmp.Or(folder, ".")))
	}
	if installed := f.Installation(); installed != nil {
		roots = append(roots, filepath.Dir(installed.Package))
	}
	return roots
}

// CollectionDir returns the folder of the collection namespace.name.
func (f *Finder) CollectionDir(collection string) (string, bool) {
	for _, root := range f.CollectionRoots() {
		if dir := filepath.Join(root, "ansible_collections", strings.Replace(collection, ".", "/", 1)); isDir(dir) {
			return dir, true
		}
	}
	return "", false
}

// pluginDir is where a collection keeps one kind of plugin, or "" if the collection is missing.
func (f *Finder) pluginDir(collection, kind string) string {
	if collection != builtin {
		if dir, ok := f.CollectionDir(collection); ok {
			return filepath.Join(dir, "plugins", kind)
		}
		return ""
	}
	switch installed := f.Installation(); {
	case installed == nil:
		return ""
	case kind == "modules":
		return filepath.Join(installed.Package, kind)
	default:
		return filepath.Join(installed.Package, "plugins", kind)
	}
}

// listing maps the names of the modules or plugins in a folder, and depth levels below, to their files.
func (f *Finder) listing(folder string, depth int) map[string]string {
	found, _ := f.listings.get(fmt.Sprint(depth, folder), func() (map[string]string, error) {
		found := map[string]string{}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path, extension := filepath.Join(folder, entry.Name()), filepath.Ext(entry.Name())
			name := strings.TrimSuffix(entry.Name(), extension)
			switch {
			case name == "" || strings.HasPrefix(name, "__") || f.ignores(path):
			case !entry.Type().IsRegular() && isDir(path):
				if depth > 0 {
					for name, path := range f.listing(path, depth-1) {
						found[name] = cmp.Or(found[name], path)
					}
				}
			case extension == ".py" || filepath.Dir(found[name]) != folder:
				found[name] = path
			}
		}
		return found, nil
	})
	return found
}

func (f *Finder) ignores(path string) bool {
	return slices.ContainsFunc(f.config.List("MODULE_IGNORE_EXTS"), func(ending string) bool { return strings.HasSuffix(path, ending) })
}

// Files maps the names of the plugins in a folder to their files.
func (f *Finder) Files(folder string) map[string]string { return f.listing(folder, 0) }

// file finds a plugin by a name that may have dots for folders.
func (f *Finder) file(folder, name string) string {
	if folder == "" {
		return ""
	}
	path := filepath.Join(folder, strings.ReplaceAll(name, ".", "/"))
	if isFile(path + ".py") { // spares listing a large collection
		return path + ".py"
	}
	return f.Files(filepath.Dir(path))[filepath.Base(path)]
}

func (f *Finder) own(folderName, setting, name string) string {
	for _, folder := range f.Folders(folderName, setting) {
		files := f.listing(folder, 2)
		if path := cmp.Or(files[name], files["_"+name]); path != "" {
			return path
		}
	}
	return ""
}

// InLibrary reports whether the project has a module of its own by this name.
func (f *Finder) InLibrary(name string) bool {
	return f.own("library", "DEFAULT_MODULE_PATH", name) != ""
}

// Split parts a full name into its collection and the rest. Any other name has no collection.
func Split(name string) (collection, rest string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || strings.Contains(name, "/") {
		return "", name
	}
	return parts[0] + "." + parts[1], parts[2]
}

// Find resolves a module's name, trying the collections of the keyword first. The search stops at
// any full name for which native, if not nil, is true. It returns nil if there is no such module.
func (f *Finder) Find(name string, collections []string, native func(fqcn string) bool) (*Module, error) {
	return f.find(name, collections, native, true)
}

// FindModule is Find, with no regard for action plugins.
func (f *Finder) FindModule(name string, collections []string, native func(fqcn string) bool) (*Module, error) {
	return f.find(name, collections, native, false)
}

func (f *Finder) find(name string, collections []string, native func(string) bool, withActions bool) (*Module, error) {
	candidates := []string{name}
	if collection, _ := Split(name); collection == "" {
		candidates = nil
		for _, collection := range append(slices.Clone(collections), legacy) {
			candidates = append(candidates, collection+"."+name)
		}
	}
	for _, candidate := range candidates {
		if module, err := f.follow(candidate, native, withActions); module != nil || err != nil {
			return module, err
		}
	}
	return nil, nil
}

const maxRedirects = 32

func (f *Finder) follow(fqcn string, native func(string) bool, withActions bool) (*Module, error) {
	m := &Module{FQCN: fqcn, finder: f}
	for range maxRedirects {
		collection, name := Split(m.FQCN)
		if collection == "" {
			return nil, nil
		}
		if collection == legacy {
			m.Path = f.own("library", "DEFAULT_MODULE_PATH", name)
			if withActions {
				m.ActionPlugin = f.own("action_plugins", "DEFAULT_ACTION_PLUGIN_PATH", name)
			}
			if !m.Native() {
				return m, f.addPlatformAction(m, withActions)
			}
			collection = builtin
			m.FQCN = builtin + "." + name
		}
		if native != nil && native(m.FQCN) {
			return m, nil
		}
		m.Path = f.file(f.pluginDir(collection, "modules"), name)
		if withActions {
			m.ActionPlugin = f.file(f.pluginDir(collection, "action"), name)
		}
		if collection == builtin && m.Path != "" { // its long table of redirects is only for what has left
			return m, nil
		}
		routes, err := f.routing(collection)
		if err != nil {
			return nil, err
		}
		route := routes.route("modules", name)
		if route.removed != "" {
			return nil, fmt.Errorf("the module %s %w. %s", m.FQCN, ErrRemoved, route.removed)
		}
		if route.deprecated != "" {
			m.Deprecations = append(m.Deprecations, m.FQCN+" has been deprecated. "+route.deprecated)
		}
		if route.redirect != "" {
			m.FQCN = route.redirect
			continue
		}
		if action := cmp.Or(route.action, routes.route("action", name).redirect); action != "" && m.Path != "" && withActions {
			m.ActionPlugin = action
		}
		if m.Native() {
			return nil, nil
		}
		return m, f.addPlatformAction(m, withActions)
	}
	return nil, fmt.Errorf("the redirects of %s form a loop", fqcn)
}

// addPlatformAction gives a module such as nxos_config, if it has no action plugin, the one that is named after its platform.
func (f *Finder) addPlatformAction(m *Module, wanted bool) error {
	platform, _, _ := strings.Cut(m.Name(), "_")
	if !wanted || m.ActionPlugin != "" || !slices.Contains(f.config.List("NETWORK_GROUP_MODULES"), platform) {
		return nil
	}
	collection, _ := Split(m.FQCN)
	name := collection + "." + platform
	if collection == legacy {
		if f.own("action_plugins", "DEFAULT_ACTION_PLUGIN_PATH", platform) != "" {
			m.ActionPlugin = name
			return nil
		}
		collection = builtin
	}
	routes, err := f.routing(collection)
	if err != nil {
		return err
	}
	name = cmp.Or(routes.route("action", platform).redirect, name)
	if collection, short := Split(name); f.file(f.pluginDir(collection, "action"), short) != "" {
		m.ActionPlugin = name
	}
	return nil
}

// List returns every module that is not native, by name.
func (f *Finder) List() []*Module {
	var modules []*Module
	add := func(collection string, files map[string]string) {
		for name, path := range files {
			modules = append(modules, &Module{FQCN: collection + "." + name, Path: path, finder: f})
		}
	}
	for _, folder := range f.Folders("library", "DEFAULT_MODULE_PATH") {
		add(legacy, f.listing(folder, 2))
	}
	if dir := f.pluginDir(builtin, "modules"); dir != "" {
		add(builtin, f.Files(dir))
	}
	for _, root := range f.CollectionRoots() {
		dirs, _ := filepath.Glob(filepath.Join(root, "ansible_collections", "*", "*"))
		for _, dir := range dirs {
			collection := filepath.Base(filepath.Dir(dir)) + "." + filepath.Base(dir)
			add(collection, f.Files(f.pluginDir(collection, "modules")))
		}
	}
	slices.SortStableFunc(modules, func(a, b *Module) int { return strings.Compare(a.FQCN, b.FQCN) })
	return slices.CompactFunc(modules, func(a, b *Module) bool { return a.FQCN == b.FQCN })
}

// ErrRemoved marks a module that Ansible or its collection once had.
var ErrRemoved = errors.New("has been removed")
