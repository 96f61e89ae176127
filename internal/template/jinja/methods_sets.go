package jinja

import (
	"slices"
	"sync"
)

func isSet(v Value) bool {
	l, ok := v.(*List)
	return ok && l.isSet
}

func setOf(items []Value) *List { return &List{items: NewSet(items).Items, isSet: true} }

func union(a, b Value) *List { return setOf(slices.Concat(Items(a), Items(b))) }

func difference(a, b Value) *List {
	return setOf(slices.DeleteFunc(slices.Clone(Items(a)), NewSet(Items(b)).Has))
}

func intersection(a, b Value) *List { return difference(a, difference(a, b)) }

func symmetricDifference(a, b Value) *List { return union(difference(a, b), difference(b, a)) }

func isSubset(a, b Value) bool { return difference(a, b).Len() == 0 }

// compareSets applies <, <=, > or >=, which ask whether one set holds the other.
func compareSets(op string, a, b Value) bool {
	if op[0] == '>' {
		a, b = b, a
	}
	isStrict := len(op) == 1
	return isSubset(a, b) && (!isStrict || Len(a) < Len(b))
}

var setMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	replace := func(c *Call, changed *List) Value {
		*c.In.(*List) = *changed
		return nil
	}
	combining := func(name, inPlace string, combine func(a, b Value) *List) {
		fs.Def(name, "*", func(c *Call) Value { return combineAll(c, combine) })
		fs.Def(inPlace, "*", func(c *Call) Value { return replace(c, combineAll(c, combine)) })
	}
	combining("union", "update", union)
	combining("difference", "difference_update", difference)
	combining("intersection", "intersection_update", intersection)
	combining("symmetric_difference", "symmetric_difference_update", symmetricDifference)
	fs.Def("copy", "", func(c *Call) Value { return setOf(Items(c.In)) })
	fs.Def("issubset", "other", func(c *Call) Value { return isSubset(c.In, c.Arg("other")) })
	fs.Def("issuperset", "other", func(c *Call) Value { return isSubset(c.Arg("other"), c.In) })
	fs.Def("isdisjoint", "other", func(c *Call) Value { return intersection(c.In, c.Arg("other")).Len() == 0 })
	fs.Def("clear", "", func(c *Call) Value { return replace(c, setOf(nil)) })
	fs.Def("add", "item", func(c *Call) Value { return replace(c, union(c.In, NewList(Hashable(c.Arg("item"))))) })
	fs.Def("discard", "item", func(c *Call) Value { return replace(c, difference(c.In, NewList(c.Arg("item")))) })
	fs.Def("remove", "item", func(c *Call) Value {
		if !Contains(c.In, c.Arg("item")) {
			Fail("%s is not in the set", Repr(c.Arg("item")))
		}
		return replace(c, difference(c.In, NewList(c.Arg("item"))))
	})
	fs.Def("pop", "", func(c *Call) Value {
		items := Items(c.In)
		if len(items) == 0 {
			Fail("pop from an empty set")
		}
		replace(c, setOf(items[1:]))
		return items[0]
	})
	return fs
})

func combineAll(c *Call, combine func(a, b Value) *List) *List {
	result := setOf(Items(c.In))
	for _, other := range c.Args {
		result = combine(result, other)
	}
	return result
}
