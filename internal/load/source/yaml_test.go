package source

import (
	"fmt"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
)

func TestYAML11Values(t *testing.T) {
	for text, want := range map[string]string{
		`[yes, No, on, y, "yes", yEs]`:                       `[True, False, True, 'y', 'yes', 'yEs']`,
		`[10, 010, 0x1F, 0b101, 1_000, +7, 1:30, 089, 0o17]`: `[10, 8, 31, 5, 1000, 7, 90, '089', '0o17']`,
		`[1.0, 1e3, 1.0e+3, .5, -.5, 1.2.3, 1:30.5, 1., -0]`: `[1.0, '1e3', 1000.0, 0.5, '-.5', '1.2.3', 90.5, 1.0, 0]`,
		`[~, null, "", none, !!str 010, !!float 2]`:          `[None, None, '', 'none', '010', 2.0]`,
		`[2024-02-29, 2024-2-9, 2001-12-14 21:59:43]`:        `[datetime.date(2024, 2, 29), '2024-2-9', datetime.datetime(2001, 12, 14, 21, 59, 43)]`,
		`99999999999999999999`:                               `99999999999999999999`,
		"a: &a {x: 1, y: 1}\nb: {y: 2, <<: [*a, {z: 3}]}":    `{'a': {'x': 1, 'y': 1}, 'b': {'z': 3, 'x': 1, 'y': 2}}`,
		"a: 1\r\nb: |\r\n  x\r\n  y\r\n":                     `{'a': 1, 'b': 'x\ny\n'}`,
		"é: 'x'#c\r\nb: [1]#d\nc: \"y#z\"#\nd: |#e\n  f\n":   `{'é': 'x', 'b': [1], 'c': 'y#z', 'd': 'f\n'}`,
		"a: [-, é, -,-]\nb: {x: -}":                          `{'a': ['-', 'é', '-', '-'], 'b': {'x': '-'}}`,
		"%YAML 1.2\n---\na: yes":                             `{'a': True}`,
		"# nothing\n":                                        `None`,
		"---\n":                                              `None`,
	} {
		got, err := ParseYAML(text, "f.yml")
		if err != nil || value.Repr(got) != want {
			t.Errorf("%q gave %s, %v; want %s", text, value.Repr(got), err, want)
		}
	}
}

func TestYAMLErrorsAreLocated(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		"a:\n  b: {{ c }} d\n": "f.yml:2:",
		"a: {{ b }}\n":         "f.yml:1:5: YAML parsing failed: a mapping or list cannot be a key",
		"a: &x [*x]\n":         "f.yml:1:8: the alias",
		"a: 1\n---\nb: 2\n":    "single document",
		"a: !what 1\n":         "f.yml:1:4: YAML parsing failed: the tag !what",
		"a: 2024-13-45\n":      "f.yml:1:4:",
		bomb:                   "aliases expand",
	} {
		if _, err := ParseYAML(text, "f.yml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", text, err, want)
		}
	}
}

func TestOnlySafeProjectTextIsATemplate(t *testing.T) {
	loader := &Loader{}
	data, err := loader.Parse("a: '{{ x }}'\nb: !unsafe ['{{ x }}']\nc: n == 1\n", "f.yml")
	if err != nil {
		t.Fatal(err)
	}
	vars := data.(*value.Dict)
	if template, ok := vars.Get("a").(*value.Template); !ok || template.Pos.String() != "f.yml:1:4" {
		t.Errorf("a is %#v", vars.Get("a"))
	}
	if vars.List("b").At(0) != "{{ x }}" {
		t.Errorf("b holds %#v", vars.List("b").At(0))
	}
	if !loader.Wrote("n == 1") || loader.Wrote("n == 2") {
		t.Error("Wrote does not tell the project's text from other text")
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: [1, 0x2, {b: &c 1:2.5}]\nd: *c\n", "- !!binary aGk=\n- 2001-01-01T1:02:03-5", `{"a": 1e3}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if data, err := (&Loader{}).Parse(text, "f.yml"); err != nil && data != nil {
			t.Errorf("both %v and %v", data, err)
		}
	})
}
