package secret

import (
	"encoding/base64"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fixpoint/internal/core/value"
)

func TestMask(t *testing.T) {
	var s Set
	s.Add("abcdef", "defghi", "it's \"so\"", "first line\n  second line\nno\n", "80")
	s.AddWords("42")
	for text, want := range map[string]string{
		"xabcdefx abcde":        "x********x abcde",
		"abcdefghi":             "********",
		`echo 'it'"'"'s "so"'`:  "echo '********'",
		`{"k": "it's \"so\""}`:  `{"k": "********"}`,
		"+second line\nno 80":   "+********\nno 80",
		"pin=42 port=4242 a42b": "pin=******** port=4242 a42b",
	} {
		if got := s.Mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestASecretIsFoundInBase64AtAnyPlace(t *testing.T) {
	var s Set
	s.Add("correct horse")
	for _, before := range []string{"", "a", "ab", "abc"} {
		if encoded := base64.StdEncoding.EncodeToString([]byte(before + "correct horse!")); !s.In(encoded) {
			t.Errorf("not found after %q", before)
		}
	}
}

func TestNoSecretOutlivesMasking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab]{4,7}`), 1, 5).Draw(t, "secrets")
		text := rapid.StringMatching(`[ab ]{0,40}`).Draw(t, "text")
		var s Set
		s.Add(secrets...)
		masked, holdsOne := s.Mask(text), false
		for _, secret := range secrets {
			holdsOne = holdsOne || strings.Contains(text, secret)
			if strings.Contains(masked, secret) {
				t.Fatalf("%q is left in %q", secret, masked)
			}
		}
		if holdsOne == (masked == text) {
			t.Fatalf("%q became %q", text, masked)
		}
	})
}

func TestDerive(t *testing.T) {
	for _, c := range []struct{ name, input, output, want string }{
		{"a hash", "hunter22", "5f4dcc3b", Stars},
		{"a part of the secret", "hunter22", "hunt", Stars},
		{"an encoding with more in it", "me:hunter22", "bWU6aHVudGVyMjI=", Stars},
		{"a part beside the secret", "db://me:hunter22@example.com", "example.com", "example.com"},
		{"a quoting", "hunter22", `{"port": 8080, "key": "hunter22"}`, `{"port": 8080, "key": "********"}`},
		{"no secret at all", "plain", "PLAIN", "PLAIN"},
	} {
		var s Set
		s.Add("hunter22")
		s.Derive([]string{c.input}, []string{c.output})
		if got := s.Mask(c.output); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestReplaceReachesNumbersAndKeys(t *testing.T) {
	var s Set
	s.Add(Texts(value.NewDict("pin", 73914682, "url", &value.Template{Text: "db://me:hunter22@{{ host }}"}))...)
	data := value.NewDict("73914682", value.NewList(73914682, 8080, "db://me:hunter22@db1"))
	if got := value.Repr(Replace(data, s.Mask)); got != "{'********': ['********', 8080, '********db1']}" {
		t.Error(got)
	}
}
