package template

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func defineListFilters(fs jinja.Funcs) {
	def := func(name, params string, f func(c *jinja.Call) []value.Value) {
		fs.Def(name, params, func(c *jinja.Call) value.Value { return jinja.NewList(f(c)...) })
	}
	def("flatten", "levels? skip_nulls?", func(c *jinja.Call) []value.Value {
		levels := -1
		if c.Arg("levels") != nil {
			levels = max(0, c.Int("levels", 0))
		}
		return flatten(jinja.NewList(), jinja.Items(c.In), levels, jinja.Truth(c.Or("skip_nulls", true)), 0)
	})
	def("zip", "* **", func(c *jinja.Call) []value.Value {
		lists := operands(c)
		if c.Is("strict") && slices.ContainsFunc(lists, func(l []value.Value) bool { return len(l) != len(lists[0]) }) {
			jinja.Fail("the lists differ in length")
		}
		return zip(lists, false, nil)
	})
	def("zip_longest", "* **", func(c *jinja.Call) []value.Value { return zip(operands(c), true, c.Arg("fillvalue")) })
	def("product", "* **", func(c *jinja.Call) []value.Value {
		jinja.CheckItems(c.Int("repeat", 1))
		return product(slices.Repeat(operands(c), c.Int("repeat", 1)))
	})
	def("permutations", "r?", func(c *jinja.Call) []value.Value { return arrangements(c, true) })
	def("combinations", "r", func(c *jinja.Call) []value.Value { return arrangements(c, false) })
	def("subelements", "subelements skip_missing?", subelementsFilter)
	def("union", "b", setFilter("union", jinja.Union))
	def("intersect", "b", setFilter("intersect", jinja.Intersection))
	def("difference", "b", setFilter("difference", jinja.Difference))
	def("symmetric_difference", "b", setFilter("symmetric_difference", jinja.SymmetricDifference))
	fs.Def("extract", "= container morekeys?", func(c *jinja.Call) value.Value {
		v, more := c.Run.Item(c.Arg("container"), c.In), c.Arg("morekeys")
		if list, ok := more.(*jinja.List); ok {
			for _, key := range jinja.Items(list) {
				v = c.Run.Item(v, key)
			}
		} else if more != nil {
			v = c.Run.Item(v, more)
		}
		return v
	})
}

// flatten adds items to out, opening lists to the given number of levels, or all if that is negative.
func flatten(out *jinja.List, items []value.Value, levels int, skipNulls bool, depth int) []value.Value {
	checkDepth(depth)
	for _, item := range items {
		text, _ := item.(string)
		switch {
		case skipNulls && (item == nil || text == "None" || text == "null"):
		case levels != 0 && jinja.IsList(item):
			flatten(out, jinja.Items(item), levels-1, skipNulls, depth+1)
		default:
			out.Append(item)
		}
	}
	if depth > 0 {
		return nil
	}
	return jinja.Members(out)
}

func operands(c *jinja.Call) [][]value.Value {
	lists := [][]value.Value{jinja.Items(c.In)}
	for _, arg := range c.Args {
		lists = append(lists, jinja.Items(arg))
	}
	return lists
}

func zip(lists [][]value.Value, longest bool, fill value.Value) []value.Value {
	n := len(lists[0])
	for _, list := range lists {
		if longest == (len(list) > n) {
			n = len(list)
		}
	}
	rows := make([]value.Value, n)
	for i := range rows {
		row := slices.Repeat(value.Tuple{fill}, len(lists))
		for j, list := range lists {
			if i < len(list) {
				row[j] = list[i]
			}
		}
		rows[i] = row
	}
	return rows
}

func product(lists [][]value.Value) []value.Value {
	n := 1
	for _, list := range lists {
		n *= len(list)
		jinja.CheckItems(n)
	}
	jinja.CheckItems(n * len(lists) / 8)
	rows := make([]value.Value, n)
	for i := range rows {
		row, rest := make(value.Tuple, len(lists)), i
		for j, list := range slices.Backward(lists) {
			row[j], rest = list[rest%len(list)], rest/len(list)
		}
		rows[i] = row
	}
	return rows
}

// arrangements returns the permutations, if order matters, or else the combinations.
func arrangements(c *jinja.Call, ordered bool) (rows []value.Value) {
	items := jinja.Items(c.In)
	size, used := c.Int("r", len(items)), make([]bool, len(items))
	if size < 0 {
		jinja.Fail("r must be non-negative")
	}
	for i, count := 0, 1; ordered && i < size && size <= len(items); i++ {
		count *= len(items) - i
		jinja.CheckItems(count)
	}
	var extend func(row value.Tuple, from int)
	extend = func(row value.Tuple, from int) {
		if len(row) == size {
			c.Run.Budget.Spend(size)
			rows = append(rows, slices.Clone(row))
			return
		}
		for i := from; i < len(items); i++ {
			c.Run.Budget.Spend(1)
			if used[i] {
				continue
			}
			used[i] = true
			extend(append(row, items[i]), (i+1)*jinja.AsInt(!ordered))
			used[i] = false
		}
	}
	if size <= len(items) {
		extend(nil, 0)
	}
	return rows
}

// elementsOf returns a list's items or a dict's values.
func elementsOf(v value.Value) (elements []value.Value) {
	d, ok := v.(*jinja.Dict)
	if !ok {
		return jinja.Items(v)
	}
	for _, element := range d.All() {
		elements = append(elements, element)
	}
	return elements
}

func subelementsFilter(c *jinja.Call) (pairs []value.Value) {
	if !isA[*jinja.Dict](c.In) && !isA[*jinja.List](c.In) {
		jinja.Fail("obj must be a list of dicts or a nested dict")
	}
	path := c.Arg("subelements")
	if text, ok := jinja.Text(path); ok {
		path = jinja.Strings(strings.Split(text, "."))
	}
	for _, element := range elementsOf(c.In) {
		v := element
		for _, key := range jinja.Items(path) {
			if d := jinja.AsDict(v); d.Has(key) {
				v = d.Field(key)
				continue
			}
			if !c.Is("skip_missing") {
				jinja.Fail("could not find %s key in iterated item %s", jinja.Repr(key), jinja.Repr(v))
			}
			v = jinja.NewList()
			break
		}
		if !isA[*jinja.List](v) {
			jinja.Fail("the key %s should point to a list, got %s", jinja.Repr(c.Arg("subelements")), jinja.Repr(v))
		}
		for _, sub := range jinja.Items(v) {
			pairs = append(pairs, value.Tuple{element, sub})
		}
	}
	return pairs
}
