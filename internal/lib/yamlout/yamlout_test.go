package yamlout

import (
	"os"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
)

// The file holds generated documents and what PyYAML 6.0.3 with libyaml made of them.
func TestEncodeAsPyYAML(t *testing.T) {
	data, err := os.ReadFile("testdata/pyyaml.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		parsed, err := value.ParseJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		c := parsed.(*value.Dict)
		style := Style{
			Indent: c.Get("indent").(int), Width: c.Get("width").(int), Flow: Flow(c.Get("flow").(int)), SortKeys: c.Is("sort"),
			Scalars: (c.Text("style") + "\x00")[0], ExplicitStart: c.Is("start"), ExplicitEnd: c.Is("end"), Canonical: c.Is("canonical"),
		}
		if got, err := style.Encode(c.Get("data")); err != nil || got != c.Text("yaml") {
			t.Errorf("%+v of %s\n got %q, %v\nwant %q", style, value.Repr(c.Get("data")), got, err, c.Text("yaml"))
		}
	}
}

func TestEncodeBeyondJSON(t *testing.T) {
	shared := value.NewList(1)
	for want, c := range map[string]struct {
		Style
		data value.Value
	}{
		"a: &id001\n- 1\nb: *id001\n": {Style{Aliases: true}, value.NewDict("a", shared, "b", shared)},
		"a:\n- 1\nb:\n- 1\n":          {Style{}, value.NewDict("a", shared, "b", shared)},
		"2: b\n10: a\n":               {Style{SortKeys: true}, value.NewDict(10, "a", 2, "b")},
		"b: 1\n1: 2\n":                {Style{SortKeys: true}, value.NewDict("b", 1, 1, 2)},
		"- !!binary |\n  aGk=\n":      {Style{}, value.NewList(value.Bytes("hi"))},
		"a: |-\n  x\n  y\nb: z\n":     {Style{LiteralLines: true}, value.NewDict("a", "x\ny", "b", "z")},
	} {
		if got, err := c.Encode(c.data); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := (Style{}).Encode(value.Omit{}); err == nil {
		t.Error("an object was encoded")
	}
}
