package jsonquery

import (
	"math"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// A reference is an &expression.
type reference func(value.Value) value.Value

func typeOf(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case *jinja.Dict:
		return "object"
	case reference:
		return "expref"
	}
	switch {
	case jinja.IsNumber(v):
		return "number"
	case jinja.IsList(v):
		return "array"
	}
	return "string"
}

// signature gives the types of a function's arguments. A final * repeats the last.
func signature(name string) []string {
	switch name {
	case "abs", "ceil", "floor":
		return []string{"number"}
	case "avg", "sum", "max", "min", "sort":
		return []string{"array"}
	case "max_by", "min_by", "sort_by":
		return []string{"array", "expref"}
	case "map":
		return []string{"expref", "array"}
	case "contains":
		return []string{"array|string", "any"}
	case "starts_with", "ends_with":
		return []string{"string", "string"}
	case "join":
		return []string{"string", "array"}
	case "keys", "values":
		return []string{"object"}
	case "length":
		return []string{"array|string|object"}
	case "reverse":
		return []string{"array|string"}
	case "merge":
		return []string{"object", "*"}
	case "not_null":
		return []string{"any", "*"}
	case "to_array", "to_number", "to_string", "type":
		return []string{"any"}
	}
	jinja.Fail("Unknown function: %s()", name)
	return nil
}

func check(name string, args []value.Value) {
	types := signature(name)
	if types[len(types)-1] == "*" {
		types = slices.Repeat(types[:1], max(1, len(args)))
	}
	if len(args) != len(types) {
		jinja.Fail("Expected %d arguments for function %s(), received %d", len(types), name, len(args))
	}
	for i, arg := range args {
		if types[i] != "any" && !strings.Contains(types[i], typeOf(arg)) {
			jinja.Fail("In function %s(), expected %s, received %s", name, types[i], typeOf(arg))
		}
	}
}

func call(name string, args []value.Value) value.Value {
	check(name, args)
	v := args[0]
	switch name {
	case "abs":
		return jinja.Operate("*", v, int(math.Copysign(1, jinja.AsFloat(v))))
	case "ceil":
		return jinja.Truncate(math.Ceil(jinja.AsFloat(v)))
	case "floor":
		return jinja.Truncate(math.Floor(jinja.AsFloat(v)))
	case "contains":
		return jinja.Contains(v, args[1])
	case "starts_with":
		return strings.HasPrefix(jinja.AsText(v), jinja.AsText(args[1]))
	case "ends_with":
		return strings.HasSuffix(jinja.AsText(v), jinja.AsText(args[1]))
	case "keys":
		return jinja.NewList(jinja.AsDict(v).Keys()...)
	case "values":
		return values(jinja.AsDict(v))
	case "length":
		return jinja.Len(v)
	case "reverse":
		return jinja.Slice(v, nil, nil, -1)
	case "type":
		return typeOf(v)
	case "not_null":
		return append(slices.DeleteFunc(args, func(arg value.Value) bool { return arg == nil }), nil)[0]
	case "merge":
		merged := jinja.NewDict()
		for _, arg := range args {
			for key, member := range jinja.AsDict(arg).All() {
				merged.Set(key, member)
			}
		}
		return merged
	case "to_array", "to_number", "to_string":
		return convert(strings.TrimPrefix(name, "to_"), v)
	case "map", "join":
		return overItems(name, jinja.Items(args[1]), v)
	}
	return overItems(name, jinja.Items(v), args[len(args)-1])
}

func convert(to string, v value.Value) value.Value {
	switch text, isText := jinja.Text(v); {
	case typeOf(v) == to:
		return v
	case to == "array":
		return jinja.NewList(v)
	case to == "string":
		return jinja.Must(value.JSONStyle{ASCII: true, ItemSeparator: ",", KeySeparator: ":"}.Encode(jinja.Plain(v)))
	case isText:
		if n, ok := jinja.ParseInt(text, 10); ok {
			return n
		}
		if f, ok := jinja.ToFloat(text); ok {
			return f
		}
	}
	return nil
}

func overItems(name string, items []value.Value, other value.Value) value.Value {
	key, ok := other.(reference)
	if !ok {
		key = jinja.Need
	}
	switch name {
	case "map":
		results := jinja.NewList()
		for _, item := range items {
			results.Append(key(item))
		}
		return results
	case "join":
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = jinja.AsText(item)
		}
		return strings.Join(texts, jinja.AsText(other))
	case "sort", "sort_by":
		return jinja.NewList(jinja.SortBy(items, false, key)...)
	case "sum":
		var total value.Value = 0
		for _, item := range items {
			total = jinja.Operate("+", total, item)
		}
		return total
	}
	switch {
	case len(items) == 0:
		return nil
	case name == "avg":
		return jinja.Operate("/", overItems("sum", items, nil), len(items))
	}
	return jinja.SortBy(items, strings.HasPrefix(name, "max"), key)[0]
}
