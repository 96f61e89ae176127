package yamlout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// isPrintable is libyaml's idea, which leaves out everything beyond the basic plane.
func isPrintable(r rune) bool {
	switch {
	case r == '\n', r >= ' ' && r <= '~', r >= 0xa0 && r <= 0xd7ff:
		return true
	}
	return r >= 0xe000 && r <= 0xfffd && r != 0xfeff
}

type text []rune

// at returns character i, or 0 beyond either end.
func (t text) at(i int) rune {
	if i < 0 || i >= len(t) {
		return 0
	}
	return t[i]
}

func (t text) hasPair(first, second func(rune) bool) bool {
	for i := 1; i < len(t); i++ {
		if first(t[i-1]) && second(t[i]) {
			return true
		}
	}
	return false
}

// readsAsMarkup reports whether t, without quotes, would hold one of YAML's indicators.
func (t text) readsAsMarkup(inFlow bool) bool {
	if start := string(t[:min(3, len(t))]); start == "---" || start == "..." || strings.ContainsRune("#,[]{}&*!|>'\"%@`", t[0]) {
		return true
	}
	for i, r := range t {
		beforeSpace := i == len(t)-1 || t[i+1] == ' '
		flowIndicator := inFlow && strings.ContainsRune(",?[]{}:", r)
		startsComment := r == '#' && t.at(i-1) == ' '
		endsKey := beforeSpace && r == ':'
		startsEntry := beforeSpace && i == 0 && strings.ContainsRune("?-", r)
		if flowIndicator || startsComment || endsKey || startsEntry {
			return true
		}
	}
	return false
}

// chooseStyle returns the style that was asked for, or the next that can hold the text.
func (e *emitter) chooseStyle(n *node, t text, isKey bool) byte {
	isSpace := func(r rune) bool { return r == ' ' }
	multiline := slices.ContainsFunc(t, isBreak)
	multilineKey := isKey && multiline
	needsEscapes := t.hasPair(isSpace, isBreak) || slices.ContainsFunc(t, func(r rune) bool { return !isPrintable(r) })
	if e.Canonical || multilineKey || needsEscapes {
		return '"'
	}
	switch n.style {
	case '"':
		return '"'
	case '|', '>':
		if len(t) == 0 || t.at(len(t)-1) == ' ' || e.flowLevel > 0 || isKey {
			return '"'
		}
		return n.style
	case 0:
		trimmed := len(t) > 0 && t[0] != ' ' && t[len(t)-1] != ' '
		changesType := n.tag == "str" && notText().MatchString(n.text)
		if trimmed && !multiline && !changesType && !t.readsAsMarkup(e.flowLevel > 0) {
			return 0
		}
	}
	if t.hasPair(isBreak, isSpace) {
		return '"'
	}
	return '\''
}

func (e *emitter) scalar(n *node, isKey bool) {
	t := text(n.text)
	style := e.chooseStyle(n, t, isKey)
	if e.Canonical || n.tag == "binary" || n.tag == "!vault" {
		e.indicator(tagText(n), true)
	} else if n.tag != "str" && style != 0 {
		e.indicator("!", true)
	}
	outer := e.deeper(true)
	switch style {
	case 0:
		e.indicator("", true)
		e.folding(t, !isKey, false)
	case '\'':
		e.indicator("'", true)
		e.folding(t, !isKey, true)
		e.write("'")
	case '"':
		e.doubleQuoted(t, !isKey)
	default:
		e.blockScalar(t, style)
	}
	e.indent = outer
}

func (e *emitter) writeBreak(r rune) {
	if r == '\n' {
		e.breakLine()
	} else {
		e.write(string(r))
		e.column = 0
		e.afterSpace = true
		e.onlyIndent = true
	}
}

// canFold reports whether the space at i may become a line break.
func (e *emitter) canFold(t text, i int) bool {
	return e.column > e.Width && i > 0 && i < len(t)-1 && t[i-1] != ' '
}

// folding writes plain or single-quoted text.
func (e *emitter) folding(t text, mayBreak, quoted bool) {
	for i, r := range t {
		switch {
		case r == ' ' && mayBreak && e.canFold(t, i) && t[i+1] != ' ':
			e.startLine()
		case isBreak(r):
			if r == '\n' && !isBreak(t.at(i-1)) {
				e.breakLine()
			}
			e.writeBreak(r)
			if !isBreak(t.at(i + 1)) {
				e.startLine()
			}
		case r == '\'' && quoted:
			e.write("''")
		default:
			e.write(string(r))
		}
	}
}

func (e *emitter) doubleQuoted(t text, mayBreak bool) {
	const escaped, letters = "\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029", `0abtnvfre"\NLP`
	e.indicator(`"`, true)
	for i, r := range t {
		switch known := slices.Index(text(escaped), r); {
		case known >= 0:
			e.write(`\` + letters[known:known+1])
		case r == ' ' && mayBreak && e.canFold(t, i):
			e.startLine()
			if t[i+1] == ' ' {
				e.write(`\`)
			}
		case isPrintable(r):
			e.write(string(r))
		case r <= 0xff:
			e.write(fmt.Sprintf(`\x%02X`, r))
		case r <= 0xffff:
			e.write(fmt.Sprintf(`\u%04X`, r))
		default:
			e.write(fmt.Sprintf(`\U%08X`, r))
		}
	}
	e.write(`"`)
}

func (e *emitter) blockHeader(t text, style byte) {
	e.indicator(string(style), true)
	if t[0] == ' ' || isBreak(t[0]) {
		e.write(strconv.Itoa(e.Indent))
	}
	last := len(t) - 1
	lastLineEmpty := last == 0 || isBreak(t[last-1])
	e.openEnded = isBreak(t[last]) && lastLineEmpty
	if e.openEnded {
		e.write("+")
	} else if !isBreak(t[last]) {
		e.write("-")
	}
	e.breakLine()
	e.afterSpace = true
}

func (e *emitter) blockScalar(t text, style byte) {
	e.blockHeader(t, style)
	folded := style == '>'
	indented := true
	for i, r := range t {
		atLineStart := i == 0 || isBreak(t[i-1])
		if isBreak(r) {
			if folded && r == '\n' && !atLineStart && !indented {
				// A single break would be read as a space, unless an indented line follows.
				if next := slices.IndexFunc(t[i:], func(r rune) bool { return !isBreak(r) }); next >= 0 && !isBlank(t[i+next]) {
					e.breakLine()
				}
			}
			e.writeBreak(r)
			continue
		}
		if atLineStart {
			e.startLine()
			indented = isBlank(r)
		}
		if folded && !atLineStart && r == ' ' && t.at(i+1) != ' ' && e.column > e.Width {
			e.startLine()
		} else {
			e.write(string(r))
		}
	}
}
