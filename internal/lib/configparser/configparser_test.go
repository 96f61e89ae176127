package configparser

import (
	"fmt"
	"strings"
	"testing"
)

// The expected values are Python 3.12's.
func TestOptions(t *testing.T) {
	const text = "[DEFAULT]\nroot = /srv\n[a]\nHome: %(ROOT)s/x ; y\nlong = one\n\n  # aside\n  two\n\nshare=5%%\r\n[DEFAULT]\nlate=1\n"
	for dialect, want := range map[Dialect]string{
		{}:                     `root="/srv" late="1" home="/srv/x ; y" long="one\n\ntwo" share="5%"`,
		{InlineComments: true}: `root="/srv" late="1" home="/srv/x" long="one\n\ntwo" share="5%"`,
		{KeepCase: true}:       `root="/srv" late="1" Home="" long="one\n\ntwo" share="5%"`,
	} {
		file, err := dialect.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		section := file.Section("a")
		for _, option := range section.Options {
			filled, _ := section.Interpolate(option.Text)
			got = append(got, fmt.Sprintf("%s=%q", option.Name, filled))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v gave %s, want %s", dialect, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"a=1\n":           "line 1: a setting comes before any section",
		"[a]\n\n[a]\n":    "line 3: the section [a] appears twice",
		"[a]\nb=1\nB=2\n": "line 3: a.b is set twice",
		"[a]\nb\n":        "line 2: expected key = value",
		"[a]\n= 1\n":      "line 2: expected key = value",
	} {
		if _, err := (Dialect{}).Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestReferencesThatNeverEndAreRefused(t *testing.T) {
	text := "[a]\nself = %(self)s\nn0 = x\n"
	for i := range 9 {
		text += fmt.Sprintf("n%d = %s\n", i+1, strings.Repeat(fmt.Sprintf("%%(n%d)s", i), 20))
	}
	file, err := Dialect{}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"%(self)s", "%(n9)s", "5%", "%(missing)s"} {
		if filled, err := file.Section("a").Interpolate(text); err == nil {
			t.Errorf("%s gave %d bytes", text, len(filled))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[a]\nb = c ; d\n  e\nf: %(b)s\ng\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, _ := Dialect{BareNames: true, InlineComments: true}.Parse(text)
		for _, section := range file {
			for _, option := range section.Options {
				if found, _ := section.Get(option.Name); found != option {
					t.Errorf("%+v is found as %+v", option, found)
				}
				if filled, _ := section.Interpolate(option.Text); !strings.Contains(option.Text, "%") && filled != option.Text {
					t.Errorf("%q became %q", option.Text, filled)
				}
			}
		}
	})
}
