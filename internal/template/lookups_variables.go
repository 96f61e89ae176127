package template

import (
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func defineVariableLookups(fs jinja.Funcs) {
	fs.Def("vars", "! * **", func(c *jinja.Call) value.Value {
		items := jinja.NewList()
		for _, term := range c.Args {
			v, ok := c.Run.Host.Variable(jinja.AsText(term))
			if !ok {
				v = c.Or("default", c.Run.Undefined("No variable named '"+jinja.AsText(term)+"' was found."))
			}
			items.Append(v)
		}
		return items
	})
	fs.Def("varnames", "* **", func(c *jinja.Call) value.Value {
		r, items := renderer(c), jinja.NewList()
		for _, term := range c.Args {
			pattern := jinja.Must(r.engine.patterns.Compile(jinja.AsText(term), 0))
			for _, name := range r.Names() {
				if jinja.Must(pattern.Contains(name)) {
					items.Append(name)
				}
			}
		}
		return items
	})
	fs.Def("env", "! * **", func(c *jinja.Call) value.Value {
		renderer(c).fetching(c)
		items := jinja.NewList()
		for _, term := range c.Args {
			name, _, _ := strings.Cut(strings.TrimSpace(jinja.AsText(term)), " ")
			if text, ok := renderer(c).engine.getenv(name); ok {
				items.Append(text)
			} else {
				items.Append(orElse(c.Arg("default"), ""))
			}
		}
		return items
	})
	fs.Def("config", "* **", configLookup)
	fs.Def("inventory_hostnames", "* **", func(c *jinja.Call) value.Value {
		match := renderer(c).engine.options.MatchHosts
		if match == nil {
			jinja.Fail("there is no inventory")
		}
		var patterns []string
		for _, term := range flattenOnce(c.Args) {
			patterns = append(patterns, jinja.AsText(term))
		}
		names, _ := match(strings.Join(patterns, ",")) // a bad pattern matches nothing, as in Ansible
		return jinja.Strings(names)
	})
}
