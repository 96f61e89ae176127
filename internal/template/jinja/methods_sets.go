package jinja

import "sync"

func isSet(v Value) bool {
	l, ok := v.(*List)
	return ok && l.isSet
}

func setOf(items []Value) *List { return &List{items: NewSet(items).Items, isSet: true} }

// compareSets applies <, <=, > or >=, which ask whether one set holds the other.
func compareSets(op string, a, b Value) bool {
	if op[0] == '>' {
		a, b = b, a
	}
	isStrict := len(op) == 1
	return IsSubset(Items(a), Items(b)) && (!isStrict || Len(a) < Len(b))
}

var setMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	replace := func(c *Call, items []Value) Value {
		*c.In.(*List) = *setOf(items)
		return nil
	}
	withoutItem := func(c *Call) []Value { return Difference(Items(c.In), Items(NewList(c.Arg("item")))) }
	combining := func(name, inPlace string, combine func(a, b []Value) []Value) {
		fs.Def(name, "*", func(c *Call) Value { return setOf(combineAll(c, combine)) })
		fs.Def(inPlace, "*", func(c *Call) Value { return replace(c, combineAll(c, combine)) })
	}
	combining("union", "update", Union)
	combining("difference", "difference_update", Difference)
	combining("intersection", "intersection_update", Intersection)
	combining("symmetric_difference", "symmetric_difference_update", SymmetricDifference)
	fs.Def("copy", "", func(c *Call) Value { return setOf(Items(c.In)) })
	fs.Def("issubset", "other", func(c *Call) Value { return IsSubset(Items(c.In), Items(c.Arg("other"))) })
	fs.Def("issuperset", "other", func(c *Call) Value { return IsSubset(Items(c.Arg("other")), Items(c.In)) })
	fs.Def("isdisjoint", "other", func(c *Call) Value { return len(Intersection(Items(c.In), Items(c.Arg("other")))) == 0 })
	fs.Def("clear", "", func(c *Call) Value { return replace(c, nil) })
	fs.Def("add", "item", func(c *Call) Value { return replace(c, Union(Items(c.In), []Value{Hashable(c.Arg("item"))})) })
	fs.Def("discard", "item", func(c *Call) Value { return replace(c, withoutItem(c)) })
	fs.Def("remove", "item", func(c *Call) Value {
		if !Contains(c.In, c.Arg("item")) {
			Fail("%s is not in the set", Repr(c.Arg("item")))
		}
		return replace(c, withoutItem(c))
	})
	fs.Def("pop", "", func(c *Call) Value {
		items := Items(c.In)
		if len(items) == 0 {
			Fail("pop from an empty set")
		}
		replace(c, items[1:])
		return items[0]
	})
	return fs
})

func combineAll(c *Call, combine func(a, b []Value) []Value) []Value {
	result := Items(c.In)
	for _, other := range c.Args {
		result = combine(result, Items(other))
	}
	return result
}
