//go:build lab

package lists

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
)

// An option is a setting, or an option of a plugin, as ansible-config lists it.
type option struct {
	Default   any
	Type      string
	Env, Vars []struct{ Name string }
	INI       []struct{ Section, Key string }
}

// options returns them all, under fixpoint's names: NAME, or plugin.name. It leaves out Ansible's
// private settings, and the plugins that are an error as a whole.
func options(t *testing.T) map[string]option {
	var listed map[string]json.RawMessage
	ask(t, &listed, "ansible-config", "list", "--type", "all", "--format", "json")
	var plugins map[string]map[string]map[string]option
	if err := json.Unmarshal(listed["PLUGINS"], &plugins); err != nil {
		t.Fatal(err)
	}
	delete(listed, "PLUGINS")
	all := map[string]option{}
	for name, text := range listed {
		var o option
		if err := json.Unmarshal(text, &o); err != nil {
			t.Fatal(name, err)
		}
		if name[0] != '_' {
			all[name] = o
		}
	}
	for _, ofKind := range plugins {
		for _, forWindows := range []string{"cmd", "powershell", "psrp", "runas", "winrm"} {
			delete(ofKind, forWindows)
		}
		for plugin, own := range ofKind {
			for name, o := range own {
				all[plugin+"."+name] = o
			}
		}
	}
	if len(all) < 300 {
		t.Fatalf("only %d options were listed", len(all))
	}
	return all
}

type reading struct {
	code  string
	bound map[string]string // the field of Config that holds a setting
}

func (r reading) bind(fields reflect.Type) {
	for field := range fields.Fields() {
		if name := field.Tag.Get("setting"); name != "" {
			r.bound[name] = field.Name
		} else if field.Type.Kind() == reflect.Struct {
			r.bind(field.Type)
		}
	}
}

// reads reports whether the product asks for a setting or a variable.
func (r reading) reads(name string) bool {
	if field, ok := r.bound[name]; ok {
		return regexp.MustCompile(`\.` + field + `\b`).MatchString(r.code)
	}
	// Some names are put together. Each pattern stands with the code that does so.
	for pattern, code := range map[string]string{
		`^COLOR_(CHANGED|DEPRECATE|DIFF_.*|ERROR|INCLUDED|OK|SKIP|UNREACHABLE|VERBOSE|WARN)$`: `"COLOR_"+`,
		`^GALAXY_(ROLE|COLLECTION)_SKELETON_IGNORE$`:                                          `+ "_SKELETON_IGNORE"`,
		`^(su|sudo)\.become_(exe|flags|pass|user)$`:                                           `short + ".become_"`,
		`^ansible_(su|sudo|become)_(exe|flags|pass|user)$`:                                    `"ansible_"+short+"_"+name`,
	} {
		if regexp.MustCompile(pattern).MatchString(name) {
			return strings.Contains(r.code, code)
		}
	}
	if own, ok := strings.CutPrefix(name, "junit."); ok && strings.Contains(r.code, `("`+own+`")`) {
		return true
	}
	return strings.Contains(r.code, `"`+name+`"`)
}

// otherValue is a value that an option does not have by default.
func (o option) otherValue() string {
	if strings.HasPrefix(o.Type, "bool") && o.Default == true {
		return "false"
	} else if strings.HasPrefix(o.Type, "bool") {
		return "true"
	}
	return "77"
}

func load(t *testing.T, dir, ini string, environ ...string) *config.Config {
	path := filepath.Join(dir, "ansible.cfg")
	if err := os.WriteFile(path, []byte(ini), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.LoadFile(config.World{WorkDir: dir, Environ: environ}, path)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// takesUp reports whether the one value that was given is read, refused, or named in a warning.
func (r reading) takesUp(cfg *config.Config) bool {
	complaints := fmt.Sprint(cfg.Warnings, cfg.CheckRestrictions())
	return slices.ContainsFunc(cfg.Settings(), func(s *config.Setting) bool {
		if !s.IsSet() || s.Name == "CONFIG_FILE" {
			return false
		} else if s.Unsupported {
			return strings.Contains(complaints, s.Name)
		}
		return r.reads(s.Name)
	})
}

func TestSettingsAndVariables(t *testing.T) {
	t.Parallel()
	// A deploy names settings to check where their paths lead, which is not to obey them.
	r, dir := reading{productCode(t, "deploy/runner/config.go"), map[string]string{}}, t.TempDir()
	r.bind(reflect.TypeFor[config.Config]())
	plain := load(t, dir, "")
	settings, variables := map[string]bool{}, map[string]bool{}
	for name, o := range options(t) {
		for _, env := range o.Env {
			if !r.takesUp(load(t, dir, "", env.Name+"="+o.otherValue())) {
				settings[name] = true
			}
		}
		for _, key := range o.INI {
			if !r.takesUp(load(t, dir, fmt.Sprintf("[%s]\n%s = %s\n", key.Section, key.Key, o.otherValue()))) {
				settings[name] = true
			}
		}
		for _, v := range o.Vars {
			throughSetting := strings.HasPrefix(name, "url.") && r.reads(name) && slices.Contains(config.Variables(name), v.Name)
			if !r.reads(v.Name) && !throughSetting {
				variables[v.Name] = true
			}
		}
		if s := plain.Describe(name); s != nil && !s.Unsupported {
			compareDefaults(t, s, o)
		}
	}
	expectOnly(t, "setting", settings)
	expectOnly(t, "variable", variables)
}

// compareDefaults looks at switches and numbers. Ansible lists other defaults as templates.
func compareDefaults(t *testing.T, s *config.Setting, o option) {
	switch o.Default.(type) {
	case bool, float64:
		if !value.Equal(s.Default, o.Default) && !strings.EqualFold(value.Str(s.Default), fmt.Sprint(o.Default)) {
			t.Errorf("%s is %v by default, and %v in Ansible", s.Name, s.Default, o.Default)
		}
	}
}
