package jinja

import "slices"

// The operations on sets. Each result holds an item once, and keeps the order of a and then of b.

// Union returns the items that are in a or b.
func Union(a, b []Value) []Value { return NewSet(slices.Concat(a, b)).Items }

// Difference returns the items of a that are not in b.
func Difference(a, b []Value) []Value { return slices.DeleteFunc(NewSet(a).Items, NewSet(b).Has) }

// Intersection returns the items of a that are also in b.
func Intersection(a, b []Value) []Value {
	other := NewSet(b)
	return slices.DeleteFunc(NewSet(a).Items, func(item Value) bool { return !other.Has(item) })
}

// SymmetricDifference returns the items that are in only one of a and b.
func SymmetricDifference(a, b []Value) []Value {
	return slices.Concat(Difference(a, b), Difference(b, a))
}

// IsSubset reports whether all items of a are in b.
func IsSubset(a, b []Value) bool { return len(Difference(a, b)) == 0 }
