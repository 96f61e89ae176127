//go:build lab

package lists

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/event"
	"fixpoint/internal/project"
)

func TestKeywords(t *testing.T) {
	t.Parallel()
	var names map[string]any
	ask(t, &names, "ansible-doc", "--type", "keyword", "--list", "--json")
	var keywords map[string]struct {
		Levels []string `json:"applies_to"`
	}
	ask(t, &keywords, "ansible-doc", append([]string{"--type", "keyword", "--json"}, slices.Collect(maps.Keys(names))...)...)
	if len(keywords) < 50 {
		t.Fatalf("only %d keywords were listed", len(keywords))
	}
	dir, code := t.TempDir(), productCode(t, "project/playbook/keyword.go")
	if err := os.MkdirAll(filepath.Join(dir, "roles/empty/tasks"), 0o755); err != nil {
		t.Fatal(err)
	}
	cfg := load(t, dir, "[defaults]\nduplicate_dict_key = ignore\n", "FIXPOINT_ANSIBLE=none")
	p, err := project.Open(t.Context(), project.Options{Inputs: project.Inputs{Config: cfg}, Events: event.Sinks{}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	// The keyword comes first, so that what a level must have takes its place.
	books := map[string]string{
		"Play":    "[{%s, hosts: all}]",
		"Role":    "[{hosts: all, roles: [{%s, role: empty}]}]",
		"Block":   "[{hosts: all, tasks: [{%s, block: [debug: ]}]}]",
		"Task":    "[{hosts: all, tasks: [{%s, action: debug}]}]",
		"Handler": "[{hosts: all, handlers: [{%s, action: debug}]}]",
	}
	unaccounted := map[string]bool{}
	for name, keyword := range keywords {
		constant := `(?i)(playbook\.|Keyword\()` + strings.ReplaceAll(name, "_", "") + `\b`
		if !regexp.MustCompile(constant).MatchString(code) && !strings.Contains(code, `"`+name+`"`) {
			unaccounted[name] = true
		}
		entry := name + ": "
		if name == "loop_control" {
			entry += "{}" // the only one that may not be empty
		}
		for level, book := range books {
			path := filepath.Join(dir, level+"-"+name+".yml")
			if err := os.WriteFile(path, fmt.Appendf(nil, book, entry), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := p.Playbooks.Load(path)
			applies := slices.Contains(keyword.Levels, level)
			if applies && err != nil {
				t.Errorf("%s in a %s: %v", name, level, err)
			} else if !applies && err == nil && level != "Role" { // a role takes any other key as a parameter
				unaccounted[level+":"+name] = true
			}
		}
	}
	expectOnly(t, "keyword", unaccounted)
}
