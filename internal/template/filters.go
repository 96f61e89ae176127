package template

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/ipaddr"
	"fixpoint/internal/template/jinja"
	"fixpoint/internal/template/jsonquery"
	"fixpoint/internal/template/pyrand"
)

var filters = sync.OnceValue(func() jinja.Funcs {
	fs := maps.Clone(jinja.Filters())
	fs.Def("bool", "", toBool)
	fs.Def("mandatory", "! = msg?", mandatory)
	fs.Def("ternary", "! = true_val false_val none_val?", func(c *jinja.Call) value.Value {
		switch {
		case c.In == nil && c.Arg("none_val") != nil:
			return c.Arg("none_val")
		case jinja.Truth(c.In):
			return c.Arg("true_val")
		}
		return c.Arg("false_val")
	})
	fs.Def("type_debug", "!", func(c *jinja.Call) value.Value {
		if isA[*jinja.Undefined](c.In) {
			return "UndefinedMarker"
		}
		return value.TypeName(jinja.Need(c.In))
	})
	fs.Def("random", "start? step? seed?", random)
	fs.Def("shuffle", "seed?", func(c *jinja.Call) value.Value {
		if !jinja.IsIterable(c.In) {
			return c.In
		}
		items := slices.Clone(jinja.Items(c.In))
		pyrand.Shuffle(generator(c, c.Is("seed")), items)
		return jinja.NewList(items...)
	})
	fs.Def("to_datetime", "format?", func(c *jinja.Call) value.Value {
		return jinja.Strptime(jinja.AsText(c.In), c.Text("format", "%Y-%m-%d %H:%M:%S"))
	})
	fs.Def("password_hash", "hashtype? salt? salt_size? rounds? ident?", passwordHash)
	fs.Def("json_query community.general.json_query", "expr", func(c *jinja.Call) value.Value {
		return jsonquery.Search(c.Run, c.In, jinja.AsText(c.Arg("expr")))
	})
	fs.Def("strftime", "@ second? utc?", strftime)
	defineListFilters(fs)
	defineDictFilters(fs)
	defineNumberFilters(fs)
	defineTextFilters(fs)
	defineRegexFilters(fs)
	definePathFilters(fs)
	defineEncodingFilters(fs)
	defineYAMLFilters(fs)
	ipaddr.DefineFilters(fs)
	return fs
})

func isA[T any](v value.Value) bool {
	_, ok := v.(T)
	return ok
}

// unknownKeyword returns the first keyword argument that is not among those known, or "".
func unknownKeyword(c *jinja.Call, known string) string {
	for _, name := range c.Names {
		if !slices.Contains(strings.Fields(known), name) {
			return name
		}
	}
	return ""
}

func checkDepth(depth int) {
	if depth > value.MaxDepth {
		jinja.Fail("%w: data holds itself, or is nested more than %d deep", jinja.ErrLimit, value.MaxDepth)
	}
}

func toBool(c *jinja.Call) value.Value {
	if isA[bool](c.In) {
		return c.In
	}
	if text, ok := jinja.Text(c.In); ok || isA[int](c.In) {
		if !ok {
			text = jinja.Str(c.In)
		}
		switch strings.ToLower(text) {
		case "yes", "on", "true", "1":
			return true
		case "no", "off", "false", "0":
			return false
		}
	}
	result := value.Equal(c.In, 1)
	renderer(c).deprecated("The `bool` filter coerced an invalid value of type "+value.TypeName(c.In)+" to "+value.Str(result)+".", "2.23", c.Run.Pos())
	return result
}

func mandatory(c *jinja.Call) value.Value {
	undefined, ok := c.In.(*jinja.Undefined)
	switch {
	case !ok:
		return c.In
	case c.Arg("msg") != nil:
		jinja.Fail("%s", jinja.Str(c.Arg("msg")))
	case undefined.Variable != "":
		jinja.Fail("Mandatory variable '%s' not defined.", undefined.Variable)
	}
	jinja.Fail("Mandatory variable not defined: %s", undefined.Error())
	return nil
}

func generator(c *jinja.Call, seeded bool) *pyrand.Random {
	if !seeded {
		renderer(c).vary()
		return pyrand.Unseeded()
	}
	switch seed := jinja.Plain(c.Arg("seed")).(type) {
	case string:
		return pyrand.FromText(seed)
	case value.Bytes:
		return pyrand.FromText(string(seed))
	case float64:
		return pyrand.FromFloat(seed)
	default:
		return pyrand.FromInt(jinja.BigInt(seed))
	}
}

func random(c *jinja.Call) value.Value {
	source, from := generator(c, c.Arg("seed") != nil), c.In
	switch {
	case !jinja.IsIterable(from):
		start, step := orElse(c.Arg("start"), 0), orElse(c.Arg("step"), 1)
		if !jinja.Truth(step) {
			step = 1
		}
		count := jinja.BigInt(jinja.Operate("*", -1, jinja.Operate("//", jinja.Operate("-", start, from), step)))
		if count.Sign() <= 0 {
			jinja.Fail("empty range for random")
		}
		return jinja.Operate("+", start, jinja.Operate("*", step, value.Int(source.BelowBig(count))))
	case c.Is("start") || c.Is("step"):
		jinja.Fail("start and step can only be used with integer values")
	case jinja.Len(from) == 0:
		jinja.Fail("Cannot choose from an empty sequence")
	case isA[*jinja.Dict](from):
		jinja.Fail("random can only be used on sequences and integers")
	}
	return c.Run.Item(from, source.Below(jinja.Len(from)))
}

func strftime(c *jinja.Call) value.Value {
	if c.Arg("second") == nil {
		renderer(c).awaitTurn()
	}
	t := time.Now()
	if second := c.Arg("second"); second != nil {
		f, ok := jinja.ToFloat(second)
		if !ok {
			jinja.Fail("Invalid value for epoch value (%s)", jinja.Str(second))
		}
		t = time.Unix(int64(math.Floor(f)), 0)
	}
	if c.Is("utc") {
		t = t.In(time.FixedZone("GMT", 0))
	}
	// C's strftime, unlike datetime's, has no %f.
	return jinja.Strftime(t, strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(jinja.AsText(c.In)))
}
