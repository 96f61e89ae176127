package template

import (
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyset"
	"fixpoint/internal/template/jinja"
)

// setOperation is union, intersect, difference or symmetric_difference. Ansible returns the order
// of a Python set. For strings that changes from run to run, so the input's order is kept; for
// integers, such as ports, it never changes and ends up in files, so it is reproduced.
func setOperation(name string, a, b []value.Value) []value.Value {
	if both := slices.Concat(a, b); all(both, isA[int]) {
		return value.ListOf(pyset.Operate(name, integers(a), integers(b))).Items()
	}
	left, right := jinja.NewSet(a), jinja.NewSet(b)
	return slices.DeleteFunc(jinja.NewSet(slices.Concat(a, b)).Items, func(item value.Value) bool {
		switch name {
		case "intersect":
			return !left.Has(item) || !right.Has(item)
		case "difference":
			return right.Has(item)
		case "symmetric_difference":
			return left.Has(item) && right.Has(item)
		}
		return false
	})
}

func integers(items []value.Value) []int {
	numbers := make([]int, len(items))
	for i, item := range items {
		numbers[i] = item.(int)
	}
	return numbers
}
