package python

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// A routing is a collection's meta/runtime.yml.
type routing struct{ *value.Dict }

// A route is what a routing says of one name.
type route struct{ redirect, action, deprecated, removed string }

func (f *Finder) routing(collection string) (*routing, error) {
	var path string
	if dir, ok := f.CollectionDir(collection); ok {
		path = filepath.Join(dir, "meta", "runtime.yml")
	} else if installed := f.Installation(); collection == builtin && installed != nil {
		path = filepath.Join(installed.Package, "config", "ansible_builtin_runtime.yml")
	}
	return f.routings.get(path, func() (*routing, error) {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return &routing{}, nil
		} else if err != nil {
			return nil, err
		}
		parsed, err := source.ParseYAML(string(text), path)
		table, _ := parsed.(*value.Dict)
		return &routing{table}, err
	})
}

func (r *routing) route(kind, name string) route {
	entry := r.Dict.Dict("plugin_routing").Dict(kind).Dict(name)
	notice := func(key string) string {
		if !entry.Has(key) {
			return ""
		}
		return cmp.Or(entry.Dict(key).Text("warning_text"), "See the collection's changelog.")
	}
	return route{entry.Text("redirect"), entry.Text("action_plugin"), notice("deprecation"), notice("tombstone")}
}

// Group returns the full names of the members of an action group of module_defaults.
func (f *Finder) Group(name string) ([]string, error) {
	var members []string
	groups := []string{qualify(name, builtin)}
	for i := 0; i < len(groups); i++ {
		collection, short := Split(groups[i])
		routes, err := f.routing(collection)
		if err != nil {
			return nil, err
		}
		entries, found := routes.Dict.Dict("action_groups").Lookup(short)
		if !found && i == 0 { // a group may extend one that is not installed
			return nil, fmt.Errorf("could not resolve the module_defaults group %s", groups[0])
		}
		list, _ := entries.(*value.List)
		for _, entry := range list.Items() {
			about, isMetadata := entry.(*value.Dict)
			if !isMetadata {
				members = append(members, qualify(value.Str(entry), collection))
			}
			extended := about.Dict("metadata").Get("extend_group")
			for _, other := range names(extended) {
				other = qualify(other, collection)
				if !slices.Contains(groups, other) {
					groups = append(groups, other)
				}
			}
		}
	}
	return members, nil
}

func qualify(name, collection string) string {
	if strings.Count(name, ".") >= 2 {
		return name
	}
	return collection + "." + name
}

// names reads one name or a list of them.
func names(v value.Value) []string {
	if name, ok := v.(string); ok {
		return []string{name}
	}
	list, _ := v.(*value.List)
	var all []string
	for _, item := range list.Items() {
		all = append(all, value.Str(item))
	}
	return all
}
