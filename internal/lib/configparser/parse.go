// Package configparser reads INI text as Python's module of that name does.
package configparser

import (
	"fmt"
	"slices"
	"strings"
)

// Default names the section whose options every other has too.
const Default = "DEFAULT"

// A Dialect holds the choices that Python's parser has.
type Dialect struct {
	KeepCase       bool // of the options' names
	BareNames      bool // an option may lack a value
	InlineComments bool // a ; after a space ends a line
}

// A File is its sections, in order.
type File []*Section

// A Section is the options under one heading.
type Section struct {
	Name    string
	Options []Option
	dialect Dialect
	index   map[string]int
}

// An Option is a name and its text as written.
type Option struct {
	Name, Text string
	Bare       bool
	Line       int
}

// An Error is a line that cannot be read.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse reads text. Its error is an *Error.
func (d Dialect) Parse(text string) (File, error) {
	p := &parser{Dialect: d, named: map[string]*Section{}}
	for raw := range strings.Lines(text) {
		p.line++
		if problem := p.read(raw); problem != "" {
			return nil, &Error{p.line, problem}
		}
	}
	p.endOption()
	return p.file, nil
}

type parser struct {
	Dialect
	file    File
	named   map[string]*Section
	section *Section
	line    int

	option *Option // the one that deeper lines continue
	lines  []string
	indent int
}

func (p *parser) read(raw string) (problem string) {
	line := strings.TrimSpace(raw)
	indent := strings.Index(raw, line)
	if p.InlineComments {
		line = withoutComment(line)
	}
	switch {
	case strings.TrimSpace(raw) == "":
		p.lines = append(p.lines, "")
	case line == "" || line[0] == '#' || line[0] == ';':
	case p.option != nil && indent > p.indent:
		p.lines = append(p.lines, line)
	case line[0] == '[' && strings.LastIndex(line, "]") > 1:
		return p.beginSection(line[1:strings.LastIndex(line, "]")])
	default:
		p.indent = indent
		return p.beginOption(line)
	}
	return ""
}

func withoutComment(line string) string {
	for _, start := range []string{" ;", "\t;"} {
		line, _, _ = strings.Cut(line, start)
	}
	return strings.TrimSpace(line)
}

func (p *parser) beginSection(name string) (problem string) {
	p.endOption()
	p.section = p.named[name]
	switch {
	case p.section == nil:
		p.section = &Section{Name: name, dialect: p.Dialect, index: map[string]int{}}
		p.named[name] = p.section
		p.file = append(p.file, p.section)
	case name != Default:
		return fmt.Sprintf("the section [%s] appears twice", name)
	}
	return ""
}

func (p *parser) beginOption(line string) (problem string) {
	p.endOption()
	separator := strings.IndexAny(line, "=:")
	switch {
	case p.section == nil:
		return "a setting comes before any section"
	case separator == 0 || separator < 0 && !p.BareNames:
		return "expected key = value"
	}
	name, text := line, ""
	if separator > 0 {
		name, text = strings.TrimSpace(line[:separator]), strings.TrimSpace(line[separator+1:])
	}
	p.option = &Option{Name: p.fold(name), Bare: separator < 0, Line: p.line}
	p.lines = []string{text}
	if _, twice := p.section.Get(name); twice {
		return fmt.Sprintf("%s.%s is set twice", p.section.Name, p.option.Name)
	}
	return ""
}

func (p *parser) endOption() {
	if p.option != nil {
		p.option.Text = strings.TrimRight(strings.Join(p.lines, "\n"), "\n")
		p.section.set(*p.option)
	}
	p.option = nil
}

func (d Dialect) fold(name string) string {
	if d.KeepCase {
		return name
	}
	return strings.ToLower(name)
}

// Section returns the options of a section over those of Default, or nil if there is none of that name.
func (f File) Section(name string) *Section {
	own := f.find(name)
	if own == nil {
		return nil
	}
	merged := &Section{Name: name, dialect: own.dialect, index: map[string]int{}}
	options := own.Options
	if defaults := f.find(Default); defaults != nil {
		options = slices.Concat(defaults.Options, options)
	}
	for _, option := range options {
		merged.set(option)
	}
	return merged
}

func (f File) find(name string) *Section {
	if i := slices.IndexFunc(f, func(s *Section) bool { return s.Name == name }); i >= 0 {
		return f[i]
	}
	return nil
}

// Get returns an option.
func (s *Section) Get(name string) (Option, bool) {
	i, ok := s.index[s.dialect.fold(name)]
	if !ok {
		return Option{}, false
	}
	return s.Options[i], true
}

func (s *Section) set(option Option) {
	if i, ok := s.index[option.Name]; ok {
		s.Options[i] = option
		return
	}
	s.index[option.Name] = len(s.Options)
	s.Options = append(s.Options, option)
}
