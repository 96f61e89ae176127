package jinja

import (
	"iter"
	"slices"

	"fixpoint/internal/core/value"
)

// A Value is what templates compute with: the scalars and Tuple of package value, a *List, a
// *Dict, a marker, or one of this package's objects. Adopt and Plain convert to and from data.
type Value = value.Value

// A Resolver works out the members of data that are not yet values.
type Resolver interface {
	// Resolve is given a *value.Template, a *value.Encrypted or a value.Scope. It returns
	// failures as markers.
	Resolve(raw Value) Value
}

func needsAdopting(v Value) bool {
	switch v := v.(type) {
	case nil, string, int, bool, float64, *List, *Dict:
		return false
	case *value.List, *value.Template, *value.Encrypted, value.Mapping, *Deferred:
		return true
	case value.Tuple:
		return slices.ContainsFunc(v, needsAdopting)
	}
	return false
}

// Adopt makes shared data usable by a template, in constant time: containers are wrapped, so that
// their members are resolved when reached and their storage is copied before a change.
func Adopt(raw Value, r Resolver) Value {
	if !needsAdopting(raw) {
		return raw
	}
	switch v := raw.(type) {
	case *value.List:
		return &List{items: v.Items(), shared: v, resolver: r, isSet: v.IsSet()}
	case *value.Dict:
		return &Dict{entries: v, shared: true, resolver: r}
	case value.Tuple:
		tuple := make(value.Tuple, len(v))
		for i, item := range v {
			tuple[i] = Adopt(item, r)
		}
		return tuple
	case *Deferred:
		return v.Value()
	case *value.Template, *value.Encrypted, value.Scope:
		if r == nil {
			return value.Str(raw)
		}
		return r.Resolve(raw)
	}
	return &Dict{view: raw.(value.Mapping), shared: true, resolver: r}
}

// A List is a list that a template may change.
type List struct {
	literal  bool // see detach
	isSet    bool // see value.NewSet
	items    []Value
	shared   *value.List   // not nil while items belongs to it
	reached  map[int]Value // members adopted while shared
	resolver Resolver
}

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{items: items} }

// Strings returns a list of strings.
func Strings(texts []string) *List { return NewList(value.ListOf(texts).Items()...) }

// TypeName is Python's name for the type.
func (l *List) TypeName() string {
	if l.isSet {
		return "set"
	}
	return "list"
}

// Len is the number of items.
func (l *List) Len() int { return len(l.items) }

// At returns item i, which may be a marker.
func (l *List) At(i int) Value {
	if !needsAdopting(l.items[i]) {
		return l.items[i]
	}
	v, ok := l.reached[i]
	if ok {
		return v
	}
	v = Adopt(l.items[i], l.resolver)
	switch {
	case l.shared == nil:
		l.items[i] = v
	case l.reached == nil:
		l.reached = map[int]Value{i: v}
	default:
		l.reached[i] = v
	}
	return v
}

// own makes the storage private, so that it may be changed.
func (l *List) own() {
	if l.shared == nil {
		return
	}
	l.items = slices.Clone(l.items)
	for i, v := range l.reached {
		l.items[i] = v
	}
	l.shared = nil
	l.reached = nil
}

// all returns the items, which may be markers and which the caller must not change.
func (l *List) all() []Value {
	for i := range l.items {
		if needsAdopting(l.items[i]) {
			l.own()
			l.At(i)
		}
	}
	return l.items
}

// Append adds items at the end.
func (l *List) Append(items ...Value) {
	l.own()
	CheckItems(len(l.items) + len(items))
	l.items = append(l.items, items...)
}

// Copy returns a shallow copy.
func (l *List) Copy() *List {
	if l.shared != nil && l.reached == nil {
		return &List{items: l.items, shared: l.shared, resolver: l.resolver}
	}
	l.own()
	return &List{items: slices.Clone(l.items), resolver: l.resolver}
}

// A Dict is a dict that a template may change.
type Dict struct {
	literal  bool // see detach
	entries  *value.Dict
	view     value.Mapping // in place of entries
	shared   bool
	reached  *value.Dict // members adopted while shared
	resolver Resolver
}

// NewDict returns a dict of alternating keys and values.
func NewDict(pairs ...Value) *Dict { return &Dict{entries: value.NewDict(pairs...)} }

// TypeName is Python's name for the type.
func (d *Dict) TypeName() string { return "dict" }

// Len is the number of entries.
func (d *Dict) Len() int {
	if d.view != nil {
		return len(d.view.Names())
	}
	return d.entries.Len()
}

func isUnhashable(v Value) bool { return isA[*List](v) || isA[*Dict](v) }

// Hashable returns v as a dict's key, or fails if Python could not use it as one.
func Hashable(v Value) Value {
	switch key := Need(v).(type) {
	case *List, *Dict:
		Fail("unhashable type: '%s'", value.TypeName(v))
	case Markup:
		return string(key)
	case value.Tuple:
		for _, item := range key {
			Hashable(item)
		}
	}
	return v
}

func (d *Dict) raw(key Value) (Value, bool) {
	if d.view == nil {
		return d.entries.LookupKey(key)
	}
	if name, ok := key.(string); ok {
		return d.view.Lookup(name)
	}
	return nil, false
}

// Has reports whether key is there, without resolving its value.
func (d *Dict) Has(key Value) bool {
	_, ok := d.raw(Hashable(key))
	return ok
}

// Get returns the value under key, which may be a marker.
func (d *Dict) Get(key Value) (Value, bool) {
	key = Hashable(key)
	if v, ok := d.reached.LookupKey(key); ok {
		return v, true
	}
	v, ok := d.raw(key)
	if !needsAdopting(v) {
		return v, ok
	}
	v = Adopt(v, d.resolver)
	switch {
	case !d.shared:
		d.entries.Set(key, v)
	case d.reached == nil:
		d.reached = value.NewDict(key, v)
	default:
		d.reached.Set(key, v)
	}
	return v, true
}

// Field returns the value under key, or nil; it fails on a marker.
func (d *Dict) Field(key Value) Value {
	v, _ := d.Get(key)
	return Need(v)
}

// Names returns the keys as text.
func (d *Dict) Names() []string {
	if d.view != nil {
		return d.view.Names()
	}
	return d.entries.Names()
}

// Keys returns the keys in order.
func (d *Dict) Keys() []Value {
	if d.view != nil {
		return Strings(d.view.Names()).items
	}
	keys := make([]Value, 0, d.entries.Len())
	for key := range d.entries.All() {
		if t, ok := key.(*value.Template); ok {
			key = t.Text // keys are never rendered
		}
		keys = append(keys, key)
	}
	return keys
}

// All yields each key and value in order; it fails on a marker.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for _, key := range d.Keys() {
			if !yield(key, d.Field(key)) {
				return
			}
		}
	}
}

func (d *Dict) own() {
	if !d.shared {
		return
	}
	d.entries = d.entries.Copy()
	if d.view != nil {
		for _, name := range d.view.Names() {
			v, _ := d.view.Lookup(name)
			d.entries.Set(name, v)
		}
	}
	d.entries.Update(d.reached)
	d.view = nil
	d.shared = false
	d.reached = nil
}

// Set adds or replaces an entry.
func (d *Dict) Set(key, v Value) {
	d.own()
	CheckItems(d.entries.Len())
	d.entries.Set(Hashable(key), v)
}

// Delete removes an entry, if it is there.
func (d *Dict) Delete(key Value) {
	d.own()
	d.entries.Delete(Hashable(key))
}

// Copy returns a shallow copy.
func (d *Dict) Copy() *Dict {
	if d.shared && d.reached == nil {
		return &Dict{entries: d.entries, view: d.view, shared: true, resolver: d.resolver}
	}
	d.own()
	return &Dict{entries: d.entries.Copy(), resolver: d.resolver}
}

// detach copies a list or dict that was written in the template, as happens in Ansible whenever one
// is passed to or returned from a call. All other containers are passed by reference.
func (r *Run) detach(v Value) Value {
	switch x := v.(type) {
	case *List:
		if x.literal {
			return NewList(r.detachAll(slices.Clone(x.items))...)
		}
	case *Dict:
		if x.literal {
			r.Budget.enter()
			d := x.Copy()
			for key, member := range x.entries.All() {
				d.entries.Set(key, r.detach(member))
			}
			r.Budget.leave()
			return d
		}
	}
	return v
}

func (r *Run) detachAll(values []Value) []Value {
	r.Budget.enter()
	r.Budget.Spend(len(values) / 16)
	for i, v := range values {
		values[i] = r.detach(v)
	}
	r.Budget.leave()
	return values
}
