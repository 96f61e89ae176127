// Package argspec declares, checks and converts the arguments of a module or role, with Ansible's
// types and wording, and turns a module's result struct into a value.
package argspec

import (
	"fmt"
	"slices"

	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
)

// A Type is one of Ansible's argument types.
type Type string

// The types of an option.
const (
	Str     Type = "str"
	Bool    Type = "bool"
	Int     Type = "int"
	Float   Type = "float"
	List    Type = "list"
	Dict    Type = "dict"
	Path    Type = "path"
	Raw     Type = "raw"
	JSON    Type = "json"
	JSONArg Type = "jsonarg"
	Bytes   Type = "bytes"
	Bits    Type = "bits"
)

// A Spec is a set of options and the rules between them.
type Spec struct {
	Options []Option
	Rules
}

// An Option is one argument.
type Option struct {
	Name          string
	Aliases       []string
	Type          Type
	Elements      Type // of a list; empty leaves them as they are
	Required      bool
	NoLog         bool
	Default       value.Value
	Choices       []value.Value
	Doc           string
	Nested        *Spec // of a dict, or of each dict in a list
	ApplyDefaults bool  // an absent dict gets the defaults of Nested
}

// Rules say which options go together.
type Rules struct {
	MutuallyExclusive [][]string
	RequiredTogether  [][]string
	RequiredOneOf     [][]string
	RequiredIf        []RequiredIf
	RequiredBy        []RequiredBy
}

// RequiredIf asks for all of Needs, or with Any one of them, when Option equals Is.
type RequiredIf struct {
	Option string
	Is     value.Value
	Needs  []string
	Any    bool
}

// RequiredBy asks for all of Needs when Option is given.
type RequiredBy struct {
	Option string
	Needs  []string
}

// Option returns the option with this name or alias.
func (s Spec) Option(name string) (Option, bool) {
	for _, option := range s.Options {
		if option.Name == name || slices.Contains(option.Aliases, name) {
			return option, true
		}
	}
	return Option{}, false
}

// Known returns those of args that are options.
func (s Spec) Known(args *value.Dict) *value.Dict {
	known := value.NewDict()
	for name, given := range args.Named() {
		if _, ok := s.Option(name); ok {
			known.Set(name, given)
		}
	}
	return known
}

// Names returns every name and alias.
func (s Spec) Names() []string {
	var names []string
	for _, option := range s.Options {
		names = append(append(names, option.Name), option.Aliases...)
	}
	return names
}

// Invocation returns args as a module sees them: as given, and every option under its main name,
// converted, defaulted or null. Secrets are hidden.
func (s Spec) Invocation(args *value.Dict) *value.Dict {
	seen := args.Copy()
	valid, _ := s.Validate(args)
	for _, option := range s.Options { // as in Ansible, those with a value come first
		if v := valid.Get(option.Name); v != nil {
			seen.Set(option.Name, v)
		}
	}
	for _, option := range s.Options {
		seen.Set(option.Name, valid.Get(option.Name))
	}
	for name, v := range seen.Copy().Named() {
		if option, _ := s.Option(name); option.NoLog && v != nil {
			seen.Set(name, secret.HiddenArgument)
		}
	}
	seen.Delete("_tree")
	return seen
}

// Secrets returns the text of each no_log argument in args, which need not be valid.
func (s Spec) Secrets(args *value.Dict) []string {
	var secrets []string
	for _, option := range s.Options {
		if !option.NoLog && option.Nested == nil {
			continue
		}
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			v := args.Get(name)
			if option.NoLog {
				secrets = appendLeaves(secrets, v)
				continue
			}
			for _, item := range items(v) {
				if inner, err := toDict(item); err == nil {
					secrets = append(secrets, option.Nested.Secrets(inner)...)
				}
			}
		}
	}
	return secrets
}

func appendLeaves(leaves []string, v value.Value) []string {
	switch v := v.(type) {
	case nil, bool:
	case *value.List:
		for _, item := range v.Items() {
			leaves = appendLeaves(leaves, item)
		}
	case *value.Dict:
		for _, item := range v.All() {
			leaves = appendLeaves(leaves, item)
		}
	default:
		if text := value.Str(v); text != "" {
			leaves = append(leaves, text)
		}
	}
	return leaves
}

// items returns the elements of a list, nothing for nil, and otherwise v alone.
func items(v value.Value) []value.Value {
	switch v := v.(type) {
	case nil:
		return nil
	case *value.List:
		return v.Items()
	case value.Tuple:
		return v
	}
	return []value.Value{v}
}

func texts(v value.Value) []string {
	var all []string
	for _, item := range items(v) {
		all = append(all, value.Str(item))
	}
	return all
}

// FromValue reads options as a role's meta/argument_specs writes them. An unknown type is
// reported by Validate, when the option is used.
func FromValue(options *value.Dict) Spec {
	var spec Spec
	for name, v := range options.Named() {
		d, _ := v.(*value.Dict)
		flag := func(key string) bool {
			b, _ := value.Bool(d.Get(key))
			return b
		}
		option := Option{
			Name: name, Aliases: texts(d.Get("aliases")), Type: Type(d.Text("type")), Elements: Type(d.Text("elements")),
			Required: flag("required"), NoLog: flag("no_log"), ApplyDefaults: flag("apply_defaults"),
			Default: d.Get("default"), Choices: items(d.Get("choices")),
		}
		if option.Type == "" {
			option.Type = Str
		}
		if described := d.Dict("choices"); described != nil {
			option.Choices = nil
			for choice := range described.All() {
				option.Choices = append(option.Choices, choice)
			}
		}
		for i, line := range texts(d.Get("description")) {
			if i > 0 {
				option.Doc += "\n"
			}
			option.Doc += line
		}
		if inner := d.Dict("options"); inner != nil {
			nested := FromValue(inner)
			nested.Rules = RulesFromValue(d)
			option.Nested = &nested
		}
		spec.Options = append(spec.Options, option)
	}
	return spec
}

// RulesFromValue reads the keys mutually_exclusive and required_* of d.
func RulesFromValue(d *value.Dict) Rules {
	groups := func(key string) (all [][]string) {
		for _, group := range items(d.Get(key)) {
			all = append(all, texts(group))
		}
		return all
	}
	rules := Rules{
		MutuallyExclusive: groups("mutually_exclusive"),
		RequiredTogether:  groups("required_together"),
		RequiredOneOf:     groups("required_one_of"),
	}
	for _, rule := range items(d.Get("required_if")) {
		if parts := items(rule); len(parts) >= 3 {
			oneOf := len(parts) > 3 && value.Truth(parts[3])
			rules.RequiredIf = append(rules.RequiredIf, RequiredIf{value.Str(parts[0]), parts[1], texts(parts[2]), oneOf})
		}
	}
	for name, needs := range d.Dict("required_by").Named() {
		rules.RequiredBy = append(rules.RequiredBy, RequiredBy{name, texts(needs)})
	}
	return rules
}

// An UnsupportedError names arguments that no option accepts.
type UnsupportedError struct {
	Names     string // joined by commas
	Supported string
	Hint      string // a "did you mean", if there is one
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s. Supported parameters include: %s.", e.Names, e.Supported)
}

// For words the error as the named module does.
func (e *UnsupportedError) For(module string) string {
	text := fmt.Sprintf("Unsupported parameters for (%s) module: %s", module, e)
	if e.Hint != "" {
		text += " Hint: " + e.Hint
	}
	return text
}
