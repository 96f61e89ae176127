package pyre

import (
	"fmt"
	"strings"
	"testing"
)

func TestSub(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, text, want string }{
		{`(?P<a>x)(y)(?P=a)`, `\2\g<a>\g<0>`, "xyx", "yxxyx"},
		{`x*`, `-`, "abxd", "-a-b--d-"},
		{`x*?`, `-`, "axb", "-a---b-"},
		{`^|\w+`, `[\g<0>]`, "ab cd", "[][ab] [cd]"},
		{`x*`, ``, strings.Repeat("ab", 100_000), strings.Repeat("ab", 100_000)},
		{`a\Z`, `b`, "a\n", "a\n"},
		{`a{,2}b`, `!`, "aaab", "a!"},
		{`{{ x }}`, `\n\.`, "{{ x }}", "\n\\."},
		{`[[\]a-c-]+\_`, ``, "[]-b_z", "z"},
		{`[a-z-[b]]`, `!`, "b]", "!"},
		{`(?a)\w+\b`, `!`, "éa", "é!"},
		{`(?a)\W`, `!`, "éa", "!a"},
		{`(?ix) A \  b # no`, `!`, "a B", "!"},
		{`(?i:a)b`, `!`, "Ab AB", "! AB"},
		{`(?m)^`, `#`, "a\nb", "#a\n#b"},
		{`a++a`, `!`, "aaa", "aaa"},
		{`(a)|b`, `[\1]`, "ab", "[a][]"},
		{`(<)?a(?(1)>)`, `!`, "<a> a", "! !"},
		{`b(.)`, `\1\1`, "\xffé b\xfe", "\xffé \xfe\xfe"},
		{`\U0001F600\101`, `\101`, "😀A", "A"},
		{`^(?:a|b)*$`, `!`, strings.Repeat("ab", 200_000), "!"},
	} {
		re, err := Compile(c.pattern, 0)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		if got, _, err := re.Sub(c.replacement, c.text, 0); got != c.want || err != nil {
			t.Errorf("%s: got %.40q, %v; want %q", c.pattern, got, err, c.want)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `*a`, `a**`, `\p{L}`, `(?<n>a)`, `a(?i)`, `\2`, `[z-a]`, `\`} {
		if _, err := Compile(pattern, 0); err == nil {
			t.Errorf("%s compiled", pattern)
		}
	}
}

func TestAnchorsAndPieces(t *testing.T) {
	re, _ := new(Cache).Compile(`a|(ab)`, 0)
	if m, _ := re.Match("cab"); m != nil {
		t.Error("Match looked past the start")
	}
	if m, _ := re.FullMatch("ab"); m == nil || m.Text(1) != "ab" {
		t.Error("FullMatch did not backtrack")
	}
	if pieces, _ := re.Split("1a2a3", 1); fmt.Sprint(pieces) != "[1 <nil> 2a3]" {
		t.Errorf("Split = %v", pieces)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?P<a>[^\]-a]{,3}+)\1`, `\g<a>\0`)
	f.Fuzz(func(t *testing.T, pattern, replacement string) {
		if re, err := Compile(pattern, 0); err == nil {
			_, _, _ = re.Sub(replacement, "some text", 0)
		}
		re, err := Compile(Escape(pattern), 0)
		if err != nil {
			t.Fatal(err)
		}
		if m, _ := re.FullMatch(pattern); m == nil {
			t.Errorf("%q does not match itself once escaped", pattern)
		}
	})
}
