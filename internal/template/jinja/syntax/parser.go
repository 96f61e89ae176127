package syntax

import "cmp"

// MaxNesting is how deeply statements and expressions may nest.
const MaxNesting = 200

// Operators in a row nest in the tree too, but cost less to walk.
const maxChain = 5000

// Parse reads a template. Its error is an *Error.
func Parse(source string, o Options) (t *Template, err error) {
	defer recoverError(&err)
	l := newLexer(source, o)
	l.template()
	p := &parser{tokens: l.tokens, options: o, template: &Template{}}
	p.template.Body, _ = p.body()
	return p.template, nil
}

// ParseExpression reads an expression that has no delimiters around it. Its error is an *Error.
func ParseExpression(source string, o Options) (e Expr, err error) {
	defer recoverError(&err)
	l := newLexer(source, o)
	l.tag(printEnd, "")
	l.emit(endOfInput, "")
	p := &parser{tokens: l.tokens, options: o}
	e = p.expression()
	if p.peek().kind != endOfInput {
		p.fail("chunk after expression")
	}
	return e, nil
}

func recoverError(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

type parser struct {
	tokens   []token
	options  Options
	template *Template
	depth    int
	chain    int
	loops    int      // how many loops enclose this point
	macros   []*Macro // the macros that enclose this point
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) second() token { return p.tokens[min(1, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endOfInput {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (t token) is(word string) bool {
	isWord := t.kind == nameToken || t.kind == operatorToken
	return isWord && t.text == word
}

func (t token) String() string {
	return cmp.Or(map[kind]string{
		endOfInput: "end of template", textToken: "template data / text", stringToken: "string", numberToken: "number",
		printStart: "begin of print statement", printEnd: "end of print statement",
		blockStart: "begin of statement block", blockEnd: "end of statement block",
	}[t.kind], t.text)
}

func (p *parser) at(word string) bool { return p.peek().is(word) }

func (p *parser) take(word string) bool {
	found := p.at(word)
	if found {
		p.next()
	}
	return found
}

func (p *parser) fail(format string, args ...any) { failAt(p.peek().line, format, args...) }

func (p *parser) failExpecting(what string) {
	if p.peek().kind == endOfInput {
		p.fail("unexpected end of template, expected '%s'.", what)
	}
	p.fail("expected token '%s', got '%s'", what, p.peek())
}

func (p *parser) expect(word string) {
	if !p.take(word) {
		p.failExpecting(word)
	}
}

func (p *parser) expectKind(k kind) string {
	if p.peek().kind != k {
		p.failExpecting(token{kind: k, text: "name"}.String())
	}
	return p.next().text
}

func (p *parser) enter() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail("nested more than %d deep", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// link counts one more operator in the current tag.
func (p *parser) link() {
	p.chain++
	if p.chain > maxChain {
		p.fail("an expression has more than %d operators", maxChain)
	}
}
