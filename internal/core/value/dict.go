package value

import (
	"iter"
	"maps"
	"math"
	"math/big"
	"slices"

	"fixpoint/internal/core/fault"
)

// Up to this many entries, a scan beats a hash table.
const smallDict = 8

// A Dict is Python's dict: it keeps the order of insertion. A nil *Dict reads as empty.
type Dict struct {
	entries []entry
	index   map[any]int // by hashKey; nil while small
}

type entry struct {
	key, value Value
	origin     *Origin
}

// An Origin is where an entry was written.
type Origin struct{ Key, Value fault.Pos }

// NewDict returns a dict of alternating keys and values.
func NewDict(pairs ...Value) *Dict {
	d := DictWithRoom(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// DictWithRoom returns an empty dict that takes so many entries without growing.
func DictWithRoom(entries int) *Dict { return &Dict{entries: make([]entry, 0, entries)} }

type reprKey string

// hashKey maps keys that Python holds equal (1, 1.0 and True) to one comparable Go value.
func hashKey(key Value) any {
	switch k := key.(type) {
	case nil, string, int, Bytes:
		return key
	case bool:
		if k {
			return 1
		}
		return 0
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
		return key
	case *big.Int:
		return reprKey(k.String())
	case *Template:
		return k.Text
	}
	return reprKey(Repr(key))
}

func (d *Dict) find(key Value) int {
	if name, ok := key.(string); ok {
		return d.findName(name)
	}
	if d == nil {
		return -1
	}
	hash := hashKey(key)
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return hashKey(e.key) == hash })
	}
	if i, ok := d.index[hash]; ok {
		return i
	}
	return -1
}

func (d *Dict) findName(name string) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index[name]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if key, ok := Text(d.entries[i].key); ok && key == name {
			return i
		}
	}
	return -1
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) > smallDict {
		d.index = make(map[any]int, len(d.entries))
		for i, e := range d.entries {
			d.index[hashKey(e.key)] = i
		}
	}
}

// Len is the number of entries.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries)
}

// Lookup returns the value under a string key.
func (d *Dict) Lookup(name string) (Value, bool) {
	if i := d.findName(name); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// LookupKey returns the value under a key of any type.
func (d *Dict) LookupKey(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Get returns the value under name, or nil.
func (d *Dict) Get(name string) Value {
	v, _ := d.Lookup(name)
	return v
}

// Has reports whether name is a key.
func (d *Dict) Has(name string) bool { return d.findName(name) >= 0 }

// Dict returns the dict under name, or nil.
func (d *Dict) Dict(name string) *Dict {
	inner, _ := d.Get(name).(*Dict)
	return inner
}

// List returns the list under name, or nil.
func (d *Dict) List(name string) *List {
	inner, _ := d.Get(name).(*List)
	return inner
}

// Text returns the text under name, or "".
func (d *Dict) Text(name string) string {
	text, _ := Text(d.Get(name))
	return text
}

// Is reports whether the value under name is true.
func (d *Dict) Is(name string) bool { return Truth(d.Get(name)) }

// Set adds or replaces an entry. A replaced one keeps its place.
func (d *Dict) Set(key, v Value) { d.SetAt(key, v, nil) }

// SetAt is Set for an entry that was written at origin.
func (d *Dict) SetAt(key, v Value, origin *Origin) {
	if i := d.find(key); i >= 0 {
		d.entries[i].value, d.entries[i].origin = v, origin
		return
	}
	d.entries = append(d.entries, entry{key, v, origin})
	if d.index == nil {
		d.reindex()
	} else {
		d.index[hashKey(key)] = len(d.entries) - 1
	}
}

// Origin is where the entry under key was written; it is zero when that is not known.
func (d *Dict) Origin(key Value) Origin {
	if i := d.find(key); i >= 0 && d.entries[i].origin != nil {
		return *d.entries[i].origin
	}
	return Origin{}
}

// Delete removes an entry and returns its value.
func (d *Dict) Delete(key Value) (Value, bool) {
	i := d.find(key)
	if i < 0 {
		return nil, false
	}
	v := d.entries[i].value
	d.entries = slices.Delete(d.entries, i, i+1)
	d.reindex()
	return v, true
}

// Update sets every entry of other, keeping its origin.
func (d *Dict) Update(other *Dict) {
	if other == nil {
		return
	}
	for _, e := range other.entries {
		d.SetAt(e.key, e.value, e.origin)
	}
}

// Copy returns a shallow copy, which is never nil.
func (d *Dict) Copy() *Dict {
	if d == nil {
		return &Dict{}
	}
	return &Dict{entries: slices.Clone(d.entries), index: maps.Clone(d.index)}
}

// All yields each key and value in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len(); i++ {
			if !yield(d.entries[i].key, d.entries[i].value) {
				return
			}
		}
	}
}

// Named yields each key, as text, and its value in order.
func (d *Dict) Named() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, v := range d.All() {
			if !yield(Str(key), v) {
				return
			}
		}
	}
}

// Names returns the keys as text.
func (d *Dict) Names() []string {
	names := make([]string, 0, d.Len())
	for name := range d.Named() {
		names = append(names, name)
	}
	return names
}
