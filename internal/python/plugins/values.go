package plugins

import (
	"encoding/base64"
	"math/big"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// tag marks, in the protocol's JSON, what JSON cannot say. See fixpoint_plugins/values.py.
const tag = "__fixpoint"

func tagged(kind string, content ...value.Value) value.Value {
	return value.NewDict(tag, kind, "is", value.NewList(content...))
}

func mapped(items []value.Value, convert func(value.Value) value.Value) []value.Value {
	converted := make([]value.Value, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// encode renders nothing. A template in data crosses as trusted text, and one in a container of
// package jinja as a handle. What a plan cannot know is an error.
func (c *conversation) encode(v value.Value) (encoded value.Value, err error) {
	err = jinja.Catch(func() { encoded = c.encodeAt(v, 0) })
	return encoded, err
}

func (c *conversation) encodeAt(v value.Value, depth int) value.Value {
	if depth > value.MaxDepth {
		jinja.Fail("%w: data holds itself, or is nested more than %d deep", jinja.ErrLimit, value.MaxDepth)
	}
	member := func(v value.Value) value.Value { return c.encodeAt(v, depth+1) }
	if o, ok := jinja.Unwrapped(v).(*object); ok && o.process == c.process { // elsewhere a named tuple is a plain one
		v = o
	}
	switch v := v.(type) {
	case nil, string, bool, int, float64, *big.Int:
		return v
	case *value.List:
		return value.NewList(mapped(v.Items(), member)...)
	case *jinja.List:
		return value.NewList(mapped(v.Unrendered(), member)...)
	case value.Tuple:
		return tagged("tuple", mapped(v, member)...)
	case *value.Dict:
		var pairs []value.Value
		for key, item := range v.All() {
			if text, isText := value.Text(key); isText {
				key = text
			}
			pairs = append(pairs, key, item)
		}
		return encodePairs(mapped(pairs, member))
	case *jinja.Dict:
		if v.View() == nil {
			return encodePairs(mapped(v.Unrendered(), member))
		}
		if _, ofHosts := v.View().(value.HostVars); ofHosts {
			return tagged("hostvars", c.id, c.hold(v))
		}
		return tagged("view", c.id, c.hold(v))
	case variables:
		return tagged("variables", c.id, c.hold(v.Dict))
	case *jinja.Deferred:
		return tagged("deferred", c.id, c.hold(v))
	case *jinja.Undefined:
		return tagged("undefined", v.Error())
	case jinja.Blank:
		return tagged("undefined", "the inline if-expression evaluated to false and no else section was defined.")
	case *jinja.Broken:
		return tagged("broken", v.Err.Error())
	case *object:
		return tagged("object", v.handleIn(c.process))
	}
	if encoded := encodeScalar(v); encoded != nil {
		return encoded
	}
	if plain := jinja.Plain(v); jinja.IsIterable(v) || value.TypeName(plain) == "str" {
		return member(plain)
	}
	return tagged("opaque", c.id, c.hold(v))
}

// variables are those of a task, which unlike a host's in hostvars are handed over as written.
type variables struct{ *jinja.Dict }

func encodePairs(pairs []value.Value) value.Value {
	for i := 0; i < len(pairs); i += 2 {
		if name, isText := pairs[i].(string); !isText || name == tag {
			return tagged("dict", pairs...)
		}
	}
	return value.NewDict(pairs...)
}

// encodeScalar returns nil for a type that it does not know.
func encodeScalar(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Template:
		return tagged("template", v.Text)
	case *value.Encrypted:
		if text, err := v.Open(); err == nil {
			return text
		}
		return tagged("vault", v.Ciphertext) // it fails only where it is used
	case value.Omit:
		return tagged("omit")
	case value.Bytes:
		return tagged("bytes", base64.StdEncoding.EncodeToString([]byte(v)))
	case jinja.Range:
		return tagged("range", v.Start, v.Stop, v.Step)
	case jinja.TimeDelta:
		return tagged("timedelta", int(v))
	case value.Date:
		return tagged("date", v.Year(), int(v.Month()), v.Day())
	case value.DateTime:
		var offset value.Value
		if v.Zoned {
			_, offset = v.Zone()
		}
		kind := "time"
		if v.Clock {
			kind = "clock"
		}
		return tagged(kind, v.Year(), int(v.Month()), v.Day(), v.Hour(), v.Minute(), v.Second(), v.Nanosecond()/1000, offset)
	}
	return nil
}

func (c *conversation) decode(v value.Value) value.Value {
	if list, ok := v.(*value.List); ok {
		return value.NewList(mapped(list.Items(), c.decode)...)
	}
	dict, ok := v.(*value.Dict)
	if !ok {
		return v
	}
	text := dict.Text("is")
	number, _ := dict.Get("is").(int)
	switch dict.Text(tag) {
	case "tuple":
		return value.Tuple(mapped(dict.List("is").Items(), c.decode))
	case "dict":
		return value.NewDict(mapped(dict.List("is").Items(), c.decode)...)
	case "template":
		return value.Trusted(text, fault.Pos{})
	case "omit":
		return value.Omit{}
	case "undefined":
		return &jinja.Undefined{Reason: text}
	case "handle":
		return c.held(number)
	case "named_tuple":
		return jinja.ForeignTuple(mapped(dict.Dict("is").List("items").Items(), c.decode), newObject(c.process, dict.Dict("is")))
	case "object":
		return newObject(c.process, dict.Dict("is"))
	case "timedelta":
		return jinja.TimeDelta(number)
	case "bytes":
		content, _ := base64.StdEncoding.DecodeString(text)
		return value.Bytes(content)
	case "date":
		day, _ := time.Parse(time.DateOnly, text)
		return value.Date{Time: day}
	case "time", "clock":
		moment, err := time.Parse(time.RFC3339, text)
		if err != nil {
			moment, _ = time.Parse("2006-01-02T15:04:05", text)
		}
		return value.DateTime{Time: moment, Zoned: err == nil, Clock: dict.Text(tag) == "clock"}
	}
	plain := value.DictWithRoom(dict.Len())
	for key, member := range dict.All() {
		plain.Set(key, c.decode(member))
	}
	return plain
}
