package jinja

import (
	"math/big"

	"fixpoint/internal/core/value"
)

// An exporter turns values back into data.
type exporter struct {
	final  bool // tuples become lists, bytes become text, and Omit is dropped
	stored bool // Unknown is kept, sets become lists, and objects are refused
	asData bool // a Foreign becomes data if it can
	exact  bool // only what is the same when adopted again
	size   int
}

// Plain returns v as data, with every member resolved. It fails on a marker.
func Plain(v Value) Value { return (&exporter{}).export(v, 0) }

// AsData is Plain for a format that has no objects of Python's.
func AsData(v Value) Value { return (&exporter{asData: true}).export(v, 0) }

// Stored returns v as the result of a template: data without tuples or omitted members, which may
// hold value.Unknown. It fails on other markers and on objects.
func Stored(v Value) Value { return (&exporter{final: true, stored: true, asData: true}).export(v, 0) }

// Exact is Plain, but fails unless adopting the data would give the same value again.
func Exact(v Value) Value { return (&exporter{exact: true}).export(v, 0) }

func isData(v Value) bool {
	switch v := v.(type) {
	case nil, string, int, bool, float64, *big.Int, *List, value.Tuple:
		return true
	case *Dict:
		return v.view == nil
	}
	return false
}

func (e *exporter) count(depth int) {
	if depth > value.MaxDepth {
		Fail("%w: data holds itself, or is nested more than %d deep", ErrLimit, value.MaxDepth)
	}
	e.size++
	if e.size > MaxSteps {
		Fail("%w: data of more than %d items", ErrLimit, MaxSteps)
	}
}

// ready reports whether shared data can be handed out as it is.
func (e *exporter) ready(raw Value, depth int) bool {
	e.count(depth)
	switch v := raw.(type) {
	case nil, string, int, bool, float64, *big.Int, value.Date, value.DateTime:
		return true
	case *value.List:
		if v.IsSet() && e.stored {
			return false
		}
		for _, item := range v.Items() {
			if !e.ready(item, depth+1) {
				return false
			}
		}
		return true
	case *value.Dict:
		for key, item := range v.All() {
			if _, isTemplate := key.(*value.Template); isTemplate || !e.ready(item, depth+1) {
				return false
			}
		}
		return true
	}
	return false
}

func (e *exporter) export(v Value, depth int) Value {
	e.count(depth)
	if e.exact && !isData(v) {
		Fail("a %s is more than data", value.TypeName(v))
	}
	switch x := v.(type) {
	case nil, string, int, bool, float64, *big.Int, value.Date, value.DateTime, value.Omit:
		return v
	case Markup:
		return string(x)
	case value.Bytes:
		if e.final {
			return string(x)
		}
		return v
	case *List:
		if x.shared != nil && x.reached == nil && e.ready(x.shared, depth) {
			return x.shared
		}
		if x.isSet && !e.stored {
			return value.NewSet(e.items(x.items, x, depth)...)
		}
		return value.NewList(e.items(x.items, x, depth)...)
	case Foreign:
		if e.asData && x.HasData() {
			return e.export(x.Apply("data", x), depth)
		}
	case namedTuple:
		return e.export(x.items, depth)
	case value.Tuple:
		if e.final {
			return value.NewList(e.items(x, nil, depth)...)
		}
		return value.Tuple(e.items(x, nil, depth))
	case *Dict:
		return e.dict(x, depth)
	case value.Unknown:
		if e.stored {
			return v
		}
	}
	Need(v)
	if e.stored {
		Fail("Type '%s' is unsupported for variable storage.", value.TypeName(v))
	}
	return v
}

func (e *exporter) dropped(v Value) bool {
	_, isOmit := v.(value.Omit)
	return isOmit && e.final
}

func (e *exporter) items(items []Value, owner *List, depth int) []Value {
	out := make([]Value, 0, len(items))
	for i, item := range items {
		if owner != nil && needsAdopting(item) {
			if owner.reached == nil && e.ready(item, depth+1) {
				out = append(out, item)
				continue
			}
			owner.own()
			item = owner.At(i)
		}
		if !e.dropped(item) {
			out = append(out, e.export(item, depth+1))
		}
	}
	return out
}

func (e *exporter) dict(d *Dict, depth int) Value {
	if d.shared && d.entries != nil && d.reached == nil && e.ready(d.entries, depth) {
		return d.entries
	}
	out := value.NewDict()
	for _, key := range d.Keys() {
		if item, _ := d.Get(key); !e.dropped(item) {
			out.Set(key, e.export(item, depth+1))
		}
	}
	return out
}

// Str is Python's str(v).
func Str(v Value) string {
	if text, ok := Text(v); ok {
		return text
	}
	text := value.Str(Plain(Unwrapped(v)))
	CheckText(len(text))
	return text
}

// Repr is Python's repr(v).
func Repr(v Value) string { return value.Repr(Plain(Unwrapped(v))) }

// Printed is the text that {{ v }} puts among other text.
func Printed(v Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return value.Str((&exporter{final: true}).export(Unwrapped(v), 0))
}

// Markup is text that is marked as safe for HTML.
type Markup string

// TypeName is Python's name for the type.
func (Markup) TypeName() string { return "Markup" }

// Text returns the text of a string, marked or not.
func Text(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Markup:
		return string(v), true
	}
	return "", false
}

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch x := v.(type) {
	case bool:
		return x
	case *List, *Dict, Range, Markup, Blank:
		return Len(v) > 0
	case TimeDelta:
		return x != 0
	case Foreign:
		return Truth(x.Apply("bool", x))
	}
	return value.Truth(Need(v))
}
