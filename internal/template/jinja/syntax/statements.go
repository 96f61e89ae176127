package syntax

import (
	"slices"
	"strings"
)

// body reads statements up to one of the tags in ends, whose name it consumes and returns.
func (p *parser) body(ends ...string) (body []Stmt, end string) {
	p.enter()
	defer p.leave()
	opened := p.peek().line
	if len(ends) > 0 {
		p.take(":")
		p.expectKind(blockEnd)
	}
	for {
		t := p.next()
		p.chain = 0
		switch t.kind {
		case textToken:
			body = append(body, Stmt{t.line, &Text{t.text}})
		case printStart:
			body = append(body, Stmt{t.line, &Print{p.tuple(p.expression)}})
			p.expectKind(printEnd)
		case blockStart:
			if p.peek().kind != nameToken {
				p.fail("tag name expected")
			}
			tag := p.next().text
			if slices.Contains(ends, tag) {
				return body, tag
			}
			node := p.statement(tag)
			if node == nil {
				failAt(t.line, "Encountered unknown tag '%s'.%s", tag, lookingFor(ends))
			}
			body = append(body, Stmt{t.line, node})
			p.expectKind(blockEnd)
		default:
			if len(ends) > 0 {
				failAt(opened, "Unexpected end of template.%s", lookingFor(ends))
			}
			return body, ""
		}
	}
}

func lookingFor(ends []string) string {
	if len(ends) == 0 {
		return ""
	}
	return " Jinja was looking for the following tags: '" + strings.Join(ends, "' or '") + "'."
}

func (p *parser) until(end string) []Stmt {
	body, _ := p.body(end)
	return body
}

// statement reads what follows a tag's name, or returns nil for a tag that does not exist.
func (p *parser) statement(tag string) any {
	switch tag {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		return p.set()
	case "filter":
		return &Capture{Filter: p.filterChain(p.filter(nil)), Body: p.until("endfilter")}
	case "with":
		return p.with()
	case "autoescape":
		return &Autoescape{Enabled: p.expression(), Body: p.until("endautoescape")}
	case "macro":
		return p.macroBody(p.signature(p.expectKind(nameToken)), "endmacro")
	case "call":
		return p.callBlock()
	case "block":
		return p.block()
	case "extends":
		return &Extends{p.expression()}
	case "include":
		return p.include()
	case "import":
		node := &Import{Template: p.expression()}
		p.expect("as")
		node.As = p.expectKind(nameToken)
		node.WithContext = p.context(false)
		return node
	case "from":
		return p.from()
	case "print":
		return &Print{p.expression()}
	}
	return p.extension(tag)
}

func (p *parser) extension(tag string) any {
	isLoopControl := tag == "break" || tag == "continue"
	switch {
	case tag == "do" && p.options.Do:
		return &Do{p.tuple(p.expression)}
	case isLoopControl && p.options.LoopControls:
		if p.loops == 0 {
			p.fail("'%s' outside loop", tag)
		}
		return &Jump{Break: tag == "break"}
	}
	return nil
}

func (p *parser) ifStatement() *If {
	first := &If{}
	for node, branches := first, 0; ; branches++ {
		if branches > maxChain {
			p.fail("an if has more than %d branches", maxChain)
		}
		var end string
		node.Test = p.tuple(p.or)
		node.Then, end = p.body("elif", "else", "endif")
		if end == "else" {
			node.Else = p.until("endif")
		}
		if end != "elif" {
			return first
		}
		next := &If{}
		node.Else, node = []Stmt{{p.peek().line, next}}, next
	}
}

func (p *parser) forStatement() *For {
	node := &For{Target: p.target()}
	p.expect("in")
	node.Over = p.tuple(p.or)
	if p.take("if") {
		node.Test = p.expression()
	}
	node.Recursive = p.take("recursive")
	var end string
	p.loops++
	node.Body, end = p.body("endfor", "else")
	p.loops--
	if end == "else" {
		node.Else = p.until("endfor")
	}
	return node
}

func (p *parser) target() Expr {
	p.enter()
	defer p.leave()
	return p.tuple(func() Expr {
		if p.take("(") {
			inner := p.target()
			p.expect(")")
			return inner
		}
		name, ok := p.primary().(*Name)
		if !ok {
			p.fail("can only assign to a name")
		}
		if p.take(".") {
			return &Attribute{Of: name, Name: p.expectKind(nameToken)}
		}
		return name
	})
}

func (p *parser) set() any {
	target := p.target()
	if p.take("=") {
		return &Set{Target: target, Value: p.tuple(p.expression)}
	}
	return &Capture{Target: target, Filter: p.filterChain(nil), Body: p.until("endset")}
}

func (p *parser) filterChain(e Expr) Expr {
	for p.take("|") {
		p.link()
		e = p.filter(e)
	}
	return e
}

func (p *parser) with() *With {
	node := &With{}
	for p.peek().kind != blockEnd {
		if node.Targets != nil {
			p.expect(",")
		}
		node.Targets = append(node.Targets, p.target())
		p.expect("=")
		node.Values = append(node.Values, p.expression())
	}
	node.Body = p.until("endwith")
	return node
}

func (p *parser) signature(name string) *Macro {
	macro := &Macro{Name: name}
	p.expect("(")
	p.separated(")", func() {
		macro.Params = append(macro.Params, p.expectKind(nameToken))
		var fallback Expr
		if p.take("=") {
			fallback = p.expression()
		} else if n := len(macro.Defaults); n > 0 && macro.Defaults[n-1] != nil {
			p.fail("non-default argument follows default argument")
		}
		macro.Defaults = append(macro.Defaults, fallback)
	})
	return macro
}

func (p *parser) macroBody(macro *Macro, end string) *Macro {
	loops := p.loops
	p.macros = append(p.macros, macro)
	p.loops = 0
	macro.Body = p.until(end)
	p.macros = p.macros[:len(p.macros)-1]
	p.loops = loops
	return macro
}

func (p *parser) callBlock() *CallBlock {
	caller := &Macro{Name: "caller"}
	if p.at("(") {
		caller = p.signature("caller")
	}
	call, ok := p.expression().(*Call)
	if !ok {
		p.fail("expected call")
	}
	return &CallBlock{Call: call, Caller: p.macroBody(caller, "endcall")}
}

func (p *parser) block() *Block {
	block := &Block{Name: p.expectKind(nameToken), Scoped: p.take("scoped"), Required: p.take("required")}
	if p.template.Blocks[block.Name] != nil {
		p.fail("block '%s' defined twice", block.Name)
	}
	if p.template.Blocks == nil {
		p.template.Blocks = map[string]*Block{}
	}
	p.template.Blocks[block.Name] = block
	block.Body = p.until("endblock")
	p.take(block.Name)
	return block
}

func (p *parser) include() *Include {
	node := &Include{Template: p.expression()}
	if p.take("ignore") {
		p.expect("missing")
		node.IgnoreMissing = true
	}
	node.WithContext = p.context(true)
	return node
}

func (p *parser) atContext() bool {
	atPreposition := p.at("with") || p.at("without")
	return atPreposition && p.second().is("context")
}

// context reads "with context" or "without context".
func (p *parser) context(fallback bool) bool {
	if !p.atContext() {
		return fallback
	}
	with := p.next().is("with")
	p.next()
	return with
}

func (p *parser) from() *Import {
	node := &Import{Template: p.expression()}
	p.expect("import")
	for more := true; more && !p.atContext(); more = p.take(",") {
		name := p.expectKind(nameToken)
		if strings.HasPrefix(name, "_") {
			p.fail("names starting with an underline can not be imported")
		}
		alias := name
		if p.take("as") {
			alias = p.expectKind(nameToken)
		}
		node.Names = append(node.Names, name)
		node.Aliases = append(node.Aliases, alias)
	}
	node.WithContext = p.context(false)
	return node
}
