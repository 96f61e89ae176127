package template

import (
	"context"
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A Kind is a kind of plugin, by Ansible's name for it.
type Kind string

// The kinds of plugin that templates use.
const (
	FilterPlugin Kind = "filter"
	TestPlugin   Kind = "test"
	LookupPlugin Kind = "lookup"
	// Templar is Ansible's own, which has the Jinja extensions that the settings name. Its one argument is a template.
	Templar Kind = "templar"
	// Hasher hashes a password by any scheme of passlib.
	Hasher Kind = "hasher"
)

// Plugins finds the filters, tests and lookups that are not native. Its methods return a nil
// Plugin when there is none, and are called from many goroutines.
type Plugins interface {
	// Local finds one of the project's own, which hides a native one. It is asked on every use of
	// a short name, so it must be quick.
	Local(kind Kind, name string, site Site) (Plugin, error)
	// Installed finds one that is neither local nor native, by the name as it was written.
	Installed(kind Kind, name string, site Site) (Plugin, error)
}

// A Plugin runs a filter, a test or a lookup. A lookup returns a list.
type Plugin func(ctx context.Context, call PluginCall) (value.Value, error)

// A PluginCall holds values from the middle of a template: they may be undefined, and their members
// are rendered when they are read. Only the goroutine that makes the call may use them.
type PluginCall struct {
	Args      []value.Value // for a filter or a test, the subject first; for a lookup, the terms
	Keywords  *jinja.Dict
	Variables *jinja.Dict
	Assigned  func() *jinja.Dict // what the template has set outside its loops and macros
	Site      Site
}

// Operands returns the arguments and the keywords' values.
func (c PluginCall) Operands() []value.Value { return slices.Concat(c.Args, c.Keywords.Unrendered()) }

// Variables returns the variables as a view, whose members are rendered when they are read.
func (r *Renderer) Variables() *jinja.Dict {
	vars := r.vars
	if vars == nil {
		vars = value.NewDict()
	}
	return jinja.AsDict(r.adopt(struct{ value.Mapping }{vars}))
}

// Names returns the names of the variables.
func (r *Renderer) Names() []string {
	if r.vars == nil {
		return nil
	}
	names := r.vars.Names()
	for _, name := range impliedNames(r.vars) {
		if _, defined := r.vars.Lookup(name); defined && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// impliedNames are those that lookups and plugins can list, and `vars` does not.
func impliedNames(vars value.Mapping) []string {
	if vars, ok := vars.(interface{ ImpliedNames() []string }); ok {
		return vars.ImpliedNames()
	}
	return nil
}

func wrapPlugin(kind Kind, name string, plugin Plugin) *jinja.Func {
	return jinja.NewFunc(name, "@ ! * **", func(c *jinja.Call) value.Value {
		r, args := world(c), c.Args
		if kind == FilterPlugin || kind == TestPlugin {
			args = append([]value.Value{c.In}, args...)
		}
		call := PluginCall{Args: args, Keywords: c.Keywords(), Variables: r.Variables(), Assigned: c.Run.Assigned, Site: r.site}
		result := jinja.Must(plugin(r.budget.Context, call))
		r.derive(c, result) // whatever its shape, since the plugin's own calls are not seen
		if kind == TestPlugin && !jinja.IsMarker(result) {
			return jinja.Truth(jinja.Adopt(result, nil))
		}
		return result
	})
}
