package value

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPythonText(t *testing.T) {
	for want, v := range map[string]Value{
		`[1, 1.0, 1e+16, 1e-05, True, None]`:  NewList(1, 1.0, 1e16, 1e-5, true, nil),
		`{"it's": ('a\n\x00é',), 2: b'\xc3'}`: NewDict("it's", Tuple{"a\n\x00é"}, 2, Bytes("\xc3")),
	} {
		if got := Repr(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEqualKeysAreOneKey(t *testing.T) {
	for _, size := range []int{0, 2 * smallDict} {
		d := NewDict()
		for i := range size {
			d.Set(Str(i), i)
		}
		d.Update(NewDict(1, "int", 1.0, "float", true, "bool"))
		if got, _ := d.LookupKey(1); got != "bool" || d.Len() != size+1 {
			t.Errorf("got %s", Repr(d))
		}
	}
}

func TestJSONComesBack(t *testing.T) {
	var generate func(depth int) *rapid.Generator[Value]
	generate = func(depth int) *rapid.Generator[Value] {
		choices := []*rapid.Generator[Value]{rapid.Int().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Just[Value]("\xff")}
		if depth > 0 {
			choices = append(choices, rapid.Map(rapid.SliceOfN(generate(depth-1), 0, 3), func(items []Value) Value {
				return NewDict("z", NewList(items...), "a", nil)
			}))
		}
		return rapid.OneOf(choices...)
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		v := generate(2).Draw(t, "value")
		text, _ := JSONStyle{ASCII: rapid.Bool().Draw(t, "ascii"), Multiline: true}.Encode(v)
		if got, err := ParseJSON(text); err != nil || Repr(got) != Repr(v) {
			t.Errorf("%s came back as %s, %v", text, Repr(got), err)
		}
	})
}

func FuzzParseJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\ud83d\ude00", null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := ParseJSON(text)
		beyondStandard := strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") || len(text) > MaxDepth
		if (err == nil) != json.Valid([]byte(text)) && !beyondStandard {
			t.Errorf("%q: %v", text, err)
		}
	})
}
