package jinja

import (
	"slices"
	"sync"

	"fixpoint/internal/core/value"
)

func defineSearches(fs Funcs) Funcs {
	fs.Def("count", "value", func(c *Call) Value {
		n := 0
		for _, item := range Members(c.In) {
			n += AsInt(Equal(item, c.Arg("value")))
		}
		return n
	})
	fs.Def("index", "value start? stop?", func(c *Call) Value {
		within := sliceIndexes(Len(c.In), c.Arg("start"), c.Arg("stop"), nil)
		i := indexOf(indexable(c.In), c.Arg("value"), within.Start)
		if i < 0 || i >= within.Stop {
			Fail("%s is not in list", Repr(c.Arg("value")))
		}
		return i
	})
	return fs
}

var tupleMethods = sync.OnceValue(func() Funcs { return defineSearches(Funcs{}) })

var listMethods = sync.OnceValue(func() Funcs {
	fs := defineSearches(Funcs{})
	// Others may hold the old items, so all but append work on a copy.
	rewrite := func(name, params string, f func(c *Call, items []Value) []Value) {
		fs.Def(name, params, func(c *Call) Value {
			l := c.In.(*List)
			l.items = f(c, slices.Clone(l.all()))
			l.shared = nil
			l.reached = nil
			return nil
		})
	}
	fs.Def("append", "item", func(c *Call) Value {
		c.In.(*List).Append(c.Arg("item"))
		return nil
	})
	fs.Def("extend", "items", func(c *Call) Value {
		for _, item := range Members(c.Arg("items")) {
			c.In.(*List).Append(Need(item))
		}
		return nil
	})
	fs.Def("copy", "", func(c *Call) Value { return c.In.(*List).Copy() })
	fs.Def("pop", "= index?", func(c *Call) Value {
		l := c.In.(*List)
		i := c.Int("index", -1)
		popped, ok := item(l, i)
		if !ok {
			Fail("pop index out of range")
		}
		i = (i + l.Len()) % l.Len()
		l.own()
		l.items = slices.Delete(l.items, i, i+1)
		return popped
	})
	rewrite("clear", "", func(*Call, []Value) []Value { return nil })
	rewrite("insert", "index item", func(c *Call, items []Value) []Value {
		return slices.Insert(items, sliceIndexes(len(items), c.Arg("index"), nil, nil).Start, c.Arg("item"))
	})
	rewrite("remove", "value", func(c *Call, items []Value) []Value {
		i := indexOf(fixed(items), c.Arg("value"), 0)
		if i < 0 {
			Fail("list.remove(x): x not in list")
		}
		return slices.Delete(items, i, i+1)
	})
	rewrite("reverse", "", func(_ *Call, items []Value) []Value {
		slices.Reverse(items)
		return items
	})
	rewrite("sort", "key? reverse?", func(c *Call, items []Value) []Value {
		return SortBy(items, c.Is("reverse"), func(item Value) Value {
			if key := c.Arg("key"); key != nil {
				return call(key, &Call{Run: c.Run, Args: []Value{item}})
			}
			return item
		})
	})
	return fs
})

// SortBy returns items in the order of their keys. Equal ones keep their order, even in reverse.
func SortBy(items []Value, reverse bool, key func(Value) Value) []Value {
	pairs := make([][2]Value, len(items))
	for i, item := range items {
		pairs[i] = [2]Value{key(item), item}
	}
	slices.SortStableFunc(pairs, func(a, b [2]Value) int {
		if reverse {
			return Order(b[0], a[0])
		}
		return Order(a[0], b[0])
	})
	sorted := make([]Value, len(items))
	for i, pair := range pairs {
		sorted[i] = pair[1]
	}
	return sorted
}

// update is Python's d.update(...), and returns d. As in Ansible, it stops at the first undefined value.
func update(d *Dict, c *Call) *Dict {
	if len(c.Args) > 1 {
		Fail("expected at most 1 argument, got %d", len(c.Args))
	}
	for _, arg := range c.Args {
		if other, ok := arg.(*Dict); ok {
			for _, key := range other.Keys() {
				v, _ := other.Get(key)
				d.Set(key, Need(v))
			}
			continue
		}
		for i, element := range Items(arg) {
			pair := Members(element)
			if len(pair) != 2 {
				Fail("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
			}
			d.Set(pair[0], Need(pair[1]))
		}
	}
	for i, name := range c.Names {
		d.Set(name, c.Named[i])
	}
	return d
}

// Pairs returns a dict's keys and values as tuples.
func Pairs(d *Dict) []Value {
	var pairs []Value
	for key, v := range d.All() {
		pairs = append(pairs, value.Tuple{key, v})
	}
	return pairs
}

var dictMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	def := func(name, params string, f func(c *Call, d *Dict) Value) {
		fs.Def(name, params, func(c *Call) Value { return f(c, c.In.(*Dict)) })
	}
	def("keys", "", func(_ *Call, d *Dict) Value { return NewList(d.Keys()...) })
	view := func(name string, entry func(key, v Value) Value) {
		def(name, "", func(c *Call, d *Dict) Value {
			entries := d.Keys()
			for i, key := range entries {
				v, _ := d.Get(key)
				if !d.literal {
					Need(v)
				}
				entries[i] = entry(key, c.Run.detach(v))
			}
			return NewList(entries...)
		})
	}
	view("items", func(key, v Value) Value { return value.Tuple{key, v} })
	view("values", func(_, v Value) Value { return v })
	def("get", "= key default?", func(c *Call, d *Dict) Value {
		if v, ok := d.Get(c.Arg("key")); ok {
			return v
		}
		return c.Arg("default")
	})
	def("copy", "", func(_ *Call, d *Dict) Value { return d.Copy() })
	def("update", "* **", func(c *Call, d *Dict) Value {
		update(d, c)
		return nil
	})
	def("setdefault", "= key default?", func(c *Call, d *Dict) Value {
		if !d.Has(c.Arg("key")) {
			d.Set(c.Arg("key"), c.Arg("default"))
		}
		return d.Field(c.Arg("key"))
	})
	def("pop", "= key default?", func(c *Call, d *Dict) Value {
		v, ok := d.Get(c.Arg("key"))
		if ok {
			d.Delete(c.Arg("key"))
			return v
		}
		v, ok = c.Lookup("default")
		if !ok {
			Fail("no key %s to pop", Repr(c.Arg("key")))
		}
		return v
	})
	def("popitem", "", func(_ *Call, d *Dict) Value {
		if d.Len() == 0 {
			Fail("popitem(): dictionary is empty")
		}
		key := d.Keys()[d.Len()-1]
		defer d.Delete(key)
		return value.Tuple{key, d.Field(key)}
	})
	def("clear", "", func(_ *Call, d *Dict) Value {
		*d = *NewDict()
		return nil
	})
	def("fromkeys", "keys value?", func(c *Call, _ *Dict) Value {
		d := NewDict()
		for _, key := range Items(c.Arg("keys")) {
			d.Set(key, c.Arg("value"))
		}
		return d
	})
	return fs
})
