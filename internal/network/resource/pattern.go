// Package resource is the engine of resource modules. A resource declares its lines as patterns, and
// from those come its arguments, its parsing, its rendering and the commands for each state.
//
// A pattern is made of these, where a path leads into the resource's data:
//
//	word                 itself
//	<path> <path:type>   a value; see the types in capture.go. A type such as a|b lists choices.
//	{path} {path=value}  no text, but holds only if the path is true, or has that value
//	{path?}              as {path}, but rendering does not insist on it
//	[a | b]  (a | b)     at most one of these; exactly one. Neighbouring [ ] parse in any order.
//
// A path that starts with ^ belongs to the list item around the current one.
package resource

import (
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
)

// A Pattern is the shape of a configuration line.
type Pattern []node

type node struct {
	word     string
	path     string
	kind     string      // of a capture
	constant value.Value // makes it one that has no text
	lenient  bool
	choices  []Pattern
	optional bool
}

// Compile reads a pattern, which must be well formed.
func Compile(text string) Pattern {
	spaced := strings.NewReplacer("[", " [ ", "]", " ] ", "(", " ( ", ")", " ) ", "{", " {").Replace(text)
	choices, _ := compileChoices(strings.Fields(spaced))
	return Pattern{{choices: choices}}
}

func compileChoices(tokens []string) (choices []Pattern, rest []string) {
	var current Pattern
	for len(tokens) > 0 {
		token := tokens[0]
		tokens = tokens[1:]
		switch token[0] {
		case ']', ')':
			return append(choices, current), tokens
		case '|':
			choices, current = append(choices, current), nil
		case '[', '(':
			group := node{optional: token == "["}
			group.choices, tokens = compileChoices(tokens)
			current = append(current, group)
		case '<':
			path, kind, _ := strings.Cut(token[1:len(token)-1], ":")
			current = append(current, node{path: path, kind: kind})
		case '{':
			current = append(current, constantNode(token[1:len(token)-1]))
		default:
			current = append(current, node{word: token})
		}
	}
	return append(choices, current), nil
}

func constantNode(text string) node {
	text, lenient := strings.CutSuffix(text, "?")
	path, constant, given := strings.Cut(text, "=")
	if given && constant != "false" {
		return node{path: path, constant: constant}
	}
	return node{path: path, constant: !given, lenient: lenient}
}

type binding struct {
	path  string
	value value.Value
}

// match tries the pattern on the start of words, and calls then with what is left, until that succeeds.
func (p Pattern) match(words []string, bound []binding, then func([]string, []binding) bool) bool {
	if len(p) == 0 {
		return then(words, bound)
	}
	switch n := p[0]; {
	case n.optional:
		run := slices.IndexFunc(append(slices.Clip(p), node{}), func(n node) bool { return !n.optional })
		for i, group := range p[:run] {
			others := slices.Delete(slices.Clone(p), i, i+1)
			if (Pattern{{choices: group.choices}}).match(words, bound, func(rest []string, bound []binding) bool {
				return len(rest) < len(words) && others.match(rest, bound, then)
			}) {
				return true
			}
		}
		return p[run:].match(words, bound, then)
	case n.choices != nil:
		return slices.ContainsFunc(n.choices, func(choice Pattern) bool {
			return choice.match(words, bound, func(rest []string, bound []binding) bool { return p[1:].match(rest, bound, then) })
		})
	case n.constant != nil:
		return p[1:].match(words, append(slices.Clip(bound), binding{n.path, n.constant}), then)
	case len(words) == 0:
		return false
	case n.word != "":
		return strings.EqualFold(words[0], n.word) && p[1:].match(words[1:], bound, then)
	default:
		v, used := read(n.kind, words)
		return used > 0 && p[1:].match(words[used:], append(slices.Clip(bound), binding{n.path, v}), then)
	}
}

// Parse returns the data in a line, or nil if it has another shape. outer holds the paths with ^.
func (p Pattern) Parse(line string) (data, outer *value.Dict) {
	words := strings.Fields(line)
	p.match(words, nil, func(rest []string, bound []binding) bool {
		if len(rest) > 0 {
			return false
		}
		data, outer = value.NewDict(), value.NewDict()
		for _, b := range bound {
			if free, ok := b.value.(freeText); ok {
				b.value = lastWords(line, int(free))
			}
			if path, isOuter := strings.CutPrefix(b.path, "^"); isOuter {
				Put(outer, path, b.value)
			} else {
				Put(data, path, b.value)
			}
		}
		return true
	})
	return data, outer
}

// A Line is a rendered pattern.
type Line struct {
	Text      string
	Canonical string   // the same for all spellings
	used      []string // the paths that it says something about
}

// Render returns the line for data, if data has what the pattern needs.
func (p Pattern) Render(data, outer *value.Dict) (line Line, ok bool) {
	for _, n := range p {
		part, ok := n.render(data, outer)
		if !ok {
			return Line{}, false
		}
		line.Text = strings.TrimSpace(line.Text + " " + part.Text)
		line.Canonical = strings.TrimSpace(line.Canonical + " " + part.Canonical)
		line.used = append(line.used, part.used...)
	}
	return line, true
}

func (n node) render(data, outer *value.Dict) (Line, bool) {
	if n.word != "" {
		return Line{Text: n.word, Canonical: n.word}, true
	}
	for _, choice := range n.choices {
		if line, ok := choice.Render(data, outer); ok {
			return line, true
		}
	}
	if n.choices != nil {
		return Line{}, n.optional
	}
	v := Get(data, n.path)
	if path, isOuter := strings.CutPrefix(n.path, "^"); isOuter {
		v = Get(outer, path)
	}
	if n.constant != nil {
		mayBeUnset := n.lenient && v == nil
		return Line{used: []string{n.path}}, v == n.constant || mayBeUnset
	} else if v == nil || v == "" {
		return Line{}, false
	}
	text, canonical, ok := write(n.kind, value.Str(v))
	return Line{text, canonical, []string{n.path}}, ok
}

// Declare adds the pattern's paths to spec, as options.
func (p Pattern) Declare(spec, outer *argspec.Spec) {
	for _, n := range p {
		for _, choice := range n.choices {
			choice.Declare(spec, outer)
		}
		if n.path == "" {
			continue
		}
		path, isOuter := strings.CutPrefix(n.path, "^")
		holder := spec
		if isOuter {
			holder = outer
		}
		option := Option(holder, path)
		choices := strings.Split(n.kind, "|")
		switch constant := n.constant.(type) {
		case bool:
			option.Type = argspec.Bool
		case string:
			choices = []string{constant, constant}
		}
		if n.kind == "int" {
			option.Type = argspec.Int
		}
		for i := 0; i < len(choices) && len(choices) > 1; i++ {
			if !slices.Contains(option.Choices, value.Value(choices[i])) {
				option.Choices = append(option.Choices, choices[i])
			}
		}
	}
}

// Option returns the option at a path, making it and those around it if need be.
func Option(spec *argspec.Spec, path string) *argspec.Option {
	name, rest, nested := strings.Cut(path, ".")
	i := slices.IndexFunc(spec.Options, func(o argspec.Option) bool { return o.Name == name })
	if i < 0 {
		i = len(spec.Options)
		spec.Options = append(spec.Options, argspec.Option{Name: name, Type: argspec.Str})
	}
	option := &spec.Options[i]
	if !nested {
		return option
	} else if option.Nested == nil {
		option.Type = argspec.Dict
		option.Nested = &argspec.Spec{}
	}
	return Option(option.Nested, rest)
}

// ListOption makes the option at a path a list of mappings, and returns their spec.
func ListOption(spec *argspec.Spec, path string) *argspec.Spec {
	option := Option(spec, path)
	if option.Nested == nil {
		option.Type = argspec.List
		option.Elements = argspec.Dict
		option.Nested = &argspec.Spec{}
	}
	return option.Nested
}

// Get returns the value at a path, or nil.
func Get(data *value.Dict, path string) value.Value {
	if name, rest, nested := strings.Cut(path, "."); nested {
		return Get(data.Dict(name), rest)
	}
	return data.Get(path)
}

// Put sets the value at a path.
func Put(data *value.Dict, path string, v value.Value) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		data.Set(name, v)
		return
	}
	inner := data.Dict(name).Copy()
	Put(inner, rest, v)
	data.Set(name, inner)
}

// Items returns the mappings in a list.
func Items(list value.Value) (items []*value.Dict) {
	known, _ := list.(*value.List)
	for _, item := range known.All() {
		if item, ok := item.(*value.Dict); ok {
			items = append(items, item)
		}
	}
	return items
}

// Unsaid returns a path in data that no line expresses, or "". False and the keys in except need none.
func Unsaid(data *value.Dict, prefix string, lines []Line, except ...string) string {
	for name, v := range data.Named() {
		path := prefix + name
		if inner, ok := v.(*value.Dict); ok && !slices.Contains(except, path) {
			if path := Unsaid(inner, path+".", lines, except...); path != "" {
				return path
			}
		} else if _, isList := v.(*value.List); !isList && v != false && v != "" && v != nil && name != "set" && name != "enable" &&
			!slices.Contains(except, path) && !slices.ContainsFunc(lines, func(line Line) bool { return slices.Contains(line.used, path) }) {
			return path + ": " + strconv.Quote(value.Str(v))
		}
	}
	return ""
}
