package template

import (
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/template/jinja"
)

// configLookup returns settings, of Ansible itself or of a plugin.
func configLookup(c *jinja.Call) value.Value {
	r, items := renderer(c), jinja.NewList()
	if c.Is("plugin_type") != c.Is("plugin_name") {
		jinja.Fail("plugin_type and plugin_name must be given together")
	}
	prefix := ""
	if c.Is("plugin_name") {
		prefix = strings.TrimPrefix(c.Text("plugin_name", ""), "ansible.builtin.") + "."
	}
	for _, term := range c.Args {
		_, _, known := r.setting(prefix + jinja.AsText(term))
		if !known && prefix != "" && r.installed(LookupPlugin, "ansible.builtin.config") != nil {
			return giveWay(c, LookupPlugin, "config", "a plugin's option")
		}
	}
	for _, term := range c.Args {
		name := prefix + jinja.AsText(term)
		v, origin, found := r.setting(name)
		switch onMissing := c.Text("on_missing", "error"); {
		case found && c.Is("show_origin"):
			items.Append(jinja.NewList(v, origin))
		case found:
			items.Append(v)
		case onMissing == "warn":
			r.warn("Skipping, did not find setting '"+name+"'.", c.Run.Pos())
		case onMissing != "skip":
			jinja.Fail("no setting is named %s", value.Repr(name))
		}
	}
	return items
}

// setting returns a setting as the task sees it, and where its value comes from.
func (r *Renderer) setting(name string) (v value.Value, origin string, found bool) {
	describe := r.engine.options.Describe
	if describe == nil || describe(name) == nil {
		return nil, "", false
	}
	for _, variable := range config.Variables(name) {
		if v, defined := (*host)(r).Variable(variable); defined {
			return v, "var: " + variable, true
		}
	}
	setting := describe(name)
	return setting.Value, setting.Origin, true
}
