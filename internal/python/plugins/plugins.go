// Package plugins runs Python filter, test, lookup, vars and inventory plugins in one helper process
// on the controller, which starts when one is first used.
package plugins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/python"
	"fixpoint/internal/template"
)

// A Helper implements templating.Plugins. It is safe for concurrent use, and must be closed.
type Helper struct {
	config  *config.Config
	finder  *python.Finder
	warn    func(string)
	found   sync.Map // query to func() (templating.Plugin, error)
	hasVars sync.Map // by the finder's generation

	mu      sync.Mutex
	process *process
	closed  bool
}

// A query is one search for a plugin, in the project as it then was.
type query struct {
	kind       template.Kind
	name       string
	local      bool
	generation int
}

// New returns a helper for the plugins that finder can see.
func New(cfg *config.Config, finder *python.Finder, warn func(string)) *Helper {
	return &Helper{config: cfg, finder: finder, warn: warn}
}

// Close ends the process, if it was started.
func (h *Helper) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	if h.process != nil {
		h.process.stop()
	}
}

// running returns the process, starting another if a plugin crashed the last.
func (h *Helper) running() (_ *process, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the run has ended")
	}
	if h.process != nil {
		select {
		case <-h.process.ended:
		default:
			return h.process, nil
		}
	}
	h.process, err = start(h.config, h.finder, h.warn)
	return h.process, err
}

func (h *Helper) call(ctx context.Context, message *value.Dict, renderer *template.Renderer) (value.Value, error) {
	p, err := h.running()
	if err != nil {
		return nil, err
	}
	return p.call(ctx, message, renderer)
}

// files lists the project's own plugins of a kind.
func (h *Helper) files(kind string) []string {
	var paths []string
	for _, folder := range h.finder.Folders(kind+"_plugins", "DEFAULT_"+strings.ToUpper(kind)+"_PLUGIN_PATH") {
		paths = append(paths, slices.Sorted(maps.Values(h.finder.Files(folder)))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) != ".py" })
}

// Local finds one of the project's own plugins that may hide a native one. To spare starting Python
// for every filter, a file counts only if the name stands in it as the key of a dictionary.
func (h *Helper) Local(kind template.Kind, name string, _ template.Site) (template.Plugin, error) {
	return h.find(query{kind, name, true, h.finder.Generation()})
}

// Installed finds any other plugin: the project's, a collection's or Ansible's.
func (h *Helper) Installed(kind template.Kind, name string, _ template.Site) (template.Plugin, error) {
	return h.find(query{kind, strings.TrimPrefix(name, "ansible.legacy."), false, h.finder.Generation()})
}

func (h *Helper) find(q query) (template.Plugin, error) {
	search, ok := h.found.Load(q)
	if !ok {
		search, _ = h.found.LoadOrStore(q, sync.OnceValues(func() (template.Plugin, error) { return h.search(q) }))
	}
	return search.(func() (template.Plugin, error))()
}

func (h *Helper) search(q query) (template.Plugin, error) {
	collection, short := python.Split(q.name)
	if collection == "" {
		files := slices.DeleteFunc(h.files(string(q.kind)), func(path string) bool { return !q.mayBeIn(path) })
		if len(files) > 0 {
			if plugin, err := h.load(q, files, files[0]); plugin != nil || err != nil {
				return plugin, err
			}
		}
	}
	dir, inCollection := h.finder.CollectionDir(collection)
	folder := filepath.Join(dir, "plugins", string(q.kind))
	switch installed := h.finder.Installation() != nil; {
	case q.local:
	case installed && inCollection, installed && slices.Contains([]string{"", "ansible.builtin"}, collection):
		return h.load(q, nil, "")
	case collection == "" || !inCollection:
	case q.kind != template.LookupPlugin || h.finder.Files(folder)[short] != "":
		return h.load(q, nil, h.finder.Files(folder)[short])
	}
	return nil, nil
}

func (q query) mayBeIn(path string) bool {
	if q.kind == template.LookupPlugin {
		return filepath.Base(path) == q.name+".py"
	}
	if !q.local {
		return true
	}
	code, _ := os.ReadFile(path)
	return regexp.MustCompile(fmt.Sprintf(`['"]%s['"]\s*(:|\]\s*=[^=])|\b%[1]s=(%[1]s|self\.)`, regexp.QuoteMeta(q.name))).Match(code)
}

// load asks the helper for a plugin, among files or else wherever its name leads. A lookup's
// options are declared in the file documented.
func (h *Helper) load(q query, files []string, documented string) (template.Plugin, error) {
	var options *value.Dict
	if q.kind == template.LookupPlugin && h.finder.Installation() == nil {
		doc, err := h.finder.Doc(documented)
		if err != nil {
			return nil, err
		}
		options = doc.Documentation.Dict("options")
	}
	message := func(do string, site template.Site) *value.Dict {
		return value.NewDict("do", do, "kind", string(q.kind), "name", q.name, "files", value.ListOf(files), "options", options,
			"search_path", value.ListOf(site.SearchPath), "base_dir", site.BaseDir)
	}
	if found, err := h.call(context.Background(), message("find", template.Site{}), nil); err != nil {
		return nil, fmt.Errorf("the %s plugin %s cannot be loaded: %w", q.kind, q.name, err)
	} else if !value.Truth(found) {
		return nil, nil
	}
	return func(ctx context.Context, call template.PluginCall) (value.Value, error) {
		if call.Site.BeforeEffect != nil {
			call.Site.BeforeEffect()
		}
		request := message("call", call.Site)
		request.Update(value.NewDict("args", value.NewList(call.Args...), "keywords", call.Keywords))
		return h.call(ctx, request, call.Renderer)
	}, nil
}

func (h *Helper) needAnsible(kind, name string) error {
	if h.finder.Installation() != nil {
		return nil
	}
	return fmt.Errorf("the %s plugin %s needs Ansible's own Python: install ansible-core, or point FIXPOINT_ANSIBLE at it", kind, name)
}

// Inventory runs an inventory plugin on its file, and answers as a script's --list does.
func (h *Helper) Inventory(ctx context.Context, name, path string) (*value.Dict, error) {
	if err := h.needAnsible("inventory", name); err != nil {
		return nil, err
	}
	answer, err := h.call(ctx, value.NewDict("do", "inventory", "name", name, "path", path,
		"files", value.ListOf(h.files("inventory")), "base_dir", h.config.WorkDir), nil)
	listing, _ := answer.(*value.Dict)
	return listing, err
}

func (h *Helper) varsPlugins() (files, enabled []string) {
	return h.files("vars"), slices.DeleteFunc(slices.Clone(h.config.VarsPlugins), func(name string) bool {
		return strings.TrimPrefix(name, "ansible.builtin.") == "host_group_vars"
	})
}

// HasVars reports whether any vars plugin beside host_group_vars is in force.
func (h *Helper) HasVars() bool {
	generation := h.finder.Generation()
	has, known := h.hasVars.Load(generation)
	if !known {
		files, enabled := h.varsPlugins()
		has = len(files)+len(enabled) > 0
		h.hasVars.Store(generation, has)
	}
	return has.(bool)
}

// Vars returns what the vars plugins have for a host or a group, given an inventory's or a playbook's folder.
func (h *Helper) Vars(ctx context.Context, dir, name string, isHost bool) (*value.Dict, error) {
	if !h.HasVars() {
		return nil, nil
	}
	files, enabled := h.varsPlugins()
	if err := h.needAnsible("vars", slices.Concat(files, enabled)[0]); err != nil {
		return nil, err
	}
	answer, err := h.call(ctx, value.NewDict("do", "vars", "name", name, "is_host", isHost, "base_dir", dir,
		"files", value.ListOf(files), "enabled", value.ListOf(enabled)), nil)
	all := value.NewDict()
	each, _ := answer.(*value.List)
	for _, found := range each.Items() {
		vars, _ := found.(*value.Dict)
		all.Update(vars)
	}
	return all, err
}
