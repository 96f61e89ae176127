package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A part of a replacement is literal text, or a group when that is not negative.
type part struct {
	text  string
	group int
}

// Expand is Match.expand: it fills in \1, \g<name> and the usual escapes.
func (m *Match) Expand(replacement string) (string, error) {
	parts, err := m.re.parseReplacement(replacement)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	m.write(&out, parts)
	return out.String(), nil
}

func (m *Match) write(out *strings.Builder, parts []part) {
	for _, p := range parts {
		out.WriteString(p.text)
		out.WriteString(m.Text(p.group))
	}
}

func (r *Regexp) parseReplacement(replacement string) ([]part, error) {
	var parts []part
	for rest := replacement; ; {
		literal, escape, found := strings.Cut(rest, `\`)
		parts = append(parts, part{literal, -1})
		if !found {
			return parts, nil
		}
		p, length, err := r.parseEscape(escape)
		if err == nil && p.group > r.Groups() {
			err = fmt.Errorf("invalid group reference %d", p.group)
		}
		if err != nil {
			return nil, fmt.Errorf("%w at position %d", err, len(replacement)-len(escape)-1)
		}
		parts = append(parts, p)
		rest = escape[length:]
	}
}

// parseEscape reads what follows a backslash, and says how many bytes it took.
func (r *Regexp) parseEscape(s string) (part, int, error) {
	if s == "" {
		return part{}, 0, errors.New("bad escape (end of pattern)")
	}
	c := rune(s[0])
	if i := strings.IndexRune(`abfnrtv\`, c); i >= 0 {
		return part{"\a\b\f\n\r\t\v\\"[i : i+1], -1}, 1, nil
	}
	switch {
	case c == 'g':
		name, _, closed := strings.Cut(s[1:], ">")
		name, opened := strings.CutPrefix(name, "<")
		if !opened || !closed {
			return part{}, 0, errors.New(`missing < or > after \g`)
		}
		group, err := strconv.Atoi(name)
		if err != nil {
			group = r.Index(name)
		}
		if group < 0 {
			return part{}, 0, fmt.Errorf("unknown group name '%s'", name)
		}
		return part{"", group}, len(name) + 3, nil
	case isDigit(c):
		number, length, octal := numericEscape(s)
		if octal {
			return part{string(rune(number)), -1}, length, nil
		}
		return part{"", number}, length, nil
	case isLetter(c):
		return part{}, 0, fmt.Errorf(`bad escape \%c`, c)
	}
	return part{`\`, -1}, 0, nil
}

// numericEscape reads the digits after a backslash: a leading zero or three octal digits make a
// character, and otherwise up to two digits name a group.
func numericEscape(s string) (number, length int, octal bool) {
	count := func(limit int, last byte) (n int) {
		for n < min(limit, len(s)) && s[n] >= '0' && s[n] <= last {
			n++
		}
		return n
	}
	length = count(3, '7')
	if s[0] == '0' || length == 3 {
		n, _ := strconv.ParseInt(s[:length], 8, 32)
		return int(n), length, true
	}
	length = count(2, '9')
	number, _ = strconv.Atoi(s[:length])
	return number, length, false
}

func isDigit(c rune) bool  { return c >= '0' && c <= '9' }
func isLetter(c rune) bool { return c <= unicode.MaxASCII && unicode.IsLetter(c) }
