package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/charname"
	"fixpoint/internal/lib/pytext"
)

// word reads one name, number, string or operator.
func (l *lexer) word(literalBackslashes bool) {
	rest := l.rest()
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first == '"' || first == '\'':
		l.quoted(literalBackslashes)
	case first >= '0' && first <= '9':
		l.number()
	case first == '_' || unicode.IsLetter(first):
		after := strings.TrimLeftFunc(rest, func(r rune) bool {
			return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		})
		l.emitNext(nameToken, len(rest)-len(after))
	case len(rest) > 1 && isLongOperator(rest[:2]):
		l.emitNext(operatorToken, 2)
	case strings.ContainsRune("+-/*%~[](){}><=.:|,;", first):
		l.emitNext(operatorToken, 1)
	default:
		failAt(l.line, "unexpected char %s at %d", value.Repr(string(first)), l.at)
	}
}

func isLongOperator(text string) bool {
	return text == "//" || text == "**" || text == "==" || text == "!=" || text == ">=" || text == "<="
}

func (l *lexer) emitNext(k kind, n int) {
	l.emit(k, l.rest()[:n])
	l.advance(n)
}

// digitsEnd returns where a run of digits from i ends; single underscores may divide them.
func digitsEnd(text string, i int, digits string) int {
	isDigit := func(i int) bool { return i < len(text) && strings.IndexByte(digits, text[i]) >= 0 }
	start := i
	isDivider := func(i int) bool { return i > start && isDigit(i+1) && text[i] == '_' }
	for isDigit(i) || isDivider(i) {
		i++
	}
	return i
}

func (l *lexer) number() {
	const decimal = "0123456789"
	text := l.rest()
	whole := digitsEnd(text, 0, decimal)
	end := whole
	if l.at == 0 || l.source[l.at-1] != '.' { // a.0.1 is two indexes
		end = floatEnd(text, whole)
	}
	var number any
	if end > whole {
		number, _ = strconv.ParseFloat(strings.ReplaceAll(text[:end], "_", ""), 64) // too large is infinity
	} else {
		if text[0] == '0' {
			end = zeroEnd(text)
		}
		var err error
		number, err = value.ParseInt(text[:end], 0)
		if err != nil {
			failAt(l.line, "%v", err)
		}
	}
	l.emitNext(numberToken, end)
	l.tokens[len(l.tokens)-1].number = number
}

func floatEnd(text string, end int) int {
	const decimal = "0123456789"
	if strings.HasPrefix(text[end:], ".") && digitsEnd(text, end+1, decimal) > end+1 {
		end = digitsEnd(text, end+1, decimal)
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		exponent := len(text) - len(withoutSign(text[end+1:]))
		if after := digitsEnd(text, exponent, decimal); after > exponent {
			return after
		}
	}
	return end
}

// zeroEnd returns where an integer that starts with 0 ends. 0644 is not one number in Jinja.
func zeroEnd(text string) int {
	if len(text) > 2 {
		if i := strings.IndexByte("box", text[1]|0x20); i >= 0 {
			if end := digitsEnd(text, 2, [...]string{"01", "01234567", "0123456789abcdefABCDEF"}[i]); end > 2 {
				return end
			}
		}
	}
	return digitsEnd(text, 0, "0")
}

func (l *lexer) quoted(literalBackslashes bool) {
	rest := l.rest()
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			text := l.newlines(rest[1:i])
			if !literalBackslashes {
				text = l.unescape(text)
			}
			l.emit(stringToken, text)
			l.advance(i + 1)
			return
		}
	}
	failAt(l.line, "unexpected char %s at %d", value.Repr(rest[:1]), l.at)
}

// Unescape reads the escapes of a Python string.
func Unescape(text string) (_ string, err error) {
	defer recoverError(&err)
	return (&lexer{line: 1}).unescape(text), nil
}

// unescape applies Python's string escapes; one that Python does not know keeps its backslash.
func (l *lexer) unescape(text string) string {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, `\`)
		out.WriteString(plain)
		if !found || rest == "" {
			return out.String()
		}
		r, after, known := pytext.Rune(text[len(plain):], charname.Find)
		switch letter := rest[0]; {
		case known:
			out.WriteRune(r)
			text = after
		case letter == '\n':
			text = rest[1:]
		case letter == 'x' || letter == 'u' || letter == 'U':
			failAt(l.line, `truncated \%c escape`, letter)
		case letter == 'N':
			failAt(l.line, `\N must be followed by the name of a character in braces`)
		default:
			out.WriteByte('\\')
			text = rest
		}
	}
}
