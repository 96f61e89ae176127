package plugins

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/python"
	"fixpoint/internal/template"
	"fixpoint/internal/template/jinja"
)

// A query is one search for a filter, a test or a lookup, in the project as it then was.
type query struct {
	kind       template.Kind
	name       string
	local      bool
	generation int
}

// Local finds one of the project's own plugins that may hide a native one.
func (h *Helper) Local(kind template.Kind, name string, _ template.Site) (template.Plugin, error) {
	return h.find(query{kind, name, true, h.Finder.Generation()})
}

// Installed finds any other plugin: the project's, a collection's or Ansible's.
func (h *Helper) Installed(kind template.Kind, name string, _ template.Site) (template.Plugin, error) {
	return h.find(query{kind, strings.TrimPrefix(name, "ansible.legacy."), false, h.Finder.Generation()})
}

func (h *Helper) find(q query) (template.Plugin, error) {
	return once(&h.searches, q, func() (template.Plugin, error) { return h.search(q) })
}

func (h *Helper) search(q query) (template.Plugin, error) {
	if q.kind == template.Templar || q.kind == template.Hasher {
		return h.partOfAnsible(q.kind), nil
	}
	collection, short := python.Split(q.name)
	if collection == "" {
		files := slices.DeleteFunc(h.files(string(q.kind)), func(path string) bool { return !q.mayBeIn(path) })
		if len(files) > 0 {
			if plugin, err := h.load(q, files, files[0]); plugin != nil || err != nil {
				return plugin, err
			}
		}
	}
	if q.local {
		return nil, nil
	}
	dir, inCollection := h.Finder.CollectionDir(collection)
	folder := filepath.Join(dir, "plugins", string(q.kind))
	switch installed := h.Finder.Installation() != nil; {
	case installed && inCollection, installed && slices.Contains([]string{"", "ansible.builtin"}, collection):
		return h.load(q, nil, "")
	case collection == "" || !inCollection:
	case q.kind != template.LookupPlugin || h.Finder.Files(folder)[short] != "":
		return h.load(q, nil, h.Finder.Files(folder)[short])
	}
	return nil, nil
}

func (h *Helper) partOfAnsible(kind template.Kind) template.Plugin {
	if h.Finder.Installation() == nil {
		return nil
	}
	return func(ctx context.Context, call template.PluginCall) (value.Value, error) {
		return h.callFunction(ctx, value.NewDict("kind", string(kind), "files", value.NewList()), call, nil)
	}
}

// mayBeIn spares starting Python for each native filter, where a file plainly lists other names.
func (q query) mayBeIn(path string) bool {
	if q.kind == template.LookupPlugin {
		return filepath.Base(path) == q.name+".py"
	}
	if !q.local {
		return true
	}
	code, _ := os.ReadFile(path) // Python will report a file that cannot be read
	names, evident := listedNames(string(code), string(q.kind))
	return !evident || slices.Contains(names, q.name)
}

// load asks Python for a plugin, among files or else wherever its name leads. A lookup's
// options are declared in the file documented.
func (h *Helper) load(q query, files []string, documented string) (template.Plugin, error) {
	plugin := value.NewDict("kind", string(q.kind), "name", q.name, "files", value.ListOf(files))
	if q.kind == template.LookupPlugin && h.Finder.Installation() == nil {
		doc, err := h.Finder.Doc(documented)
		if err != nil {
			return nil, err
		}
		plugin.Set("options", doc.Documentation.Dict("options"))
	}
	found, err := h.call(context.Background(), value.NewDict("do", "functions.describe", "plugin", plugin))
	if err != nil {
		return nil, fmt.Errorf("the %s plugin %s cannot be loaded: %w", q.kind, q.name, err)
	}
	about, _ := found.(*value.Dict)
	if about == nil {
		return nil, nil
	}
	return func(ctx context.Context, call template.PluginCall) (value.Value, error) {
		if at := slices.IndexFunc(call.Operands(), jinja.IsMarker); at >= 0 && !about.Is("takes_undefined") {
			return call.Operands()[at], nil
		}
		var assigned value.Value
		if about.Is("takes_context") {
			assigned = call.Assigned()
		}
		return h.callFunction(ctx, plugin, call, assigned)
	}, nil
}

func (h *Helper) callFunction(ctx context.Context, plugin *value.Dict, call template.PluginCall, assigned value.Value) (value.Value, error) {
	defer runtime.KeepAlive(call) // Python must not forget an object before it has read the arguments
	p, err := h.running(shared)
	if err != nil {
		return nil, err
	}
	args := value.NewList(call.Args...)
	if plugin.Text("kind") == string(template.LookupPlugin) {
		args, _ = h.trusted(args).(*value.List)
	}
	return p.converse().call(ctx, value.NewDict("do", "functions.call", "plugin", plugin, "args", args, "keywords", call.Keywords,
		"variables", variables{call.Variables}, "assigned", assigned, "search_path", value.ListOf(call.Site.SearchPath), "base_dir", call.Site.BaseDir))
}
