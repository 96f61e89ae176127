package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/source"
)

// CheckRestrictions returns an error if the settings forbid something in a way that cannot be obeyed.
// No run may start then, though the settings can still be shown.
func (c *Config) CheckRestrictions() error { return errors.Join(c.refusals...) }

func (c *Config) noteUnsupported(s *Setting) {
	if !s.Unsupported || value.Equal(s.Value, s.Default) {
		return
	}
	c.Warnings = append(c.Warnings, fmt.Sprintf("The setting %s (%s) is not supported, and has no effect.", s.Name, s.Origin))
}

// readPluginFilters reads the list of modules that may not run. It skips, with a warning, the files that Ansible does.
func (c *Config) readPluginFilters() {
	path := cmp.Or(c.Text("PLUGIN_FILTERS_CFG"), "/etc/ansible/plugin_filters.yml")
	skip := func(why string) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("No module is rejected, because the plugin filter file %s %s.", path, why))
	}
	refuse := func(pos fault.Pos, why string) { c.refusals = append(c.refusals, fault.At(pos, "%s", why)) }
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if c.IsSet("PLUGIN_FILTERS_CFG") {
			skip("does not exist")
		}
		return
	} else if err != nil {
		c.refusals = append(c.refusals, fmt.Errorf("the plugin filter file: %w", err))
		return
	}
	data, err := source.ParseYAML(source.Text(text), path)
	if err != nil {
		skip("cannot be parsed: " + err.Error())
		return
	}
	const key = "module_rejectlist"
	filters, isMapping := data.(*value.Dict)
	switch {
	case isMapping && strings.TrimSpace(value.Str(filters.Get("filter_version"))) != "1.0":
		skip("lacks filter_version: '1.0'")
	case !filters.Has(key):
		refuse(fault.Pos{File: path, Line: 1}, "the plugin filter file has no "+key)
	case filters.Get(key) == nil:
		skip("has an empty " + key)
	case filters.List(key) == nil:
		refuse(filters.Origin(key).Key, key+" must be a list")
	default:
		for _, name := range filters.List(key).All() {
			c.RejectedModules = append(c.RejectedModules, value.Str(name))
		}
	}
	if slices.Contains(c.RejectedModules, "stat") {
		refuse(filters.Origin(key).Key, "stat cannot be rejected, since most modules that handle files do its work")
	}
}
