package config

import (
	_ "embed"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

//go:embed settings.tsv
var table string

// rows yields the columns of each setting in the table.
func rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for row := range strings.Lines(table) {
			if row[0] != '#' && !yield(strings.Split(strings.TrimSpace(row), "\t")) {
				return
			}
		}
	}
}

// Load reads the first ansible.cfg in Ansible's search order, and the environment over it.
func Load(world World) (*Config, error) {
	c := &Config{World: world}
	c.File = c.findFile()
	return c, c.read()
}

// LoadFile is Load with the file named, without those of its keys that are skipped. An empty path reads none.
func LoadFile(world World, path string, skipped ...string) (*Config, error) {
	c := &Config{World: world, File: path}
	return c, c.read(skipped...)
}

func (c *Config) findFile() string {
	var candidates []string
	if path, ok := c.LookupEnv("ANSIBLE_CONFIG"); ok {
		candidates = append(candidates, filepath.Join(c.Abs(path), "ansible.cfg"), c.Abs(path))
	}
	named, local := len(candidates), filepath.Join(c.WorkDir, "ansible.cfg")
	for i, path := range append(candidates, local, c.Abs("~/.ansible.cfg"), "/etc/ansible/ansible.cfg") {
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		if dir, err := os.Stat(c.WorkDir); i == named && err == nil && dir.Mode()&0o002 != 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("Ignoring %s, because anyone may write to its folder. Name it in ANSIBLE_CONFIG to use it.", path))
			continue
		}
		return path
	}
	return ""
}

func (c *Config) read(skipped ...string) error {
	if c.File != "" {
		text, err := os.ReadFile(c.File)
		if err != nil {
			return err
		}
		c.ini, err = parseINI(source.Text(text), c.File)
		if err != nil {
			return err
		}
		maps.DeleteFunc(c.ini, func(key string, _ iniValue) bool {
			return slices.Contains(skipped, key[strings.LastIndex(key, ".")+1:])
		})
	}
	c.settings = map[string]*Setting{}
	for columns := range rows() {
		setting, err := c.resolve(columns)
		if err != nil {
			return err
		}
		c.settings[setting.Name] = setting
		c.ordered = append(c.ordered, setting)
		c.noteUnsupported(setting)
	}
	if c.File != "" {
		c.settings["CONFIG_FILE"].Value = c.File
		c.settings["CONFIG_FILE"].Origin = ""
	}
	c.bind(reflect.ValueOf(c).Elem())
	c.readPluginFilters()
	if agent := c.Text("SSH_AGENT"); agent != "none" && agent != "auto" && agent != "" {
		c.Environ = append(slices.Clip(c.Environ), "SSH_AUTH_SOCK="+c.Abs(agent))
	}
	return nil
}

func (c *Config) resolve(columns []string) (*Setting, error) {
	names := func(column string) []string {
		return strings.FieldsFunc(strings.TrimPrefix(column, "-"), func(r rune) bool { return r == ',' })
	}
	s := &Setting{Name: columns[0], Type: columns[1], Env: names(columns[3]), Keys: names(columns[4]), Origin: "default"}
	s.Unsupported = len(columns) > 5
	if columns[2] != "-" {
		s.Default, _ = c.convert(s.Type, strings.Replace(columns[2], "{home}", c.Text("ANSIBLE_HOME"), 1), c.WorkDir, true)
	}
	text, pos, dir := "", fault.Pos{}, c.WorkDir
	for _, key := range s.Keys {
		if v, ok := c.ini.get(key); ok {
			text = v.text
			pos = v.pos
			dir = filepath.Dir(c.File)
			s.Origin = c.File
		}
	}
	for _, name := range s.Env {
		if v, ok := c.LookupEnv(name); ok {
			text = v
			pos = fault.Pos{}
			dir = c.WorkDir
			s.Origin = "env: " + name
		}
	}
	s.Value = s.Default
	if !s.IsSet() {
		return s, nil
	}
	var err error
	s.Value, err = c.convert(s.Type, text, dir, pos.File != "")
	if emptyVariable := text == "" && pos.File == ""; err != nil && emptyVariable {
		s.Value, s.Origin = s.Default, "default"
	} else if err != nil {
		return nil, fault.At(pos, "the setting %s (%s) %w", s.Name, s.Origin, err)
	}
	// Quotes or a # comment around a true would otherwise turn it off unnoticed.
	if _, known := value.Bool(text); s.Type == "bool" && !known && text != "" {
		c.Warnings = append(c.Warnings, fmt.Sprintf("The setting %s (%s) is %q, which is not yes or no. As in Ansible, it counts as no.", s.Name, s.Origin, text))
	}
	return s, nil
}

func (c *Config) convert(kind, text, dir string, quotable bool) (value.Value, error) {
	path := func(text string) value.Value {
		if kind == "pathlist" && strings.Contains(text, "://") {
			return text
		}
		return c.AbsFrom(dir, strings.ReplaceAll(text, "{{CWD}}", c.WorkDir))
	}
	split := func(separator string, each func(string) value.Value) *value.List {
		list := value.NewList()
		for item := range strings.SplitSeq(text, separator) {
			item = strings.TrimSpace(item)
			if item != "" && text != "[]" {
				list.Append(each(item))
			}
		}
		return list
	}
	switch kind {
	case "bool":
		b, _ := value.Bool(text) // as in Ansible, any other word is false
		return b, nil
	case "int":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || n != float64(int(n)) {
			return nil, fmt.Errorf("must be a whole number, not %q", text)
		}
		return int(n), nil
	case "float":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fmt.Errorf("must be a number, not %q", text)
		}
		return n, nil
	case "list":
		return split(",", func(item string) value.Value { return unquote(item) }), nil
	case "pathspec":
		return split(":", path), nil
	case "pathlist":
		return split(",", path), nil
	case "path":
		if text == "" {
			return nil, nil
		}
		return path(text), nil
	}
	if quotable {
		return unquote(text), nil
	}
	return text, nil
}

func unquote(text string) string {
	if len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : len(text)-1]
	}
	return text
}

// bind fills the tagged fields of a struct.
func (c *Config) bind(fields reflect.Value) {
	for i := range fields.NumField() {
		field, name := fields.Field(i), fields.Type().Field(i).Tag.Get("setting")
		switch {
		case field.Kind() == reflect.Struct:
			c.bind(field)
		case name == "":
		case field.Kind() == reflect.Slice:
			field.Set(reflect.ValueOf(c.List(name)))
		case c.settings[name].Value != nil:
			field.Set(reflect.ValueOf(c.settings[name].Value))
		}
	}
}

// UnknownKeys returns the keys of ansible.cfg, and the ANSIBLE_ variables, that name no setting.
func (c *Config) UnknownKeys() (keys, variables []string) {
	known := map[string]bool{"ANSIBLE_CONFIG": true}
	for _, setting := range c.ordered {
		for _, name := range slices.Concat(setting.Keys, setting.Env) {
			known[name] = true
		}
	}
	for key, v := range c.ini {
		if !known[key] && !strings.HasPrefix(key, "galaxy_server.") {
			keys = append(keys, v.pos.String()+": "+key)
		}
	}
	for _, entry := range c.Environ {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "ANSIBLE_") && !known[name] && !strings.HasPrefix(name, "ANSIBLE_GALAXY_SERVER_") {
			variables = append(variables, name)
		}
	}
	slices.Sort(keys)
	return keys, variables
}
