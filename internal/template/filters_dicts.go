package template

import (
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

func defineDictFilters(fs jinja.Funcs) {
	fs.Def("combine", "* **", combine)
	fs.Def("dict2items", "key_name? value_name?", func(c *jinja.Call) value.Value {
		if !isA[*jinja.Dict](c.In) {
			jinja.Fail("dict2items requires a dictionary, got <class '%s'> instead.", value.TypeName(c.In))
		}
		return jinja.NewList(dictToItems(c.In, c.Or("key_name", "key"), c.Or("value_name", "value"))...)
	})
	fs.Def("items2dict", "key_name? value_name?", itemsToDict)
	fs.Def("rekey_on_member", "key duplicates?", rekey)
	fs.Def("community.general.dict_kv", "key", func(c *jinja.Call) value.Value { return jinja.NewDict(jinja.Hashable(c.Arg("key")), c.In) })
	fs.Def("community.general.lists_mergeby", "* **", mergeLists)
}

func dictToItems(d, keyName, valueName value.Value) (items []value.Value) {
	for key, v := range jinja.AsDict(d).All() {
		items = append(items, jinja.NewDict(keyName, key, valueName, v))
	}
	return items
}

func itemsToDict(c *jinja.Call) value.Value {
	if !jinja.IsList(c.In) {
		jinja.Fail("items2dict requires a list, got <class '%s'> instead.", value.TypeName(c.In))
	}
	keyName, valueName, result := c.Or("key_name", "key"), c.Or("value_name", "value"), jinja.NewDict()
	for _, item := range jinja.Items(c.In) {
		key, v := c.Run.Item(item, keyName), c.Run.Item(item, valueName)
		if d, ok := item.(*jinja.Dict); ok && (!d.Has(keyName) || !d.Has(valueName)) || !ok && (jinja.IsMarker(key) || jinja.IsMarker(v)) {
			jinja.Fail("items2dict requires each dictionary in the list to contain the keys %s and %s, got %s instead.",
				jinja.Repr(keyName), jinja.Repr(valueName), jinja.Repr(item))
		}
		result.Set(key, jinja.Need(v))
	}
	return result
}

func rekey(c *jinja.Call) value.Value {
	duplicates, result := c.Text("duplicates", "error"), jinja.NewDict()
	if duplicates != "error" && duplicates != "overwrite" {
		jinja.Fail("duplicates parameter to rekey_on_member has unknown value '%s'", duplicates)
	}
	for _, item := range elementsOf(c.In) {
		if !jinja.AsDict(item).Has(c.Arg("key")) {
			jinja.Fail("Key %s was not found.", jinja.Repr(c.Arg("key")))
		}
		key := jinja.AsDict(item).Field(c.Arg("key"))
		if result.Has(key) && duplicates == "error" {
			jinja.Fail("Key %s is not unique, cannot convert to dict.", jinja.Repr(key))
		}
		result.Set(key, item)
	}
	return result
}

// A merger combines dicts as the options recursive and list_merge say.
type merger struct {
	recursive bool
	lists     string
}

func newMerger(c *jinja.Call) merger {
	const modes = "replace keep append prepend append_rp prepend_rp"
	m := merger{c.Is("recursive"), c.Text("list_merge", "replace")}
	if slices.ContainsFunc(c.Names, func(name string) bool { return name != "recursive" && name != "list_merge" }) {
		jinja.Fail("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	if m.lists != "replace" && !slices.Contains(strings.Fields(modes), m.lists) {
		jinja.Fail("'list_merge' must be one of: %s", modes)
	}
	return m
}

func (m merger) merge(low, high *jinja.Dict, depth int) *jinja.Dict {
	checkDepth(depth)
	if low.Len() == 0 || (m.lists != "replace" || isReordered(low, high)) && jinja.Equal(low, high) {
		return high.Copy()
	}
	elementsOf(low) // as in Ansible, a member that is undefined makes the result so
	result := low.Copy()
	for key, v := range high.All() {
		if m.recursive || m.lists != "replace" {
			switch old := result.Field(key).(type) {
			case *jinja.Dict:
				if inner, ok := v.(*jinja.Dict); ok && m.recursive {
					v = m.merge(old, inner, depth+1)
				}
			case *jinja.List:
				if inner, ok := v.(*jinja.List); ok {
					v = m.mergeLists(old, inner)
				}
			}
		}
		result.Set(key, v)
	}
	return result
}

// isReordered reports whether two dicts have the same keys in another order. Of equal dicts
// Ansible takes the later whole, which shows in the order of the result.
func isReordered(low, high *jinja.Dict) bool {
	return low.Len() == high.Len() && all(low.Keys(), high.Has) && !slices.EqualFunc(low.Keys(), high.Keys(), jinja.Equal)
}

func (m merger) mergeLists(low, high *jinja.List) value.Value {
	mode, removePresent := strings.CutSuffix(m.lists, "_rp")
	if removePresent {
		low = jinja.NewList(slices.DeleteFunc(slices.Clone(jinja.Items(low)), jinja.NewSet(jinja.Items(high)).Has)...)
	}
	switch mode {
	case "keep":
		return low
	case "append":
		return jinja.Operate("+", low, high)
	case "prepend":
		return jinja.Operate("+", high, low)
	}
	return high
}

func combine(c *jinja.Call) value.Value {
	m, dicts := newMerger(c), flatten(jinja.NewList(), append([]value.Value{c.In}, c.Args...), 1, true, 0)
	if len(dicts) == 0 {
		return jinja.NewDict()
	}
	// From the highest priority down, which matters to the list modes that remove duplicates.
	result := dicts[len(dicts)-1]
	for _, low := range slices.Backward(dicts[:len(dicts)-1]) {
		if !isA[*jinja.Dict](low) || !isA[*jinja.Dict](result) {
			jinja.Fail("failed to combine variables, expected dicts but got a '%s' and a '%s'", value.TypeName(low), value.TypeName(result))
		}
		result = m.merge(low.(*jinja.Dict), result.(*jinja.Dict), 0)
	}
	return result
}

func mergeLists(c *jinja.Call) value.Value {
	if len(c.Args) == 0 {
		jinja.Fail("at least one list and an index are required")
	}
	m, index, merged := newMerger(c), jinja.AsText(c.Args[len(c.Args)-1]), jinja.NewDict()
	var lists []value.Value
	for _, term := range append([]value.Value{c.In}, c.Args[:len(c.Args)-1]...) {
		if !jinja.IsList(term) {
			jinja.Fail("all arguments before the index must be lists")
		}
		if items := jinja.Items(term); len(items) > 0 && jinja.IsList(items[0]) {
			lists = append(lists, items...)
		} else if len(items) > 0 {
			lists = append(lists, term)
		}
	}
	if len(lists) == 1 {
		return lists[0]
	}
	for _, item := range flattenOnce(lists) {
		if d := jinja.AsDict(item); d.Has(index) {
			merged.Set(d.Field(index), m.merge(jinja.AsDict(orElse(merged.Field(d.Field(index)), jinja.NewDict())), d, 0))
		}
	}
	return jinja.NewList(jinja.SortBy(elementsOf(merged), false, func(item value.Value) value.Value { return jinja.AsDict(item).Field(index) })...)
}
