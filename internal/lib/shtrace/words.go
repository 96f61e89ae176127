package shtrace

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// These stand for any text, and for $? after a failure.
const (
	unknownText  = "$"
	failedStatus = "$failed"
)

// A variable that is not known has the last text that it may have been given.
type variable struct {
	text  string
	known bool
}

func (t *tracer) assign(name string, v variable) {
	old := t.variables[name]
	if t.reached() != Yes && old != v {
		t.world.Touch(old.text) // it may still be that
		v.known = false
	}
	t.variables[name] = v
}

func (t *tracer) assignNode(a *syntax.Assign) {
	v := t.text(a.Value)
	if a.Append || a.Index != nil || a.Array != nil {
		v.known = false
	}
	t.assign(a.Name.Value, v)
}

func (t *tracer) declare(c *syntax.DeclClause) {
	for _, a := range c.Args {
		if a.Name == nil {
			continue
		}
		name := a.Name.Value
		isLocal := c.Variant.Value == "local" && t.shadowed != nil
		if _, saved := t.shadowed[name]; isLocal && !saved {
			t.shadowed[name] = variable{text: t.variables[name].text, known: t.variables[name].known && t.reached() == Yes}
		}
		if !a.Naked {
			t.assignNode(a)
		} else if isLocal { // shells differ on whether it keeps its value
			t.variables[name] = variable{text: t.variables[name].text}
		}
		if c.Variant.Value == "export" {
			t.world.Touch(t.variables[name].text)
		}
	}
}

func (t *tracer) forgetAll() {
	for name, v := range t.variables {
		t.variables[name] = variable{text: v.text}
	}
}

// An expansion is the environment of some words. It notes whether all that they read is known.
type expansion struct {
	*tracer
	known bool
}

func (e *expansion) config() *expand.Config {
	return &expand.Config{
		Env: e,
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(w, e.substitute(c))
			return err
		},
		ProcSubst: func(c *syntax.ProcSubst) (string, error) {
			return e.substitute(&syntax.CmdSubst{Stmts: c.Stmts}), nil
		},
	}
}

func (e *expansion) substitute(c *syntax.CmdSubst) string {
	if len(c.Stmts) == 1 {
		call, ok := c.Stmts[0].Cmd.(*syntax.CallExpr)
		if ok && len(call.Args) == 3 && call.Args[0].Lit() == "command" && call.Args[1].Lit() == "-v" {
			if path := e.world.Locate(call.Args[2].Lit()); path != "" {
				return path
			}
		}
	}
	e.capture(c.Stmts...)
	e.known = false
	return unknownText
}

// Get implements expand.Environ.
func (e *expansion) Get(name string) expand.Variable {
	v, isSet := e.variables[name]
	given, inherited := e.environment[name]
	position, err := strconv.Atoi(name)
	switch {
	case isSet:
	case inherited:
		v = variable{given, true}
	case name == "IFS":
		return expand.Variable{}
	case name == "PWD": // it is asked for whatever the words are
		return expand.Variable{Set: true, Kind: expand.String, Str: unknownText}
	case name == "?" && e.status == No:
		v.text = failedStatus
	case e.args != nil && (name == "@" || name == "*"):
		return expand.Variable{Set: true, Kind: expand.Indexed, List: e.args}
	case e.args != nil && err == nil && position > len(e.args):
		return expand.Variable{}
	case e.args != nil && err == nil && position > 0:
		v = variable{e.args[position-1], true}
	default:
		v.text = unknownText
	}
	e.known = e.known && v.known
	return expand.Variable{Set: true, Kind: expand.String, Str: v.text}
}

// Each implements expand.Environ.
func (e *expansion) Each(func(string, expand.Variable) bool) { e.known = false }

func (t *tracer) fields(words []*syntax.Word) (fields []string, known bool) {
	e := &expansion{t, true}
	for _, word := range words {
		copied := *word // braces are split in place
		expanded, err := expand.Fields(e.config(), &copied)
		if err != nil { // such as an expansion that assigns
			t.forgetAll()
			expanded = []string{unknownText}
			e.known = false
		}
		fields = append(fields, expanded...)
	}
	isOpen := func(field string) bool {
		return pattern.HasMeta(field, 0) && field != "[" || strings.Contains(field, unknownText)
	}
	return fields, e.known && !slices.ContainsFunc(fields, isOpen)
}

func (t *tracer) text(word *syntax.Word) variable {
	e := &expansion{t, true}
	text, err := expand.Literal(e.config(), word)
	if err != nil {
		t.forgetAll()
		return variable{text: unknownText}
	}
	return variable{text, e.known && !strings.Contains(text, unknownText)}
}

func (t *tracer) matches(subject variable, word *syntax.Word) Truth {
	e := &expansion{t, subject.known}
	glob, err := expand.Pattern(e.config(), word)
	if err != nil || !e.known || strings.Contains(glob, "(") {
		return Maybe
	}
	expression, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return Maybe
	}
	matched, err := regexp.MatchString(expression, subject.text)
	if err != nil {
		return Maybe
	}
	return Is(matched)
}
