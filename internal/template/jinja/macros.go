package jinja

import (
	"slices"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja/syntax"
)

// A macro is a definition and the place where it was made.
type macro struct {
	*syntax.Macro
	source  *Source
	scope   *frame
	inherit *page
}

func (r *Run) define(m *syntax.Macro) *macro { return &macro{m, r.source, r.scope, r.inherit} }

func (m *macro) TypeName() string { return "Macro" }

func (m *macro) String() string { return "<Macro '" + m.Name + "'>" }

func (m *macro) Attr(name string) (Value, bool) {
	return NewDict("name", m.Name, "arguments", value.Tuple(Strings(m.Params).items),
		"catch_kwargs", m.Kwargs, "catch_varargs", m.Varargs, "caller", m.Caller).Get(name)
}

func (m *macro) call(c *Call) Value {
	r := c.Run
	scope := m.bind(c)
	return r.capture(scope, func() {
		r.source = m.source
		r.inherit = m.inherit
		for i, param := range m.Params {
			if _, given := scope.get(param); given {
				continue
			}
			if m.Defaults[i] == nil {
				scope.set(param, r.Undefined("parameter '"+param+"' was not provided"))
			} else {
				scope.set(param, r.eval(m.Defaults[i]))
			}
		}
		r.run(m.Body)
	})
}

func (m *macro) bind(c *Call) *frame {
	scope := &frame{parent: m.scope}
	positional := min(len(c.Args), len(m.Params))
	if m.Varargs {
		scope.set("varargs", value.Tuple(c.Args[positional:]))
	} else if positional < len(c.Args) {
		Fail("macro '%s' takes not more than %d argument(s)", m.Name, len(m.Params))
	}
	var kwargs *Dict
	if m.Kwargs {
		kwargs = NewDict()
		scope.set("kwargs", kwargs)
	}
	if m.Caller && !slices.Contains(m.Params, "caller") {
		scope.set("caller", c.Run.Undefined("No caller defined"))
	}
	for i, arg := range c.Args[:positional] {
		scope.set(m.Params[i], arg)
	}
	for i, name := range c.Names {
		switch {
		case slices.Contains(m.Params[positional:], name), name == "caller" && m.Caller:
			scope.set(name, c.Named[i])
		case m.Kwargs:
			kwargs.Set(name, c.Named[i])
		default:
			Fail("macro '%s' takes no keyword argument '%s'", m.Name, name)
		}
	}
	return scope
}
