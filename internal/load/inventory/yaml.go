package inventory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
)

func (inv *Inventory) readYAML(ctx context.Context, groups *value.Dict, path string) error {
	if plugin := groups.Text("plugin"); plugin != "" {
		return inv.readPlugin(ctx, plugin, groups, path)
	}
	if err := inv.need("yaml"); err != nil {
		return err
	}
	if extension := filepath.Ext(path); extension != "" && !slices.Contains(inv.options.Settings.YAMLExtensions, extension) {
		return fmt.Errorf("%s is not among yaml_valid_extensions", extension)
	}
	for name, definition := range groups.Named() {
		if _, err := inv.yamlGroup(name, definition, groups.Origin(name).Key); err != nil {
			return err
		}
	}
	return nil
}

func (inv *Inventory) yamlGroup(name string, definition value.Value, pos fault.Pos) (*Group, error) {
	sections, ok := definition.(*value.Dict)
	if !ok && definition != nil {
		inv.options.Warn(fmt.Sprintf("Skipping %q, which is not a valid group definition", name), pos)
		return nil, nil
	}
	group := inv.group(name)
	for key, section := range sections.Named() {
		pos := sections.Origin(key).Key
		if key != "vars" && key != "hosts" && key != "children" {
			inv.options.Warn(fmt.Sprintf("Skipping the key %q in the group %q: only vars, children and hosts are valid", key, name), pos)
			continue
		}
		entries, ok := section.(*value.Dict)
		if text, isText := section.(string); isText {
			entries = value.NewDict(text, nil)
		} else if !ok && section != nil {
			return nil, fault.At(pos, "%q of the group %q must be a mapping, not a %s", key, name, value.TypeName(section))
		}
		if err := inv.yamlSection(group, key, entries); err != nil {
			return nil, fault.Locate(pos, err)
		}
	}
	return group, nil
}

func (inv *Inventory) yamlSection(group *Group, kind string, entries *value.Dict) error {
	if kind == "vars" {
		return inv.setGroupVars(group, entries)
	}
	for name, definition := range entries.Named() {
		pos := entries.Origin(name).Key
		if kind == "children" {
			child, err := inv.yamlGroup(name, definition, pos)
			if child != nil {
				err = inv.adopt(group, child)
			}
			if err != nil {
				return fault.Locate(pos, err)
			}
			continue
		}
		vars, ok := definition.(*value.Dict)
		if !ok && value.Truth(definition) {
			return fault.At(pos, "the variables of the host %q must be a mapping", name)
		}
		if err := inv.addHosts(name, vars, group); err != nil {
			return fault.Locate(pos, err)
		}
	}
	return nil
}

// readTOML reads the same shape as YAML's, except that children is a list of names.
func (inv *Inventory) readTOML(text, path string) error {
	var tables map[string]any
	meta, err := toml.Decode(text, &tables)
	if err != nil {
		return err
	}
	order := map[string]int{}
	for i, key := range meta.Keys() {
		for n := range key {
			if name := strings.Join(key[:n+1], "\x00"); order[name] == 0 {
				order[name] = i + 1
			}
		}
	}
	groups, _ := inv.options.Loader.Trust(fromTOML(tables, "", order), fault.Pos{File: path}).(*value.Dict)
	if groups.Len() == 0 {
		return errors.New("the file is empty")
	}
	for name, definition := range groups.Named() {
		if sections, _ := definition.(*value.Dict); sections.List("children") != nil {
			children := value.NewDict()
			for _, child := range sections.List("children").All() {
				children.Set(child, nil)
			}
			sections.Set("children", children)
		}
		if _, err := inv.yamlGroup(name, definition, fault.Pos{File: path}); err != nil {
			return err
		}
	}
	return nil
}

func fromTOML(data any, prefix string, order map[string]int) value.Value {
	switch data := data.(type) {
	case int64:
		return int(data)
	case time.Time:
		return timeFromTOML(data)
	case []map[string]any:
		return listFromTOML(data, prefix, order)
	case []any:
		return listFromTOML(data, prefix, order)
	case map[string]any:
		dict := value.NewDict()
		for _, key := range slices.SortedFunc(maps.Keys(data), func(a, b string) int { return order[prefix+a] - order[prefix+b] }) {
			dict.Set(key, fromTOML(data[key], prefix+key+"\x00", order))
		}
		return dict
	}
	return data
}

// timeFromTOML tells TOML's four kinds apart by the zones that the library gives them.
func timeFromTOML(t time.Time) value.Value {
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	}
	switch t.Location().String() {
	case "date-local":
		return value.Date{Time: on(t.Date())}
	case "datetime-local":
		return value.DateTime{Time: on(t.Date())}
	case "time-local":
		return value.DateTime{Time: on(1900, time.January, 1), Clock: true}
	}
	return value.DateTime{Time: t, Zoned: true}
}

func listFromTOML[T any](items []T, prefix string, order map[string]int) *value.List {
	list := value.NewList()
	for _, item := range items {
		list.Append(fromTOML(item, prefix, order))
	}
	return list
}
