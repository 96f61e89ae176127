package template

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// TestRecordedCases compares with what ansible-core gave, with netaddr, jmespath and passlib
// installed. tools/templating describes the format.
func TestRecordedCases(t *testing.T) {
	files, err := filepath.Glob("../../testdata/cases/templating*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	dir := t.TempDir()
	engine := New(Options{WorkDir: dir, Environ: []string{"PATH=/usr/bin:/bin"}})
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			parsed, err := value.ParseJSON(line)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(parsed.(*value.Dict).Text("name"), func(t *testing.T) { checkCase(t, engine, dir, parsed.(*value.Dict)) })
		}
	}
}

func checkCase(t *testing.T, engine *Engine, dir string, c *value.Dict) {
	pos, text := fault.Pos{File: "site.yml", Line: 1}, c.Text("template")
	vars := new(source.Loader).Trust(c.Dict("vars"), pos).(*value.Dict)
	before := value.Repr(vars)
	r := engine.Bind(t.Context(), vars, Site{BaseDir: dir, SearchPath: []string{dir}})
	var got value.Value
	var err error
	if c.Is("file") {
		write(t, dir, "case.j2", text)
		got, err = r.RenderFile(filepath.Join(dir, "case.j2"), FileOptions{})
	} else {
		got, err = r.Render(value.Trusted(text, pos))
	}
	switch want := c.Get("value"); {
	case c.Is("error") && err == nil:
		t.Errorf("%q = %s, want an error", text, spell(got))
	case c.Is("error"):
	case err != nil:
		t.Errorf("%q: %v, want %s", text, err, spell(want))
	case spell(got) != spell(want):
		t.Errorf("%q = %s, want %s", text, spell(got), spell(want))
	}
	if value.Repr(vars) != before {
		t.Errorf("%q changed its variables to %s", text, value.Repr(vars))
	}
}

// spell gives each typed value one spelling.
func spell(v value.Value) string {
	text, _ := value.JSONStyle{}.Encode(v)
	v, _ = value.ParseJSON(text) // so that all keys are text
	text, _ = value.JSONStyle{SortKeys: true}.Encode(v)
	return text
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
