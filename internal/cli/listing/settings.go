package listing

import (
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
)

// Settings returns the settings by name: the base ones, or with plugins those of plugins too.
func Settings(cfg *config.Config, plugins, onlyChanged bool) []*config.Setting {
	settings := slices.DeleteFunc(slices.Clone(cfg.Settings()), func(s *config.Setting) bool {
		if onlyChanged && !s.IsSet() {
			return true
		}
		return !plugins && strings.Contains(s.Name, ".")
	})
	slices.SortFunc(settings, func(a, b *config.Setting) int { return strings.Compare(a.Name, b.Name) })
	return settings
}

// shown hides the values that are secrets.
func shown(s *config.Setting) value.Value {
	isSecret := strings.HasSuffix(s.Name, "_pass") || strings.HasSuffix(s.Name, "private_key") || strings.HasSuffix(s.Name, "_passphrase")
	if isSecret && s.IsSet() {
		return "********"
	}
	return s.Value
}

// DumpText writes each setting's origin and value.
func DumpText(settings []*config.Setting) string {
	var out strings.Builder
	for _, s := range settings {
		fmt.Fprintf(&out, "%s(%s) = %s\n", s.Name, s.Origin, value.Str(shown(s)))
	}
	return out.String()
}

// Dump is DumpText as data.
func Dump(settings []*config.Setting) *value.List {
	list := value.NewList()
	for _, s := range settings {
		list.Append(value.NewDict("name", s.Name, "origin", s.Origin, "value", shown(s)))
	}
	return list
}

// Definitions says how each setting is set.
func Definitions(settings []*config.Setting) *value.Dict {
	definitions := value.NewDict()
	for _, s := range settings {
		env, ini := value.NewList(), value.NewList()
		for _, name := range s.Env {
			env.Append(value.NewDict("name", name))
		}
		for _, name := range s.Keys {
			section, key, _ := strings.Cut(name, ".")
			ini.Append(value.NewDict("section", section, "key", key))
		}
		definitions.Set(s.Name, value.NewDict("type", s.Type, "default", s.Default, "env", env, "ini", ini, "supported", !s.Unsupported))
	}
	return definitions
}

// Starter writes the defaults as an ansible.cfg or, with env, as a shell's assignments.
func Starter(settings []*config.Setting, env, disabled bool) string {
	sections := value.NewDict()
	for _, s := range settings {
		names, text := s.Keys, ""
		if env {
			names = s.Env
		}
		if list, ok := s.Default.(*value.List); ok {
			separator := ","
			if s.Type == "pathspec" {
				separator = ":"
			}
			for i, item := range list.All() {
				text += strings.Repeat(separator, min(i, 1)) + value.Str(item)
			}
		} else if s.Default != nil {
			text = value.Str(s.Default)
		}
		if len(names) == 0 {
			continue
		}
		section, key, _ := strings.Cut(names[len(names)-1], ".")
		line := key + "=" + text
		if env {
			section, line = "", fmt.Sprintf("%s=%q", section, text)
		}
		if disabled || text == "" {
			line = "#" + line
		}
		if !sections.Has(section + "." + line) {
			sections.Set(section+"."+line, nil)
			sections.Set(section, sections.Text(section)+line+"\n")
		}
	}
	var out strings.Builder
	for section, lines := range sections.Named() {
		if lines != nil && section != "" {
			out.WriteString("[" + section + "]\n")
		}
		if lines != nil {
			out.WriteString(value.Str(lines) + "\n")
		}
	}
	return out.String()
}
