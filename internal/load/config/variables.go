package config

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed variables.tsv
var variables string

// Variables returns the names of the variables that override a setting, the strongest first.
func Variables(setting string) []string {
	_, rest, found := strings.Cut(variables, "\n"+setting+"\t")
	if !found {
		return nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	names := strings.Split(line, ",")
	slices.Reverse(names)
	return names
}

// Describe returns the setting that ansible-config calls name, or nil.
func (c *Config) Describe(name string) *Setting { return c.settings[name] }
