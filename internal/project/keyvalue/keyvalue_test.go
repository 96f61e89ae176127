package keyvalue

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text    string
		command bool
		want    string
	}{
		{`a=1 b="two words" c={{ x | f('y z') }} d=x=y`, false, `[{a 1} {b two words} {c {{ x | f('y z') }}} {d x=y}] ""`},
		{"a='x\\ty \\d'\n b=2\n", false, "[{a x\ty \\d} {b 2}] \"\""},
		{`a=\N{BULLET}\u00e9\1\d`, false, `[{a •é\1\d}] ""`},
		{`echo a=b "c  d"  e chdir=/x f`, true, `[{chdir /x}] "echo a=b \"c  d\"  e f"`},
		{"if a\n  then b \\\n   c\nfi\n", true, `[] "if a\n  then b   c\nfi\n"`},
		{"echo 'a\n\n b'", true, `[] "echo 'a\n\n b'"`},
	} {
		pairs, rest, err := Parse(c.text, c.command)
		if got := fmt.Sprintf("%v %q", pairs, rest); got != c.want || err != nil {
			t.Errorf("%q gave %s, %v; want %s", c.text, got, err, c.want)
		}
	}
	if _, _, err := Parse("echo it's", true); err == nil {
		t.Error("an open quote was accepted")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`a=1 b="c d" {{ e }} \n`)
	f.Fuzz(func(t *testing.T, text string) {
		if pairs, _, _ := Parse(text, false); len(pairs) > 0 && !strings.ContainsAny(text, `=\`) {
			t.Errorf("pairs %v from text without =", pairs)
		}
	})
}
