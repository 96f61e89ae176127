package syntax

import (
	"strings"
	"unicode"

	"fixpoint/internal/lib/pytext"
)

type kind uint8

const (
	endOfInput kind = iota
	textToken
	printStart
	printEnd
	blockStart
	blockEnd
	nameToken
	stringToken
	numberToken
	operatorToken
	commentStart     // never emitted
	lineStatement    // never emitted
	lineCommentStart // never emitted
)

type token struct {
	kind   kind
	text   string
	number any
	line   int
}

// The lexer splits a whole template into tokens, applying whitespace control as it goes.
type lexer struct {
	Options
	source string
	at     int
	line   int
	tokens []token
	next   [5]int // where each opener next occurs, so that no text is searched twice
}

func newLexer(source string, o Options) *lexer {
	source = pytext.EvenLineEnds(source)
	if !o.KeepTrailingNewline {
		source = strings.TrimSuffix(source, "\n")
	}
	return &lexer{Options: o, source: source, line: 1, next: [5]int{-1, -1, -1, -1, -1}}
}

func (l *lexer) rest() string { return l.source[l.at:] }

func (l *lexer) advance(n int) {
	l.line += strings.Count(l.source[l.at:l.at+n], "\n")
	l.at += n
}

func (l *lexer) take(prefix string) bool {
	found := strings.HasPrefix(l.rest(), prefix)
	if found {
		l.advance(len(prefix))
	}
	return found
}

func trimSpaceLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

func (l *lexer) skipSpace() { l.advance(len(l.rest()) - len(trimSpaceLeft(l.rest()))) }

func (l *lexer) emit(k kind, text string) {
	l.tokens = append(l.tokens, token{kind: k, text: text, line: l.line})
}

func (l *lexer) newlines(text string) string { return strings.ReplaceAll(text, "\n", l.Newline) }

func (l *lexer) template() {
	for l.at < len(l.source) {
		start, k, opener := l.nextOpener()
		l.textUpTo(start, k, opener)
		switch k {
		case printStart:
			l.emit(printStart, opener)
			l.tag(printEnd, l.VariableEnd)
		case blockStart:
			if !l.raw() {
				l.emit(blockStart, opener)
				l.tag(blockEnd, l.BlockEnd)
			}
		case commentStart:
			l.comment()
		case lineStatement:
			l.emit(blockStart, opener)
			l.tag(blockEnd, "\n")
		case lineCommentStart:
			comment, _, _ := strings.Cut(l.rest(), "\n")
			l.advance(len(comment))
		default:
		}
	}
	l.emit(endOfInput, "")
}

// nextOpener finds the nearest opening delimiter, and the longest of those that start there.
func (l *lexer) nextOpener() (start int, k kind, opener string) {
	kinds := [...]kind{printStart, blockStart, commentStart, lineStatement, lineCommentStart}
	start = len(l.source)
	for i, text := range [...]string{l.VariableStart, l.BlockStart, l.CommentStart, l.LineStatementPrefix, l.LineCommentPrefix} {
		if text == "" {
			continue
		}
		if l.next[i] < l.at {
			l.next[i] = l.find(text, kinds[i] == lineStatement)
		}
		at := l.next[i]
		longerHere := at == start && at < len(l.source) && len(text) > len(opener)
		if at < start || longerHere {
			start, k, opener = at, kinds[i], text
		}
	}
	return start, k, opener
}

func (l *lexer) find(text string, firstOnLine bool) int {
	for from := l.at; ; {
		i := strings.Index(l.source[from:], text)
		if i < 0 {
			return len(l.source)
		}
		if !firstOnLine {
			return from + i
		}
		if before := strings.TrimRight(l.source[:from+i], " \t\v"); before == "" || strings.HasSuffix(before, "\n") {
			return from + i
		}
		from += i + 1
	}
}

// textUpTo emits the text before an opener and moves past the opener and its sign.
func (l *lexer) textUpTo(start int, k kind, opener string) {
	text := l.source[l.at:start]
	end := start + len(opener)
	switch after := l.source[end:]; {
	case k == lineStatement || k == lineCommentStart:
		text = strings.TrimRight(text, " \t\v")
	case strings.HasPrefix(after, "-"):
		text = strings.TrimRightFunc(text, unicode.IsSpace)
		end++
	case strings.HasPrefix(after, "+"):
		end++
	case l.LstripBlocks && k == blockStart, l.LstripBlocks && k == commentStart:
		lineStart := strings.LastIndexByte(text, '\n') + 1
		wholeLine := lineStart > 0 || l.at == 0 || l.source[l.at-1] == '\n'
		if wholeLine && trimSpaceLeft(text[lineStart:]) == "" {
			text = text[:lineStart]
		}
	}
	if text != "" {
		l.emit(textToken, l.newlines(text))
	}
	l.advance(end - l.at)
}

// closeTag moves past a closing delimiter, if one is next, and the space that it removes.
func (l *lexer) closeTag(closer string, isBlock bool) bool {
	rest := l.rest()
	signed := rest != "" && strings.HasPrefix(rest[1:], closer)
	switch {
	case signed && rest[0] == '-':
		l.advance(1 + len(closer))
		l.skipSpace()
	case signed && rest[0] == '+' && isBlock:
		l.advance(1 + len(closer))
	case l.take(closer):
		if isBlock && l.TrimBlocks {
			l.take("\n")
		}
	default:
		return false
	}
	return true
}

func (l *lexer) comment() {
	end := strings.Index(l.rest(), l.CommentEnd)
	if end < 0 {
		failAt(l.line, "Missing end of comment tag")
	}
	if end > 0 && strings.ContainsAny(l.rest()[end-1:end], "+-") {
		end--
	}
	l.advance(end)
	l.closeTag(l.CommentEnd, true)
}

// onlyWord reports whether a block tag's text is just word, and where its closing delimiter starts.
func (l *lexer) onlyWord(text, word string) (int, bool) {
	rest, ok := strings.CutPrefix(trimSpaceLeft(text), word)
	rest = trimSpaceLeft(rest)
	return len(text) - len(rest), ok && strings.HasPrefix(withoutSign(rest), l.BlockEnd)
}

func withoutSign(text string) string {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[1:]
	}
	return text
}

func (l *lexer) raw() bool {
	n, ok := l.onlyWord(l.rest(), "raw")
	if !ok || l.rest()[n] == '+' {
		return false
	}
	l.advance(n)
	l.closeTag(l.BlockEnd, false)
	for from := l.at; ; {
		i := strings.Index(l.source[from:], l.BlockStart)
		if i < 0 {
			failAt(l.line, "Missing end of raw directive")
		}
		if n, ok := l.onlyWord(withoutSign(l.source[from+i+len(l.BlockStart):]), "endraw"); ok {
			l.textUpTo(from+i, blockStart, l.BlockStart)
			l.advance(n)
			l.closeTag(l.BlockEnd, true)
			return true
		}
		from += i + 1
	}
}

// tag reads tokens up to closer. A lone expression has no closer, and a line statement's is a newline.
func (l *lexer) tag(end kind, closer string) {
	var open []byte
	for {
		line := l.line
		if len(open) == 0 && l.atTagEnd(end, closer) {
			l.tokens = append(l.tokens, token{kind: end, text: closer, line: line})
			return
		}
		before := l.at
		l.skipSpace()
		if l.at > before {
			continue
		}
		if l.at == len(l.source) {
			return
		}
		l.word(end == printEnd && l.LiteralBackslashes)
		if last := l.tokens[len(l.tokens)-1]; last.kind == operatorToken {
			open = balance(open, last)
		}
	}
}

func (l *lexer) atTagEnd(end kind, closer string) bool {
	if closer != "\n" {
		return closer != "" && l.closeTag(closer, end == blockEnd)
	}
	rest := l.rest()
	space := rest[:len(rest)-len(trimSpaceLeft(rest))]
	n := strings.LastIndexByte(space, '\n') + 1
	if space == rest {
		n = len(rest)
	}
	l.advance(n)
	return n > 0 || rest == ""
}

func balance(open []byte, t token) []byte {
	const openers, closers = "([{", ")]}"
	if i := strings.IndexByte(openers, t.text[0]); i >= 0 {
		return append(open, closers[i])
	}
	switch {
	case !strings.Contains(closers, t.text):
		return open
	case len(open) == 0:
		failAt(t.line, "unexpected '%s'", t.text)
	case open[len(open)-1] != t.text[0]:
		failAt(t.line, "unexpected '%s', expected '%c'", t.text, open[len(open)-1])
	}
	return open[:len(open)-1]
}
