package syntax

import (
	"slices"

	"fixpoint/internal/core/value"
)

func (p *parser) expression() Expr {
	p.enter()
	defer p.leave()
	e := p.or()
	for p.take("if") {
		p.link()
		choice := &Choice{Then: e, Test: p.or()}
		if p.take("else") {
			choice.Else = p.expression()
		}
		e = choice
	}
	return e
}

func (p *parser) or() Expr {
	e := p.and()
	for p.take("or") {
		p.link()
		e = &Logic{Left: e, Right: p.and()}
	}
	return e
}

func (p *parser) and() Expr {
	e := p.not()
	for p.take("and") {
		p.link()
		e = &Logic{And: true, Left: e, Right: p.not()}
	}
	return e
}

func (p *parser) not() Expr {
	if p.take("not") {
		p.link()
		return &Unary{Op: "not", Of: p.not()}
	}
	first := p.binary(0)
	var chain Compare
	for op := p.comparison(); op != ""; op = p.comparison() {
		chain.Ops = append(chain.Ops, op)
		chain.Operands = append(chain.Operands, p.binary(0))
	}
	if chain.Ops == nil {
		return first
	}
	return &Compare{Ops: chain.Ops, Operands: append([]Expr{first}, chain.Operands...)}
}

func (p *parser) comparison() string {
	if p.at("not") && p.second().is("in") {
		p.next()
		p.next()
		return "not in"
	}
	if slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.at) {
		return p.next().text
	}
	return ""
}

func precedence(t token) int {
	if t.kind == operatorToken {
		switch t.text {
		case "+", "-":
			return 1
		case "~":
			return 2
		case "*", "/", "//", "%":
			return 3
		case "**":
			return 4
		}
	}
	return 0
}

// binary reads operators that bind tighter than floor. All group to the left, even **.
func (p *parser) binary(floor int) Expr {
	e := p.filters(p.unary())
	for level := precedence(p.peek()); level > floor; level = precedence(p.peek()) {
		p.link()
		e = &Binary{Op: p.next().text, Left: e, Right: p.binary(level)}
	}
	return e
}

func (p *parser) unary() Expr {
	if p.at("-") || p.at("+") {
		p.link()
		return &Unary{Op: p.next().text, Of: p.unary()}
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() Expr {
	t := p.next()
	switch {
	case t.kind == nameToken:
		return p.name(t)
	case t.kind == numberToken:
		return &Literal{t.number}
	case t.kind == stringToken:
		for p.peek().kind == stringToken {
			p.link()
			t.text += p.next().text
		}
		if value.HasMarkup(t.text) {
			return &Embedded{t.text}
		}
		return &Literal{t.text}
	case t.is("("):
		if p.take(")") {
			return &Tuple{}
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case t.is("["):
		list := &List{}
		p.separated("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case t.is("{"):
		dict := &Dict{}
		p.separated("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.expect(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	case t.kind == printEnd || t.kind == blockEnd:
		failAt(t.line, "Expected an expression, got '%s'", t)
	}
	failAt(t.line, "unexpected '%s'", t)
	return nil
}

func (p *parser) name(t token) Expr {
	switch t.text {
	case "true", "True":
		return &Literal{true}
	case "false", "False":
		return &Literal{false}
	case "none", "None":
		return &Literal{nil}
	}
	for _, macro := range p.macros {
		macro.Varargs = macro.Varargs || t.text == "varargs"
		macro.Kwargs = macro.Kwargs || t.text == "kwargs"
		macro.Caller = macro.Caller || t.text == "caller"
	}
	return &Name{Name: t.text, Line: t.line}
}

// separated reads items divided by commas, and then end.
func (p *parser) separated(end string, item func()) {
	for first := true; !p.take(end); first = false {
		if !first {
			p.expect(",")
			if p.take(end) {
				return
			}
		}
		chain := p.chain // items are siblings, so they do not deepen the tree
		item()
		p.chain = chain
	}
}

// tuple reads one item, or several divided by commas.
func (p *parser) tuple(item func() Expr) Expr {
	first := item()
	if !p.at(",") {
		return first
	}
	tuple := &Tuple{Items: []Expr{first}}
	for p.take(",") {
		if k := p.peek().kind; k == printEnd || k == blockEnd || p.at(")") || p.at("in") {
			break
		}
		tuple.Items = append(tuple.Items, item())
	}
	return tuple
}

func (p *parser) postfix(e Expr) Expr {
	for {
		switch {
		case p.take("."):
			if p.peek().kind == numberToken {
				e = &Index{Of: e, Key: &Literal{p.next().number}}
			} else {
				e = &Attribute{Of: e, Name: p.expectKind(nameToken)}
			}
		case p.take("["):
			e = p.subscript(e)
			p.expect("]")
		case p.at("("):
			e = &Call{Callee: e, Args: p.args()}
		default:
			return e
		}
		p.link()
	}
}

func (p *parser) subscript(of Expr) Expr {
	part := func() Expr {
		if p.at(":") || p.at("]") {
			return nil
		}
		return p.expression()
	}
	slice := &Slice{Of: of}
	if !p.at(":") {
		slice.Start = p.tuple(p.expression)
	}
	if !p.take(":") {
		return &Index{Of: of, Key: slice.Start}
	}
	slice.Stop = part()
	if p.take(":") {
		slice.Step = part()
	}
	return slice
}

func (p *parser) args() Args {
	args := Args{Line: p.peek().line}
	if !p.take("(") {
		return args
	}
	p.separated(")", func() {
		switch {
		case args.DoubleStar != nil:
			p.fail("invalid syntax for function call expression")
		case p.take("**"):
			args.DoubleStar = p.expression()
		case args.Star == nil && p.take("*"):
			args.Star = p.expression()
		case p.peek().kind == nameToken && p.second().is("="):
			if slices.Contains(args.Names, p.peek().text) {
				p.fail("keyword argument repeated: %s", p.peek().text)
			}
			args.Names = append(args.Names, p.next().text)
			p.next()
			args.Named = append(args.Named, p.expression())
		case args.Star != nil || args.Names != nil:
			p.fail("invalid syntax for function call expression")
		default:
			args.Positional = append(args.Positional, p.expression())
		}
	})
	return args
}

func (p *parser) filters(e Expr) Expr {
	for {
		switch {
		case p.take("|"):
			e = p.filter(e)
		case p.take("is"):
			e = p.test(e)
		case p.at("("):
			e = &Call{Callee: e, Args: p.args()}
		default:
			return e
		}
		p.link()
	}
}

func (p *parser) dottedName() string {
	name := p.expectKind(nameToken)
	for p.take(".") {
		p.link()
		name += "." + p.expectKind(nameToken)
	}
	return name
}

func (p *parser) filter(of Expr) Expr { return &Filter{Of: of, Name: p.dottedName(), Args: p.args()} }

func (p *parser) test(of Expr) Expr {
	negated := p.take("not")
	test := &Filter{Of: of, Name: p.dottedName(), IsTest: true, Args: Args{Line: p.peek().line}}
	switch t := p.peek(); {
	case t.is("("):
		test.Args = p.args()
	case t.is("is"):
		p.fail("You cannot chain multiple tests with is")
	case t.is("else") || t.is("or") || t.is("and"):
	case t.kind == nameToken || t.kind == stringToken || t.kind == numberToken || t.is("[") || t.is("{"):
		test.Positional = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{Op: "not", Of: test}
	}
	return test
}
