package template

import (
	"math"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/yamlout"
	"fixpoint/internal/template/jinja"
)

func defineYAMLFilters(fs jinja.Funcs) {
	fs.Def("to_yaml", "* **", func(c *jinja.Call) value.Value { return toYAML(c, 2, nil) })
	fs.Def("to_nice_yaml", "indent? * **", func(c *jinja.Call) value.Value { return toYAML(c, 4, false) })
}

func toYAML(c *jinja.Call, indent int, flow value.Value) value.Value {
	const known = "indent width default_flow_style default_style sort_keys explicit_start explicit_end canonical line_break encoding"
	if name := unknownKeyword(c, known); name != "" {
		return giveWay(c, FilterPlugin, c.Name(), "the unexpected keyword argument "+name)
	}
	style := yamlout.Style{
		Indent: c.Int("indent", indent), Width: int(math.Min(jinja.AsFloat(orElse(c.Arg("width"), 0)), math.MaxInt32)),
		SortKeys: jinja.Truth(c.Or("sort_keys", true)), ExplicitStart: c.Is("explicit_start"), ExplicitEnd: c.Is("explicit_end"),
		Canonical: c.Is("canonical"), LineBreak: c.Text("line_break", ""), Aliases: true,
	}
	if scalars := c.Text("default_style", ""); len(scalars) == 1 && strings.ContainsAny(scalars, `'"|>`) {
		style.Scalars = scalars[0]
	}
	flow = c.Or("default_flow_style", flow)
	if flow == nil {
		style.Flow = yamlout.FlowLeaves
	} else if jinja.Truth(flow) {
		style.Flow = yamlout.FlowAll
	}
	converter := &aliasing{budget: c.Run.Budget, vaulted: &renderer(c).engine.vaulted, seen: map[value.Value]value.Value{}}
	data := converter.plain(c.In, 0)
	if converter.metForeign {
		return giveWay(c, FilterPlugin, c.Name(), "an object of Python's")
	}
	text := jinja.Must(style.Encode(data))
	switch encoding := c.Text("encoding", ""); encoding {
	case "":
		return text
	case "utf-16-le", "utf-16-be":
		return value.Bytes(jinja.Encode("\uFEFF"+text, encoding, "strict"))
	}
	return value.Bytes(text) // as in Ansible, any other name means UTF-8
}

// aliasing makes data in which a container is shared only where Ansible writes an alias: where
// the template uses one variable, or one member of it, twice.
type aliasing struct {
	budget  *jinja.Budget
	vaulted *vaulted
	seen    map[value.Value]value.Value
	// metForeign says that the data holds what a plugin has returned and only Python can write, such as a set.
	metForeign bool
}

func (a *aliasing) plain(v value.Value, depth int) (data value.Value) {
	if sealed := a.vaulted.sealed(v); sealed != nil {
		return sealed
	}
	if !isA[*jinja.Dict](v) && (!jinja.IsList(v) || isA[jinja.Range](v)) {
		a.metForeign = a.metForeign || isA[jinja.Foreign](v)
		return jinja.Plain(v)
	}
	checkDepth(depth)
	a.budget.Spend(jinja.Len(v))
	d, isDict := v.(*jinja.Dict)
	if isDict || isA[*jinja.List](v) {
		if earlier, ok := a.seen[v]; ok {
			return earlier
		}
		defer func() { a.seen[v] = data }()
	}
	if isDict {
		dict := value.NewDict()
		for key, member := range d.All() {
			if sealed := a.vaulted.sealed(key); sealed != nil {
				key = sealed
			}
			dict.Set(key, a.plain(member, depth+1))
		}
		return dict
	}
	list := value.NewList()
	for _, item := range jinja.Items(v) {
		list.Append(a.plain(item, depth+1))
	}
	return list
}
