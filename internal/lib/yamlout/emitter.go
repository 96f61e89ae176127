package yamlout

import (
	"math"
	"strings"
	"unicode/utf8"
)

// An emitter lays nodes out. What it writes next depends on the column, and on what it last wrote.
type emitter struct {
	Style
	out        strings.Builder
	column     int
	indent     int // -1 at the root
	flowLevel  int
	afterSpace bool
	onlyIndent bool // the line so far holds nothing but indentation and its indicators
	openEnded  bool // the last scalar keeps its final blank lines, so the document needs an end
}

// A role is what a node is to its parent.
type role int

const (
	anyRole role = iota
	mappingMember
	simpleKey
)

const maxSimpleKey = 128

func newEmitter(s Style) *emitter {
	if s.Indent < 2 || s.Indent > 9 {
		s.Indent = 2
	}
	if s.Width < 0 {
		s.Width = math.MaxInt
	} else if s.Width <= 2*s.Indent {
		s.Width = 80
	}
	if s.LineBreak != "\r" && s.LineBreak != "\r\n" {
		s.LineBreak = "\n"
	}
	return &emitter{Style: s, indent: -1, afterSpace: true, onlyIndent: true}
}

func (e *emitter) document(root *node) string {
	if e.ExplicitStart || e.Canonical {
		e.indicator("---", true)
		if e.Canonical {
			e.startLine()
		}
	}
	e.node(root, anyRole)
	e.startLine()
	if e.ExplicitEnd || e.openEnded {
		e.indicator("...", true)
		e.startLine()
	}
	return e.out.String()
}

func (e *emitter) write(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
	e.afterSpace = false
	e.onlyIndent = false
}

func (e *emitter) breakLine() {
	e.out.WriteString(e.LineBreak)
	e.column = 0
	e.afterSpace = true
	e.onlyIndent = true
}

// startLine moves to the current indentation, on a new line unless this one is still free.
func (e *emitter) startLine() {
	indent := max(e.indent, 0)
	touchesIndicator := e.column == indent && !e.afterSpace
	if !e.onlyIndent || e.column > indent || touchesIndicator {
		e.breakLine()
	}
	e.write(strings.Repeat(" ", indent-e.column))
	e.afterSpace = true
	e.onlyIndent = true
}

func (e *emitter) indicator(text string, spaced bool) {
	if spaced && !e.afterSpace {
		e.write(" ")
	}
	e.write(text)
}

// lead starts a line with an indicator after which a nested collection may follow.
func (e *emitter) lead(text string) {
	e.startLine()
	e.write(text)
	e.onlyIndent = true
}

// deeper indents one level and returns the level to go back to.
func (e *emitter) deeper(flow bool) (outer int) {
	outer = e.indent
	e.indent = max(outer, 0)
	if outer >= 0 || flow {
		e.indent += e.Indent
	}
	return outer
}

func tagText(n *node) string {
	if n.tag[0] == '!' {
		return n.tag
	}
	return "!!" + n.tag
}

func (e *emitter) node(n *node, as role) {
	switch {
	case n.isScalar():
		e.scalar(n, as == simpleKey)
		return
	case n.written:
		e.indicator("*"+n.anchor, true)
		return
	case n.anchor != "":
		e.indicator("&"+n.anchor, true)
	}
	n.written = true
	if e.Canonical {
		e.indicator(tagText(n), true)
	}
	switch {
	case e.flowLevel > 0 || e.Canonical || n.flow || len(n.children) == 0:
		e.flowCollection(n)
	case n.tag == "seq":
		e.blockSequence(n, as)
	default:
		e.blockMapping(n)
	}
}

func (e *emitter) blockSequence(n *node, as role) {
	outer := e.indent
	if as == anyRole || e.onlyIndent {
		e.deeper(false)
	}
	for _, item := range n.children {
		e.lead("-")
		e.node(item, anyRole)
	}
	e.indent = outer
}

func isSimpleKey(n *node) bool {
	if !n.isScalar() {
		return len(n.children) == 0
	}
	return len(n.text) <= maxSimpleKey && !strings.ContainsFunc(n.text, isBreak)
}

func (e *emitter) blockMapping(n *node) {
	outer := e.deeper(false)
	for i := 0; i < len(n.children); i += 2 {
		if key := n.children[i]; isSimpleKey(key) {
			e.startLine()
			e.node(key, simpleKey)
			e.indicator(":", false)
		} else {
			e.lead("?")
			e.node(key, mappingMember)
			e.lead(":")
		}
		e.node(n.children[i+1], mappingMember)
	}
	e.indent = outer
}

func (e *emitter) wrap() {
	if e.Canonical || e.column > e.Width {
		e.startLine()
	}
}

func (e *emitter) flowCollection(n *node) {
	brackets, step := "[]", 1
	if n.tag == "map" {
		brackets, step = "{}", 2
	}
	e.indicator(brackets[:1], true)
	e.afterSpace = true
	outer := e.deeper(true)
	e.flowLevel++
	for i := 0; i < len(n.children); i += step {
		if i > 0 {
			e.write(",")
		}
		e.wrap()
		if step == 2 {
			e.flowKey(n.children[i])
		}
		e.node(n.children[i+step-1], anyRole)
	}
	e.flowLevel--
	e.indent = outer
	if e.Canonical && len(n.children) > 0 {
		e.write(",")
		e.startLine()
	}
	e.write(brackets[1:])
}

func (e *emitter) flowKey(key *node) {
	if !e.Canonical && isSimpleKey(key) {
		e.node(key, simpleKey)
		e.write(":")
		return
	}
	e.indicator("?", true)
	e.node(key, mappingMember)
	e.wrap()
	e.indicator(":", true)
}
