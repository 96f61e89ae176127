package template

import (
	"testing"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

func TestConditionMayReadWorld(t *testing.T) {
	written := func(text string) value.Value { return value.Trusted(text, fault.Pos{}) }
	vars := value.NewDict(
		"plain", "the file exists",
		"derived", written("{{ plain | upper }}"),
		"read", written("{{ lookup('file', 'state') }}"),
		"nested", value.NewDict("list", value.NewList(written("{% if read %}x{% endif %}"))),
		"circular", written("{{ circular }}"),
		"hostvars", value.Scope{Mapping: value.NewDict()},
	)
	r := New(Options{}).Bind(t.Context(), vars, Site{})
	for want, conditions := range map[bool][]string{
		false: {
			"r.rc != 0", "'No such file or directory' in r.stderr", "derived is search('exists')", "circular",
			"names | map('upper') | select('match', 'A') | list", "items | map(attribute='file')",
		},
		true: {
			"read != item", "nested.list", "item is exists", "item is  file", "q('fileglob', '*')", "now() > limit",
			"names | select('exists') | list", "users | selectattr('home', 'directory')", "lists | map('select', 'exists')",
			"names | select(which)", "hostvars.db.ready", "vars['re' ~ 'ad']", "{{ plain }}", "x | no_such_filter", "(",
		},
	} {
		for _, condition := range conditions {
			if r.ConditionMayReadWorld(written(condition)) != want {
				t.Errorf("%s: want %v", condition, want)
			}
		}
	}
}
