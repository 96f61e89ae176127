package inventory

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/charname"
	"fixpoint/internal/lib/pytext"
)

// textStart matches a string's prefix and its opening quotes.
var textStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(|u|r|b|rb|br)("""|'''|"|')`)
})

// text reads a quoted string, and those that directly follow it. Ansible makes text of bytes.
func (p *literalParser) text() (value.Value, bool) {
	var out strings.Builder
	for start := textStart().FindStringSubmatch(p.rest); start != nil; start = textStart().FindStringSubmatch(p.rest) {
		prefix, quote := strings.ToLower(start[1]), start[2]
		p.rest = p.rest[len(start[0]):]
		for !strings.HasPrefix(p.rest, quote) {
			if len(p.rest) < 2 {
				return nil, false
			}
			p.character(&out, prefix)
		}
		p.rest = strings.TrimLeft(p.rest[len(quote):], " \t")
	}
	return out.String(), true
}

// character reads one byte or one escape, of the two or more bytes that are left.
func (p *literalParser) character(out *strings.Builder, prefix string) {
	isBytes := strings.Contains(prefix, "b")
	switch r, rest, known := unescape(p.rest, isBytes); {
	case p.rest[0] != '\\':
		out.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	case !known || strings.Contains(prefix, "r"): // Python keeps an escape that it does not know
		out.WriteString(p.rest[:2])
		p.rest = p.rest[2:]
	case isBytes:
		out.WriteByte(byte(r))
		p.rest = rest
	default:
		out.WriteRune(r)
		p.rest = rest
	}
}

func unescape(text string, isBytes bool) (r rune, rest string, known bool) {
	if isBytes {
		b, rest, known := pytext.Byte(text)
		return rune(b), rest, known
	}
	r, rest, known = pytext.Rune(text, charname.Find)
	return r, rest, known && utf8.ValidRune(r)
}

// complexNumber matches the real part and the sign after it, or a sign alone, and then the imaginary part.
var complexNumber = sync.OnceValue(func() *regexp.Regexp {
	const number = `(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	return regexp.MustCompile(`^(?:([-+]?` + number + `)\s*([-+])|([-+]?))\s*(` + number + `)[jJ]`)
})

// complexText is Python's str of a complex number, which is what Ansible keeps of one.
func complexText(realPart, sign, imaginary string) string {
	format := func(digits string) string {
		number, _ := strconv.ParseFloat(digits, 64) // too large a one is infinite in Python too
		return strings.TrimSuffix(value.FormatFloat(number), ".0")
	}
	if realPart == "" && sign == "-" {
		return "(-0-" + format(imaginary) + "j)"
	}
	if format(realPart) == "0" {
		return strings.TrimPrefix(sign, "+") + format(imaginary) + "j"
	}
	return "(" + format(realPart) + sign + format(imaginary) + "j)"
}

func literalWord(word string) (value.Value, bool) {
	switch word {
	case "True", "False":
		return word == "True", true
	case "None":
		return nil, true
	}
	digits := strings.TrimLeft(word, "+-")
	if digits == "" || len(word)-len(digits) > 1 || !strings.ContainsAny(digits[:1], ".0123456789") {
		return nil, false
	}
	if strings.Trim(digits, "0123456789_") == "" && digits[0] == '0' && strings.Trim(digits, "0_") != "" {
		return nil, false // 0644 is no literal in Python 3
	}
	if n, err := value.ParseInt(word, 0); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64)
	return f, err == nil && !strings.ContainsAny(word, "xX") && strings.ContainsAny(word, ".eE")
}
