package strict_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/deploy/strict"
)

type sample struct {
	Version string              `json:"version"`
	Count   int                 `json:"count"`
	On      bool                `json:"on"`
	Wait    time.Duration       `json:"wait"`
	Items   []map[string]string `json:"items"`
	Tenants strict.Unsupported  `json:"tenants"`
}

func parse(text string) (s sample, err error) {
	var mistakes strict.Mistakes
	strict.Parse([]byte(text), "f.yml", &s, &mistakes)
	return s, mistakes.Err()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "version: 1.10\ncount: 3\non: yes\nwait: 1m\nitems:\n  - &a {x: true, y: 1}\n  - {<<: *a, y: 02}\n"
	want := sample{Version: "1.10", Count: 3, On: true, Wait: time.Minute, Items: []map[string]string{{"x": "true", "y": "1"}, {"x": "true", "y": "02"}}}
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n\n" + clean + "\n---\n", strings.TrimSpace(clean)} {
		if got, err := parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"cuont: 1":                   `f.yml:1:1: unknown field cuont (did you mean "count"?)`,
		"count: x\nwait: 5":          "2 mistakes:\n  f.yml:1:8: count must be a whole number\n  f.yml:2:7: wait must be a length of time",
		"count: 1\ncount: 2":         `f.yml:2:1: "count" is given twice`,
		"tenants:":                   "f.yml:1:1: tenants is not supported",
		"items: [x]":                 "items[0] must be a mapping",
		"version: !vault x":          "without the tag !vault",
		"- 1":                        "the file must be a mapping",
		"count: [":                   "YAML parsing failed",
		"count: 1\n---\ncount: 2":    "found another",
		"items: [&a {<<: *a}]":       "does not hold itself",
		"items: [&a {<<: [*a, *a]}]": "does not hold itself",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
