package pyre

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const maxNesting = 200

// A translator rewrites a Python pattern in regexp2's dialect. Every group comes out numbered
// and every odd literal escaped, so that nothing is left to differ between the two.
type translator struct {
	source   []rune
	at       int
	out      []byte
	flags    Flags
	names    []string
	open     []openGroup
	atom     int  // where in out the last repeatable thing starts, or -1
	repeated bool // whether it already has a quantifier
	find     CharacterNames
}

type openGroup struct {
	start int
	outer Flags
}

func (t *translator) errorf(format string, args ...any) error {
	return fmt.Errorf("%s at position %d", fmt.Sprintf(format, args...), max(t.at-1, 0))
}

func (t *translator) ahead(n int) string { return string(t.source[t.at:min(t.at+n, len(t.source))]) }

func (t *translator) take(prefix string) bool {
	if t.ahead(len(prefix)) != prefix {
		return false
	}
	t.at += len(prefix)
	return true
}

func (t *translator) until(end rune) (string, bool) {
	n := slices.Index(t.source[t.at:], end)
	if n < 0 {
		t.at = len(t.source)
		return "", false
	}
	text := t.ahead(n)
	t.at += n + 1
	return text, true
}

func (t *translator) emitAtom(text string) {
	t.atom = len(t.out)
	t.repeated = false
	t.out = append(t.out, text...)
}

func (t *translator) emit(text string) {
	t.out = append(t.out, text...)
	t.atom = -1
	t.repeated = false
}

func literal(c rune) string {
	if isLetter(c) || isDigit(c) || c > unicode.MaxASCII {
		return string(c)
	}
	return fmt.Sprintf(`\x%02x`, c)
}

func (t *translator) translate() error {
	for t.at < len(t.source) {
		c := t.source[t.at]
		t.at++
		var err error
		switch {
		case t.flags&Verbose != 0 && strings.ContainsRune(" \t\n\r\v\f", c):
		case t.flags&Verbose != 0 && c == '#':
			t.until('\n')
		case c == '\\':
			err = t.escape()
		case c == '[':
			err = t.class()
		case c == '(':
			err = t.group()
		case c == ')':
			if len(t.open) == 0 {
				return t.errorf("unbalanced parenthesis")
			}
			group := t.open[len(t.open)-1]
			t.emit(")")
			t.open = t.open[:len(t.open)-1]
			t.atom = group.start
			t.flags = group.outer
		case c == '*' || c == '+' || c == '?':
			err = t.repeat(string(c))
		case c == '{':
			err = t.braces()
		case c == '|' || c == '^' || c == '$':
			t.emit(string(c))
		case c == '.':
			t.emitAtom(".")
		default:
			t.emitAtom(literal(c))
		}
		if err != nil {
			return err
		}
	}
	if len(t.open) > 0 {
		return t.errorf("missing ), unterminated subpattern")
	}
	return nil
}

func (t *translator) repeat(quantifier string) error {
	if t.atom < 0 {
		return t.errorf("nothing to repeat")
	}
	if t.repeated {
		return t.errorf("multiple repeat")
	}
	t.out = append(t.out, quantifier...)
	t.repeated = true
	if t.take("?") {
		t.out = append(t.out, '?')
	} else if t.take("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
	return nil
}

// braces reads {m,n}; anything else that starts with a brace is text.
func (t *translator) braces() error {
	inside, _, closed := strings.Cut(t.ahead(24), "}")
	if !closed || inside == "" || strings.Trim(strings.Replace(inside, ",", "", 1), "0123456789") != "" {
		t.emitAtom(literal('{'))
		return nil
	}
	t.at += len(inside) + 1
	if inside[0] == ',' {
		inside = "0" + inside
	}
	return t.repeat("{" + inside + "}")
}

func (t *translator) begin(opening string) error {
	if len(t.open) >= maxNesting {
		return t.errorf("groups nested more than %d deep", maxNesting)
	}
	t.open = append(t.open, openGroup{len(t.out), t.flags})
	t.emit(opening)
	return nil
}

func (t *translator) group() error {
	if !t.take("?") {
		t.names = append(t.names, "")
		return t.begin("(")
	}
	for _, kind := range []string{":", "=", "!", "<=", "<!", ">"} {
		if t.take(kind) {
			return t.begin("(?" + kind)
		}
	}
	switch {
	case t.take("#"):
		if _, ok := t.until(')'); !ok {
			return t.errorf("missing ), unterminated comment")
		}
		return nil
	case t.take("P<"):
		name, _ := t.until('>')
		odd := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
		if name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, odd) {
			return t.errorf("bad character in group name '%s'", name)
		}
		if slices.Contains(t.names, name) {
			return t.errorf("redefinition of group name '%s'", name)
		}
		t.names = append(t.names, name)
		return t.begin("(")
	case t.take("P="):
		number, err := t.reference()
		t.emitAtom(fmt.Sprintf(`(?:\%d)`, number))
		return err
	case t.take("("):
		number, err := t.reference()
		if err != nil {
			return err
		}
		return t.begin(fmt.Sprintf("(?(%d)", number))
	}
	return t.inlineFlags()
}

func (t *translator) reference() (int, error) {
	name, _ := t.until(')')
	number, err := strconv.Atoi(name)
	if err != nil {
		number = slices.Index(t.names, name)
	}
	if number <= 0 || number >= len(t.names) {
		return 0, t.errorf("unknown group name '%s'", name)
	}
	return number, nil
}

func (t *translator) inlineFlags() error {
	flags, native, off := t.flags, "", false
	for t.at < len(t.source) {
		c := t.source[t.at]
		t.at++
		i := strings.IndexRune("imsxauL", c)
		switch {
		case i >= 0:
			flag := [...]Flags{IgnoreCase, Multiline, DotAll, Verbose, ASCII, 0, 0}[i]
			flags |= flag
			if off {
				flags &^= flag
			}
			if i < 3 && off {
				native += "-" + string(c)
			} else if i < 3 {
				native += string(c)
			}
		case c == '-' && !off:
			off = true
		case c == ':':
			err := t.begin("(?" + native + ":")
			t.flags = flags
			return err
		case c == ')' && !off:
			if len(t.out) > 0 {
				return t.errorf("global flags not at the start of the expression")
			}
			t.flags = flags
			return nil
		default:
			return t.errorf("unknown extension ?%c", c)
		}
	}
	return t.errorf("unexpected end of pattern")
}

// category returns \d, \s, \w or their opposites in a form that fits inside brackets.
func (t *translator) category() (string, bool) {
	next := t.ahead(1)
	i := strings.Index("dswDSW", next)
	if next == "" || i < 0 {
		return "", false
	}
	t.at++
	if t.flags&ASCII == 0 {
		return `\` + next, true
	}
	const top = "\U0010FFFF"
	return [...]string{
		`0-9`, `\x09-\x0d\x20`, `0-9A-Z_a-z`,
		`\x00-\x2f\x3a-` + top, `\x00-\x08\x0e-\x1f\x21-` + top, `\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-` + top,
	}[i], true
}

func (t *translator) escape() error {
	const word = `[0-9A-Z_a-z]`
	if category, ok := t.category(); ok {
		t.emitAtom("[" + category + "]")
		return nil
	}
	switch next := t.ahead(3); {
	case t.take("A"):
		t.emit(`\A`)
	case t.take("Z"), t.take("z"):
		t.emit(`\z`)
	case t.flags&ASCII != 0 && t.take("b"):
		t.emit(`(?:(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `))`)
	case t.flags&ASCII != 0 && t.take("B"):
		t.emit(`(?:(?<=` + word + `)(?=` + word + `)|(?<!` + word + `)(?!` + word + `))`)
	case t.take("b"), t.take("B"):
		t.emit(`\` + next[:1])
	case next != "" && isDigit(rune(next[0])):
		number, length, octal := numericEscape(next)
		t.at += length
		switch {
		case octal:
			t.emitAtom(literal(rune(number)))
		case number >= len(t.names):
			return t.errorf("invalid group reference %d", number)
		default:
			t.emitAtom(fmt.Sprintf(`(?:\%d)`, number))
		}
	default:
		c, err := t.character()
		t.emitAtom(literal(c))
		return err
	}
	return nil
}

// character reads an escape that stands for one character.
func (t *translator) character() (rune, error) {
	if t.at == len(t.source) {
		return 0, t.errorf("bad escape (end of pattern)")
	}
	c := t.source[t.at]
	t.at++
	if i := strings.IndexRune("abfnrtv", c); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexRune("xuU", c); i >= 0 {
		digits := t.ahead(2 << i)
		code, err := strconv.ParseUint(digits, 16, 32)
		if err != nil || len(digits) != 2<<i || code > unicode.MaxRune {
			return 0, t.errorf(`incomplete escape \%c%s`, c, digits)
		}
		t.at += len(digits)
		return rune(code), nil
	}
	if c == 'N' && t.take("{") {
		return t.namedCharacter()
	}
	if c >= '0' && c <= '7' {
		c -= '0'
		for n := 1; n < 3 && t.ahead(1) >= "0" && t.ahead(1) <= "7"; n++ {
			c = c*8 + t.source[t.at] - '0'
			t.at++
		}
		return c, nil
	}
	if isLetter(c) || isDigit(c) {
		return 0, t.errorf(`bad escape \%c`, c)
	}
	return c, nil
}

func (t *translator) namedCharacter() (rune, error) {
	name, closed := t.until('}')
	if t.find == nil {
		return 0, ErrNamedCharacter
	}
	c, known := t.find(name)
	if !closed || !known {
		return 0, t.errorf("undefined character name %q", name)
	}
	return c, nil
}

func (t *translator) class() error {
	var class strings.Builder
	class.WriteByte('[')
	if t.take("^") {
		class.WriteByte('^')
	}
	for first := true; first || !t.take("]"); first = false {
		low, category, err := t.member()
		if err != nil {
			return err
		}
		switch {
		case t.ahead(2) != "-]" && t.take("-"):
			high, highCategory, err := t.member()
			if err != nil {
				return err
			}
			if category != "" || highCategory != "" || high < low {
				return t.errorf("bad character range")
			}
			class.WriteString(literal(low) + "-" + literal(high))
		case category != "":
			class.WriteString(category)
		default:
			class.WriteString(literal(low))
		}
	}
	t.emitAtom(class.String() + "]")
	return nil
}

func (t *translator) member() (c rune, category string, err error) {
	if t.at == len(t.source) {
		return 0, "", t.errorf("unterminated character set")
	}
	if !t.take(`\`) {
		t.at++
		return t.source[t.at-1], "", nil
	}
	if category, ok := t.category(); ok {
		return 0, category, nil
	}
	c, err = t.character()
	return c, "", err
}
