// Package manual documents modules: native ones from their declarations, and Python ones from
// their DOCUMENTATION, EXAMPLES and RETURN.
package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fixpoint/internal/action/builtin"
	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/project/resolve"
)

// A Page is a module's manual, in the shape of ansible-doc's.
type Page struct {
	FQCN     string
	Path     string // empty for a native module
	Doc      *value.Dict
	Examples string
	Return   *value.Dict
}

// Data is the page for --json.
func (p *Page) Data() *value.Dict {
	data := value.NewDict("doc", p.Doc, "examples", p.Examples, "metadata", nil, "return", nil)
	if p.Return != nil {
		data.Set("return", p.Return)
	}
	return data
}

type declared struct {
	summary string
	spec    func() argspec.Spec
}

// The engine's own actions take their arguments without a declaration.
func directives() map[string]declared {
	type file struct {
		File string `arg:"file,required" doc:"The file of tasks. It may be written free-form."`
	}
	type apply struct {
		Apply *value.Dict `arg:"apply" doc:"Keywords for the included tasks."`
	}
	type meta struct {
		Action string `arg:"free_form,required" choices:"clear_facts,clear_host_errors,end_batch,end_host,end_play,end_role,flush_handlers,noop,refresh_inventory,reset_connection" doc:"What to do."`
	}
	spec := func(parts ...any) func() argspec.Spec {
		return func() (all argspec.Spec) {
			for _, part := range parts {
				all.Options = append(all.Options, argspec.Of(part).Options...)
			}
			return all
		}
	}
	return map[string]declared{
		"ansible.builtin.import_tasks":  {"Put a file's tasks here, while the playbook loads.", spec(file{})},
		"ansible.builtin.include_tasks": {"Run a file's tasks, chosen while the play runs.", spec(file{}, apply{})},
		"ansible.builtin.import_role":   {"Put a role here, while the playbook loads.", spec(playbook.RoleOptions{})},
		"ansible.builtin.include_role":  {"Run a role, chosen while the play runs.", spec(playbook.RoleOptions{}, apply{})},
		"ansible.builtin.meta":          {"Steer the run itself.", spec(meta{})},
	}
}

func natives() map[string]declared {
	all := directives()
	for _, module := range catalog.All() {
		all[module.FQCN] = declared{module.Summary, module.Spec}
	}
	for _, half := range builtin.All() {
		known := all[half.FQCN]
		known.summary = cmp.Or(half.Summary, known.summary)
		if half.Spec != nil {
			known.spec = half.Spec
		}
		all[half.FQCN] = known
	}
	return all
}

// Natives returns each native module's summary, by its full name.
func Natives() map[string]string {
	summaries := map[string]string{}
	for name, module := range natives() {
		summaries[name] = module.summary
	}
	return summaries
}

// List returns the summary of every module in the named collections, or in all.
func List(modules *resolve.Resolver, collections []string) map[string]string {
	summaries := Natives()
	wanted := func(name string) bool {
		return len(collections) == 0 || slices.ContainsFunc(collections, func(prefix string) bool { return strings.HasPrefix(name, prefix+".") })
	}
	for _, module := range modules.Finder.List() {
		if _, native := summaries[module.FQCN]; !native && wanted(module.FQCN) {
			summaries[module.FQCN] = module.Summary()
		}
	}
	maps.DeleteFunc(summaries, func(name, _ string) bool { return !wanted(name) })
	return summaries
}

// Find returns a module's page.
func Find(modules *resolve.Resolver, name string) (*Page, error) {
	module, err := modules.Find(name, nil)
	if module != nil && module.Kind != resolve.Python {
		return NativePage(module.FQCN), nil
	}
	found, findErr := modules.Finder.Find(name, nil, nil)
	if found == nil {
		return nil, cmp.Or(findErr, err)
	}
	doc, err := found.Doc()
	if err != nil || doc.Documentation == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s has no DOCUMENTATION", found.Path))
	}
	return &Page{FQCN: found.FQCN, Path: found.Path, Doc: doc.Documentation, Examples: doc.Examples, Return: doc.Return}, nil
}

// NativePage returns the page of one of Natives.
func NativePage(fqcn string) *Page {
	module, dot := natives()[fqcn], strings.LastIndexByte(fqcn, '.')
	doc := value.NewDict("module", fqcn[dot+1:], "plugin_name", fqcn, "collection", fqcn[:dot], "short_description", module.summary,
		"description", value.NewList(module.summary), "options", value.NewDict())
	if module.spec != nil {
		doc.Set("options", optionsOf(module.spec()))
	}
	return &Page{FQCN: fqcn, Doc: doc}
}

func optionsOf(spec argspec.Spec) *value.Dict {
	options := value.NewDict()
	for _, option := range spec.Options {
		name := strings.Replace(option.Name, "_raw_params", "free_form", 1)
		if strings.HasPrefix(name, "_") {
			continue
		}
		entry := value.NewDict("description", value.NewList(option.Doc), "type", string(option.Type))
		extras := value.NewDict("aliases", value.ListOf(option.Aliases), "choices", value.NewList(option.Choices...),
			"elements", string(option.Elements), "required", option.Required)
		for key, v := range extras.All() {
			if value.Truth(v) {
				entry.Set(key, v)
			}
		}
		if option.Default != nil {
			entry.Set("default", option.Default)
		}
		if option.Nested != nil {
			entry.Set("suboptions", optionsOf(*option.Nested))
		}
		options.Set(name, entry)
	}
	return options
}
