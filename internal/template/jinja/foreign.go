package jinja

import (
	"slices"

	"fixpoint/internal/core/value"
)

// A Foreign is an object that a Python plugin has returned. It stays in Python, which does what
// templates do with it.
type Foreign interface {
	Object
	IsIterable() bool
	// HasData reports whether a variable can hold it, as the result of the operation data: a set as a list, a moment with a fixed offset.
	HasData() bool
	// Apply does an operation, or fails. It is an arithmetic operator, == or <, or one of the functions
	// bool, len, list, data, contains and call. item and number return a list, which is empty where Python would fail.
	Apply(operation string, operands ...Value) Value
}

// ForeignTuple returns an instance of a subclass of tuple, such as a named tuple.
func ForeignTuple(items value.Tuple, f Foreign) Value {
	items, _ = Adopt(items, nil).(value.Tuple)
	return namedTuple{items: items, foreign: f}
}

// Unwrapped returns the Foreign behind a ForeignTuple, and any other value as it is.
func Unwrapped(v Value) Value {
	if t, ok := v.(namedTuple); ok && t.foreign != nil {
		return t.foreign
	}
	return v
}

// foreignAmong returns the first operand that is a Foreign, or nil.
func foreignAmong(a, b Value) Foreign {
	if f, ok := a.(Foreign); ok {
		return f
	}
	f, _ := b.(Foreign)
	return f
}

// foreignArgument returns the first argument that is a Foreign, or nil.
func foreignArgument(c *Call) Foreign {
	for _, arg := range slices.Concat(c.Args, c.Named) {
		if f, ok := arg.(Foreign); ok {
			return f
		}
	}
	return nil
}

// callInPython has the Python that holds f run a method of the call's subject.
func callInPython(f Foreign, method string, c *Call) Value {
	found := Members(f.Apply("attribute", c.In, method))
	if len(found) == 0 {
		Fail("'%s' object has no attribute '%s'", value.TypeName(c.In), method)
	}
	return call(found[0], c)
}

func tryForeign(f Foreign, operation string, operand Value) (Value, bool) {
	found := Members(f.Apply(operation, f, operand))
	if len(found) == 0 {
		return nil, false
	}
	return found[0], true
}

func orderForeign(f Foreign, a, b Value) int {
	switch {
	case Truth(f.Apply("<", a, b)):
		return -1
	case Truth(f.Apply("<", b, a)):
		return 1
	}
	return 0
}

// asNumber returns int(v) or float(v) if v is a Foreign that has one, and otherwise v.
func asNumber(v Value, kind string) Value {
	if f, ok := v.(Foreign); ok {
		if n, ok := tryForeign(f, "number", kind); ok {
			return n
		}
	}
	return v
}

// A Deferred is a member of a container that has not been rendered. It may be put into another
// container, and is rendered when it is first reached in either.
type Deferred struct{ get func() Value }

// Value renders the member. It may return a marker.
func (d *Deferred) Value() Value { return d.get() }

func deferIfCostly(raw Value, get func() Value) Value {
	switch raw.(type) {
	case *value.Template, *value.Encrypted, *Deferred:
		return &Deferred{get}
	}
	return get()
}

// Unrendered returns the items, with a *Deferred for each that has not been rendered.
func (l *List) Unrendered() []Value {
	items := slices.Clone(l.items)
	for i, raw := range items {
		if needsAdopting(raw) {
			items[i] = deferIfCostly(rawItems{l}.At(i), func() Value { return l.At(i) })
		}
	}
	return items
}

// Unrendered returns alternating keys and values, in the manner of List.Unrendered.
func (d *Dict) Unrendered() []Value {
	pairs := make([]Value, 0, 2*d.Len())
	for _, key := range d.Keys() {
		member, reached := d.reached.LookupKey(key)
		if !reached {
			member, _ = d.raw(key)
		}
		if needsAdopting(member) {
			member = deferIfCostly(member, func() Value {
				v, _ := d.Get(key)
				return v
			})
		}
		pairs = append(pairs, key, member)
	}
	return pairs
}

// View returns what the dict shows, if that is a set of variables or hostvars, and otherwise nil.
func (d *Dict) View() value.Mapping { return d.view }

// Written returns a member as the project wrote it. A view within it is adopted, since it is not data.
func (d *Dict) Written(key Value) (Value, bool) {
	raw, ok := d.raw(key)
	return d.withViews(raw), ok
}

func (d *Dict) withViews(raw Value) Value {
	switch v := raw.(type) {
	case *value.Dict:
		result := v
		for key, member := range v.All() {
			if scope, ok := member.(value.Scope); ok {
				if result == v {
					result = v.Copy()
				}
				result.Set(key, Adopt(scope, d.resolver))
			}
		}
		return result
	case value.Mapping:
		return Adopt(raw, d.resolver)
	}
	return raw
}
