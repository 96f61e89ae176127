package jinja

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fixpoint/internal/core/value"
)

func defineAttributeFilters(fs Funcs) {
	fs.Def("map", "! * **", mapItems)
	fs.Def("select", "! * **", func(c *Call) Value { return selectItems(c, nil, c.Args, true) })
	fs.Def("reject", "! * **", func(c *Call) Value { return selectItems(c, nil, c.Args, false) })
	fs.Def("selectattr", "! attr * **", func(c *Call) Value { return selectItems(c, c.Arg("attr"), c.Rest(), true) })
	fs.Def("rejectattr", "! attr * **", func(c *Call) Value { return selectItems(c, c.Arg("attr"), c.Rest(), false) })
	fs["map"].Callee = &Callee{}
	for _, name := range []string{"select", "reject"} {
		fs[name].Callee = &Callee{IsTest: true}
		fs[name+"attr"].Callee = &Callee{Position: 1, IsTest: true}
	}
	fs.Def("sort", "reverse? case_sensitive? attribute?", sortItems)
	fs.Def("groupby", "attribute default? case_sensitive?", groupItems)
	fs.Def("min", "case_sensitive? attribute?", func(c *Call) Value { return extreme(c, -1) })
	fs.Def("max", "case_sensitive? attribute?", func(c *Call) Value { return extreme(c, 1) })
	fs.Def("unique", "case_sensitive? attribute?", func(c *Call) Value {
		if Len(c.In) == 1 {
			return NewList(Items(c.In)[0]) // with nothing to compare, its members are not needed
		}
		var seen Set
		key := sortKey(c, c.Arg("attribute"))
		if c.Arg("attribute") == nil && c.Arg("case_sensitive") == nil && slices.ContainsFunc(Items(c.In), isUnhashable) {
			return NewList(NewSet(Items(c.In)).Items...) // Ansible then compares items as they are, case and all
		}
		kept := NewList()
		for _, item := range Items(c.In) {
			if seen.Add(key(item)) {
				kept.Append(item)
			}
		}
		return kept
	})
	fs.Def("join", "d? attribute?", func(c *Call) Value {
		get := getter(c, c.Arg("attribute"), nil)
		items := slices.Clone(Items(c.In))
		for i, item := range items {
			item = get(item)
			if !isA[string](item) {
				item = Str(item)
			}
			items[i] = item
		}
		return joinTexts(items, Str(c.Or("d", "")))
	})
	fs.Def("sum", "attribute? start?", sum)
}

// getter returns a function that follows a path such as "a.0.b" from an item.
func getter(c *Call, path, fallback Value) func(Value) Value {
	var keys []Value
	if text, ok := Text(path); ok {
		for part := range strings.SplitSeq(text, ".") {
			if n, err := strconv.Atoi(part); err == nil && every(part, unicode.IsDigit) {
				keys = append(keys, n)
			} else {
				keys = append(keys, part)
			}
		}
	} else if path != nil {
		keys = []Value{path}
	}
	return func(v Value) Value {
		for _, key := range keys {
			v = c.Run.Item(v, key)
			if fallback != nil && isA[*Undefined](v) {
				v = fallback
			}
		}
		return v
	}
}

func caseFolder(c *Call) func(Value) Value {
	sensitive := c.Is("case_sensitive")
	return func(v Value) Value {
		if text, ok := Text(v); ok && !sensitive {
			return Lower(text)
		}
		return v
	}
}

func sortKey(c *Call, path Value) func(Value) Value {
	get := getter(c, path, c.Arg("default"))
	fold := caseFolder(c)
	return func(v Value) Value { return fold(get(v)) }
}

// looseItems returns the subject's items, markers included. What is false has none.
func looseItems(c *Call) []Value {
	if !Truth(c.In) {
		return nil
	}
	return Members(c.In)
}

// each returns a function that applies the filter or test named by args[0], with the other arguments.
func each(c *Call, args []Value, isTest bool) func(Value) Value {
	f := c.Run.Host.Filter(AsText(args[0]), isTest)
	inner := &Call{Run: c.Run, Args: args[1:], Names: c.Names, Named: c.Named}
	if !f.lenient {
		Items(value.Tuple(slices.Concat(inner.Args, inner.Named))) // an undefined argument makes the whole result so
	}
	return func(v Value) Value {
		inner.In = v
		return inner.Apply(f, isTest)
	}
}

func mapItems(c *Call) Value {
	items := slices.Clone(looseItems(c))
	if len(items) == 0 {
		return NewList()
	}
	var apply func(Value) Value
	switch path, byAttribute := c.Lookup("attribute"); {
	case len(c.Args) > 0:
		apply = each(c, c.Args, false)
	case !byAttribute:
		Fail("map requires a filter argument")
	case slices.ContainsFunc(c.Names, func(name string) bool { return name != "attribute" && name != "default" }):
		Fail("with an attribute, map takes no keyword argument but 'default'")
	default:
		apply = getter(c, path, c.Arg("default"))
	}
	for i, item := range items {
		items[i] = apply(item)
	}
	return NewList(items...)
}

func selectItems(c *Call, path Value, args []Value, wanted bool) Value {
	items := looseItems(c)
	kept := NewList()
	get := getter(c, path, nil)
	test := func(v Value) Value { return v }
	if len(args) > 0 && len(items) > 0 {
		test = each(c, args, true)
	}
	for _, item := range items {
		if Truth(test(get(item))) == wanted {
			kept.Append(item)
		}
	}
	return kept
}

func sortItems(c *Call) Value {
	paths := []Value{c.Arg("attribute")}
	if text, ok := Text(paths[0]); ok {
		paths = Strings(strings.Split(text, ",")).items
	}
	keys := make([]func(Value) Value, len(paths))
	for i, path := range paths {
		keys[i] = sortKey(c, path)
	}
	return NewList(SortBy(Items(c.In), c.Is("reverse"), func(item Value) Value {
		// In a tuple, keys that are equal need not be orderable.
		key := make(value.Tuple, len(keys))
		for i, get := range keys {
			key[i] = get(item)
		}
		return key
	})...)
}

func groupItems(c *Call) Value {
	key := sortKey(c, c.Arg("attribute"))
	label := getter(c, c.Arg("attribute"), c.Arg("default"))
	groups := NewList()
	var members *List
	for _, item := range SortBy(Items(c.In), false, key) {
		if members == nil || !Equal(key(item), key(members.At(0))) {
			members = NewList()
			groups.Append(namedTuple{items: value.Tuple{label(item), members}, names: []string{"grouper", "list"}})
		}
		members.Append(item)
	}
	return groups
}

func extreme(c *Call, direction int) Value {
	items := Items(c.In)
	key := sortKey(c, c.Arg("attribute"))
	if len(items) == 0 {
		return c.Run.Undefined("No aggregated item, sequence was empty.")
	}
	best := items[0]
	for _, item := range items[1:] {
		if Order(key(item), key(best))*direction > 0 {
			best = item
		}
	}
	return best
}

func sum(c *Call) Value {
	total := c.Or("start", 0)
	get := getter(c, c.Arg("attribute"), nil)
	if isA[string](total) {
		Fail("sum() can't sum strings")
	}
	total = snapshot(total)
	lost := 0.0 // Python keeps what each addition of floats rounds away
	for _, item := range Items(c.In) {
		item = Need(get(item))
		if list, ok := total.(*List); ok && isA[*List](item) {
			list.Append(Members(item)...)
			continue
		}
		before := total
		total = Operate("+", total, item)
		if after, ok := total.(float64); ok && isFinite(after) {
			a, b := AsFloat(before), AsFloat(item)
			if a*a < b*b {
				a, b = b, a
			}
			lost += a - after + b
		}
	}
	if lost != 0 {
		return AsFloat(total) + lost
	}
	return total
}
