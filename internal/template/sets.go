package template

import (
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyset"
	"fixpoint/internal/template/jinja"
)

// setFilter makes union, intersect, difference or symmetric_difference. Ansible returns the order
// of a Python set. For strings that changes from run to run, so the input's order is kept; for
// integers, such as ports, it never changes and ends up in files, so it is reproduced.
func setFilter(name string, operate func(a, b []value.Value) []value.Value) func(*jinja.Call) []value.Value {
	return func(c *jinja.Call) []value.Value {
		a, b := jinja.Items(c.In), jinja.Items(c.Arg("b"))
		if all(a, isA[int]) && all(b, isA[int]) {
			return value.ListOf(pyset.Operate(name, integers(a), integers(b))).Items()
		}
		return operate(a, b)
	}
}

func integers(items []value.Value) []int {
	numbers := make([]int, len(items))
	for i, item := range items {
		numbers[i] = item.(int)
	}
	return numbers
}
