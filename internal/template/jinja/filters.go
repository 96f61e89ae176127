package jinja

import (
	"math/big"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
)

// Filters returns Jinja's filters, all but random. The caller must not change them.
var Filters = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	fs.Def("default d", "! = default_value? boolean?", func(c *Call) Value {
		if _, isUndefined := c.In.(*Undefined); isUndefined {
			return c.Or("default_value", "")
		}
		if c.Is("boolean") && !Truth(c.In) {
			return c.Or("default_value", "")
		}
		return c.In
	})
	fs.Def("attr", "name", func(c *Call) Value {
		if v, ok := attribute(c.In, AsText(c.Arg("name"))); ok {
			return v
		}
		return c.Run.missing(c.In, c.Arg("name"))
	})
	fs.Def("abs", "", filterAbs)
	fs.Def("int", "default? base?", filterInt)
	fs.Def("round", "precision? method?", filterRound)
	fs.Def("filesizeformat", "binary?", fileSize)
	fs.Def("float", "default?", func(c *Call) Value {
		if f, ok := ToFloat(asNumber(c.In, "float")); ok {
			return f
		}
		return c.Or("default", 0.0)
	})
	fs.Def("pprint", "", func(c *Call) Value { return pretty(Plain(c.In), 0, 0, true) })
	defineSequenceFilters(fs)
	defineAttributeFilters(fs)
	stringFuncs(fs).defineTextFilters()
	defineHTMLFilters(fs)
	return fs
})

// Tests returns Jinja's tests. The caller must not change them.
var Tests = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	is := func(name string, test func(v Value) bool) {
		fs.Def(name, "", func(c *Call) Value { return test(c.In) })
	}
	fs.Def("defined", "!", func(c *Call) Value { return isDefined(c.In) })
	fs.Def("undefined", "!", func(c *Call) Value { return !isDefined(c.In) })
	is("none", func(v Value) bool { return v == nil })
	is("boolean", isA[bool])
	is("true", func(v Value) bool { return isA[bool](v) && Truth(v) })
	is("false", func(v Value) bool { return isA[bool](v) && !Truth(v) })
	is("integer", func(v Value) bool { return isA[int](v) || isA[*big.Int](v) })
	is("float", isA[float64])
	is("number", IsNumber)
	is("string", func(v Value) bool { return isA[string](v) || isA[Markup](v) })
	is("mapping", isA[*Dict])
	is("escaped", isA[Markup])
	is("callable", isA[callable])
	is("iterable", IsIterable)
	is("sequence", func(v Value) bool {
		foreign, ok := v.(Foreign)
		return IsIterable(v) && !isSet(v) && (!ok || !foreign.HasData())
	})
	is("lower", func(v Value) bool { return isLower(Str(v)) })
	is("upper", func(v Value) bool { return isUpper(Str(v)) })
	is("odd", func(v Value) bool { return Equal(Operate("%", v, 2), 1) })
	is("even", func(v Value) bool { return Equal(Operate("%", v, 2), 0) })
	fs.Def("divisibleby", "num", func(c *Call) Value { return Equal(Operate("%", c.In, c.Arg("num")), 0) })
	fs.Def("sameas", "other", func(c *Call) Value {
		if other := c.Arg("other"); !isA[*List](other) && !isA[*Dict](other) {
			return value.TypeName(c.In) == value.TypeName(other) && Equal(c.In, other)
		}
		return c.In == c.Arg("other")
	})
	for _, names := range []string{"== eq equalto", "!= ne", "< lt lessthan", "<= le", "> gt greaterthan", ">= ge", "in"} {
		op, _, _ := strings.Cut(names, " ")
		fs.Def(names, "seq", func(c *Call) Value { return Compare(op, c.In, c.Arg("seq")) })
	}
	for _, kind := range []string{"filter", "test"} {
		fs.Def(kind, "", func(c *Call) Value { return Catch(func() { c.Run.Host.Filter(AsText(c.In), kind == "test") }) == nil })
	}
	return fs
})

func isA[T any](v Value) bool {
	_, ok := v.(T)
	return ok
}

func isDefined(v Value) bool { return !isA[*Undefined](v) && !isA[Blank](Need(v)) }

func defineSequenceFilters(fs Funcs) {
	fs.Def("length count", "", func(c *Call) Value { return Len(c.In) })
	fs.Def("list", "", func(c *Call) Value { return NewList(slices.Clone(Items(c.In))...) })
	fs.Def("first", "=", func(c *Call) Value {
		if s := indexable(c.In); s.Len() > 0 {
			return s.At(0)
		}
		return c.Run.Undefined("No first item, sequence was empty.")
	})
	fs.Def("last", "=", func(c *Call) Value {
		if s := indexable(c.In); s.Len() > 0 {
			return s.At(s.Len() - 1)
		}
		return c.Run.Undefined("No last item, sequence was empty.")
	})
	fs.Def("reverse", "", func(c *Call) Value {
		if text, ok := Text(c.In); ok {
			return reversed(text)
		}
		return Slice(NewList(Items(c.In)...), nil, nil, -1)
	})
	fs.Def("items", "", func(c *Call) Value { return NewList(Pairs(AsDict(c.In))...) })
	fs.Def("dictsort", "case_sensitive? by? reverse?", func(c *Call) Value {
		by := slices.Index([]string{"key", "value"}, c.Text("by", "key"))
		if by < 0 {
			Fail(`You can only sort by either "key" or "value"`)
		}
		fold := caseFolder(c)
		return NewList(SortBy(Pairs(AsDict(c.In)), c.Is("reverse"), func(pair Value) Value { return fold(pair.(value.Tuple)[by]) })...)
	})
	fs.Def("batch", "linecount fill_with?", batch)
	fs.Def("slice", "slices fill_with?", columns)
}

func batch(c *Call) Value {
	size := AsInt(c.Arg("linecount"))
	rows := NewList()
	if size < 1 {
		Fail("linecount must be at least 1")
	}
	for chunk := range slices.Chunk(Items(c.In), size) {
		row := NewList(slices.Clone(chunk)...)
		for fill := c.Arg("fill_with"); fill != nil && row.Len() < size; {
			row.Append(fill)
		}
		rows.Append(row)
	}
	return rows
}

func columns(c *Call) Value {
	items := Items(c.In)
	count := AsInt(c.Arg("slices"))
	result := NewList()
	if count == 0 {
		Fail("division by zero")
	}
	size := len(items) / count
	longer := len(items) % count
	for i := range count {
		n := size + AsInt(i < longer)
		column := NewList(slices.Clone(items[:n])...)
		if fill := c.Arg("fill_with"); fill != nil && i >= longer {
			column.Append(fill)
		}
		items = items[n:]
		result.Append(column)
	}
	return result
}
