package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// In a lookup's call, Args are the terms, the keywords are its options, and In says whether a with_ loop made it.
var lookups = sync.OnceValue(func() jinja.Funcs {
	fs := jinja.Funcs{}
	defineListLookups(fs)
	defineVariableLookups(fs)
	defineFileLookups(fs)
	defineOutsideLookups(fs)
	return fs
})

// Lookup returns the items of a with_<name> loop. Its terms are not yet rendered.
func (r *Renderer) Lookup(name string, terms value.Value, pos fault.Pos) (items []value.Value, err error) {
	err = r.top(pos, func() {
		result := jinja.Must(jinja.Do((*host)(r), &r.budget, pos, func(run *jinja.Run) value.Value {
			c := &jinja.Call{Run: run, In: true, Args: []value.Value{jinja.Need(r.adopt(terms))}}
			if given := c.Args[0]; isA[*jinja.List](given) || isA[value.Tuple](given) {
				c.Args = slices.DeleteFunc(slices.Clone(jinja.Members(given)), isOmit)
			}
			return jinja.Stored(jinja.Need(jinja.Must(r.runLookup(r.find(LookupPlugin, name, lookups()), c))))
		}))
		items = []value.Value{result}
		if list, ok := result.(*value.List); ok {
			items = list.Items()
		}
	})
	return items, err
}

func (r *Renderer) runLookup(f *jinja.Func, c *jinja.Call) (value.Value, error) {
	r.vary()
	result, err := c.Invoke(f)
	r.fetched(c, result)
	if err != nil {
		return nil, blame(LookupPlugin, f.Name, err)
	}
	return result, nil
}

// callLookup is the functions lookup and query.
func callLookup(c *jinja.Call, wantList bool) value.Value {
	r, name := renderer(c), jinja.AsText(c.Arg("plugin_to_call"))
	inner := &jinja.Call{Run: c.Run}
	for _, term := range c.Rest() {
		inner.Args = append(inner.Args, r.withConstantsRendered(term, c.Run.Pos()))
	}
	for i, option := range c.Names {
		if option != "wantlist" && option != "errors" && option != "allow_unsafe" {
			inner.Names, inner.Named = append(inner.Names, option), append(inner.Named, c.Named[i])
		}
	}
	result, err := r.runLookup(r.find(LookupPlugin, name, lookups()), inner)
	if onError := c.Text("errors", "strict"); err != nil {
		if onError != "ignore" && onError != "warn" || errors.Is(err, jinja.ErrLimit) {
			jinja.Throw(err)
		}
		if onError == "warn" {
			r.warn(fmt.Sprintf("An error occurred while running the lookup plugin '%s': %v", name, err), c.Run.Pos())
		}
		result = nil
		if wantList {
			result = jinja.NewList()
		}
	}
	if list, ok := result.(*jinja.List); ok && !wantList {
		return collapse(list)
	}
	return result
}

// withConstantsRendered lets lookup('file', '{{ dir }}/name') work, as it does in Ansible.
func (r *Renderer) withConstantsRendered(term value.Value, pos fault.Pos) value.Value {
	if len(r.constants) == 0 {
		return term
	}
	switch v := term.(type) {
	case string:
		if slices.Contains(r.constants, v) {
			return r.renderConstant(v, pos)
		}
	case *jinja.List:
		items := jinja.NewList()
		for _, item := range jinja.Members(v) {
			if text, ok := item.(string); ok {
				item = r.withConstantsRendered(text, pos)
			}
			items.Append(item)
		}
		return items
	}
	return term
}

// collapse is what lookup, unlike query, makes of a list: its only item, or its strings joined.
func collapse(list *jinja.List) value.Value {
	if list.Len() == 1 {
		return list.At(0)
	}
	var texts []string
	for _, item := range jinja.Items(list) {
		text, ok := jinja.Text(item)
		if !ok {
			return list
		}
		texts = append(texts, text)
	}
	if texts == nil {
		return list
	}
	return strings.Join(texts, ",")
}

// eachTerm defines a lookup that yields one item for each term.
func eachTerm(fs jinja.Funcs, name string, f func(c *jinja.Call, term string) value.Value) {
	fs.Def(name, "* **", func(c *jinja.Call) value.Value {
		items := jinja.NewList()
		for _, term := range c.Args {
			items.Append(f(c, jinja.AsText(term)))
		}
		return items
	})
}

// flag reads a lookup's boolean option, which may be spelt as in YAML.
func flag(v value.Value, fallback bool) bool {
	if v == nil {
		return fallback
	}
	b, ok := value.Bool(jinja.Plain(v))
	if !ok {
		jinja.Fail("%s is not a valid boolean", jinja.Repr(v))
	}
	return b
}
