package python

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// OwnPlugin returns the file of one of the project's own plugins, or "".
func (f *Finder) OwnPlugin(kind, name string) string {
	for _, folder := range f.PluginFolders(kind) {
		if path := f.Files(folder)[name]; filepath.Ext(path) == ".py" {
			return path
		}
	}
	return ""
}

// HasPlugin reports whether a name may lead to a plugin of a kind, in the project, a collection or Ansible.
func (f *Finder) HasPlugin(kind, name string) bool {
	collection, short := Split(name)
	if collection == "" || collection == legacy {
		if f.OwnPlugin(kind, short) != "" {
			return true
		}
		collection = builtin
	}
	if f.file(f.pluginDir(collection, kind), short) != "" {
		return true
	}
	routes, err := f.routing(collection)
	return err == nil && routes.route(kind, short).redirect != ""
}

// UnaskedCallbacks lists the project's callbacks that may run without being named in the settings.
func (f *Finder) UnaskedCallbacks() []string {
	waits := regexp.MustCompile(`(?m)^\s+(CALLBACK_NEEDS_(ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*['"]stdout['"])`)
	var paths []string
	for _, folder := range f.PluginFolders("callback") {
		for _, path := range slices.Sorted(maps.Values(f.Files(folder))) {
			if code, err := os.ReadFile(path); err == nil && filepath.Ext(path) == ".py" && !waits.Match(code) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
