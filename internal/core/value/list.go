package value

import (
	"iter"
	"slices"

	"fixpoint/internal/core/fault"
)

// A List is Python's list. A nil *List reads as empty.
type List struct {
	items     []Value
	positions []fault.Pos // only in lists read from a file
	isSet     bool
}

// NewSet returns what YAML calls !!set, of items that differ. Only templates tell it from a list.
func NewSet(items ...Value) *List { return &List{items: items, isSet: true} }

// IsSet reports whether NewSet has made the list.
func (l *List) IsSet() bool { return l != nil && l.isSet }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{items: items} }

// ListOf returns a list of the elements of a Go slice, each of which must be a Value.
func ListOf[T any](items []T) *List {
	list := &List{items: make([]Value, len(items))}
	for i, item := range items {
		list.items[i] = item
	}
	return list
}

// Len is the number of items.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return len(l.items)
}

// At returns item i.
func (l *List) At(i int) Value { return l.items[i] }

// Items returns the items, which the caller must not change.
func (l *List) Items() []Value {
	if l == nil {
		return nil
	}
	return l.items
}

// All yields each index and item.
func (l *List) All() iter.Seq2[int, Value] { return slices.All(l.Items()) }

// Append adds items at the end.
func (l *List) Append(items ...Value) { l.items = append(l.items, items...) }

// AppendAt adds an item that was written at pos.
func (l *List) AppendAt(item Value, pos fault.Pos) {
	l.items = append(l.items, item)
	l.positions = append(l.positions, pos)
}

// Pos is where item i was written, if that is known.
func (l *List) Pos(i int) fault.Pos {
	if i < len(l.positions) {
		return l.positions[i]
	}
	return fault.Pos{}
}
