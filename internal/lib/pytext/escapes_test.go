package pytext

import "testing"

func TestRune(t *testing.T) {
	byName := func(name string) (rune, bool) { return '•', name == "BULLET" }
	for text, want := range map[string]string{
		`\n.`: "\n.", `\".`: `".`, `\\n`: `\n`, `\08`: "\x008", `\1011`: "A1", `\777`: "ǿ",
		`\xe9a`: "éa", `\u00e9a`: "éa", `\U000000e9a`: "éa", `\N{BULLET}a`: "•a",
		`n`: "", `\`: "", `\d`: "", `\8`: "", `\xe`: "", `\x+1`: "", `\U00110000`: "", `\N{BULLET`: "", `\N{NONE}`: "",
	} {
		got := ""
		if r, rest, ok := Rune(text, byName); ok {
			got = string(r) + rest
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestUnescapeBytes(t *testing.T) {
	got := UnescapeBytes(`é\xc3\xa9 \"\0\u00e9\d` + "\\\n\\")
	if want := "éé \"\x00" + `\u00e9\d\`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
