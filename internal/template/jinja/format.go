package jinja

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"fixpoint/internal/core/value"
)

// A spec is Python's format specification, which % conversions are also expressed in.
type spec struct {
	fill      string
	align     byte // one of < > ^ =, or 0
	sign      byte // + or space, or 0
	alternate bool
	width     int
	grouping  byte // , or _, or 0
	precision int  // -1 if not given
	verb      byte
}

// A scanner consumes a format string.
type scanner struct{ rest string }

// oneOf consumes and returns the next byte if it is in set, and is otherwise 0.
func (s *scanner) oneOf(set string) (b byte) {
	if s.rest != "" && strings.IndexByte(set, s.rest[0]) >= 0 {
		b = s.rest[0]
		s.rest = s.rest[1:]
	}
	return b
}

func (s *scanner) digits() int {
	n := 0
	for b := s.oneOf("0123456789"); b != 0; b = s.oneOf("0123456789") {
		n = n*10 + int(b-'0')
		CheckText(n)
	}
	return n
}

func parseSpec(text string, numeric bool) spec {
	s := scanner{text}
	f := spec{precision: -1}
	if _, size := utf8.DecodeRuneInString(text); size < len(text) && strings.IndexByte("<>^=", text[size]) >= 0 {
		f.fill = text[:size]
		s.rest = text[size:]
	}
	f.align = s.oneOf("<>^=")
	f.sign = s.oneOf("+- ")
	f.alternate = s.oneOf("#") != 0
	if s.oneOf("0") != 0 {
		f.fill = cmp.Or(f.fill, "0")
		if numeric {
			f.align = cmp.Or(f.align, '=')
		}
	}
	f.width = s.digits()
	f.grouping = s.oneOf(",_")
	if s.oneOf(".") != 0 {
		f.precision = s.digits()
	}
	f.verb = s.oneOf("bcdeEfFgGnosxX%")
	if s.rest != "" {
		Fail("Invalid format specifier '%s'", text)
	}
	return f
}

func (f spec) pad(prefix, body string, align byte) string {
	fill := cmp.Or(f.fill, " ")
	spare := max(0, f.width-length(prefix)-length(body))
	switch cmp.Or(f.align, align) {
	case '<':
		return prefix + body + Repeat(fill, spare)
	case '^':
		return Repeat(fill, spare/2) + prefix + body + Repeat(fill, spare-spare/2)
	case '=':
		return prefix + Repeat(fill, spare) + body
	}
	return Repeat(fill, spare) + prefix + body
}

func (f spec) text(s string) string {
	if f.precision >= 0 {
		s = Slice(s, nil, f.precision, nil).(string)
	}
	return f.pad("", s, '<')
}

func (f spec) number(negative bool, prefix, whole, rest string, groupSize int) string {
	if negative {
		prefix = "-" + prefix
	} else if f.sign == '+' || f.sign == ' ' {
		prefix = string(f.sign) + prefix
	}
	if f.grouping != 0 {
		if f.fill == "0" && f.align == '=' {
			room := f.width - len(prefix) - len(rest)
			whole = Repeat("0", room-(room-1)/(groupSize+1)-len(whole)) + whole
		}
		var grouped []byte
		for i := range len(whole) {
			if i > 0 && (len(whole)-i)%groupSize == 0 {
				grouped = append(grouped, f.grouping)
			}
			grouped = append(grouped, whole[i])
		}
		whole = string(grouped)
	}
	text := prefix + whole + rest
	if f.verb >= 'A' && f.verb <= 'Z' {
		text = strings.ToUpper(text)
	}
	return f.pad(text[:len(prefix)], text[len(prefix):], '>')
}

func (f spec) integer(n *big.Int) string {
	base, prefix, groupSize := 10, "", 3
	if i := strings.IndexByte("boxX", f.verb); i >= 0 {
		base = [...]int{2, 8, 16, 16}[i]
		groupSize = 4
		if f.alternate {
			prefix = "0" + string(f.verb)
		}
	}
	digits := new(big.Int).Abs(n).Text(base)
	return f.number(n.Sign() < 0, prefix, Repeat("0", f.precision-len(digits))+digits, "", groupSize)
}

func (f spec) float(x float64) string {
	size := math.Abs(x)
	digits := f.precision
	suffix := ""
	if digits < 0 {
		digits = 6
	}
	if f.verb == '%' {
		size *= 100
		suffix = "%"
		f.verb = 'f'
	}
	var text string
	switch verb := f.verb | 0x20; {
	case !isFinite(size), f.verb == 0 && f.precision < 0:
		text = value.FormatFloat(size)
	case verb == 'e' || verb == 'f':
		text = strconv.FormatFloat(size, verb, digits, 64)
	default:
		text = f.general(size, max(digits, 1))
	}
	whole := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if f.alternate && whole > 0 && !strings.Contains(text, ".") {
		text = text[:whole] + "." + text[whole:]
	}
	return f.number(math.Signbit(x) && !math.IsNaN(x), "", text[:whole], text[whole:]+suffix, 3)
}

// general is the g conversion, or with no verb its variant that always looks like a float.
func (f spec) general(x float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	if n := Must(strconv.Atoi(exponent)); n >= -4 && n < digits-AsInt(f.verb == 0) {
		mantissa = strconv.FormatFloat(x, 'f', digits-1-n, 64)
		exponent = ""
	} else {
		exponent = "e" + exponent
	}
	if !f.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if f.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

// formatValue is Python's format(v, text).
func formatValue(v Value, text string) string {
	if text == "" {
		return Str(v)
	}
	switch Need(v).(type) {
	case value.Date, value.DateTime:
		return FormatDate(v, text)
	}
	f := parseSpec(text, IsNumber(v))
	_, isFloat := v.(float64)
	switch s, isText := Text(v); {
	case isText && f.verb == 0, isText && f.verb == 's':
		return f.text(s)
	case !IsNumber(v) || f.verb == 's':
	case strings.IndexByte("eEfFgG%", f.verb) >= 0, isFloat && f.verb == 0, isFloat && f.verb == 'n':
		return f.float(AsFloat(v))
	case isFloat || f.precision >= 0:
	case f.verb == 'c':
		return f.pad("", string(rune(AsInt(v))), '>')
	default:
		return f.integer(BigInt(v))
	}
	Fail("Unknown format '%s' for object of type '%s'", text, value.TypeName(v))
	return ""
}

// formatFields is Python's format.format(*args, **named).
func formatFields(format string, args []Value, named *Dict) string {
	return (&fields{args: args, named: named}).expand(format, 0)
}

type fields struct {
	args   []Value
	named  *Dict
	next   int
	manual bool
}

func (f *fields) expand(format string, depth int) string {
	var out strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return out.String() + format
		}
		out.WriteString(format[:i])
		if strings.HasPrefix(format[i+1:], format[i:i+1]) {
			out.WriteByte(format[i])
			format = format[i+2:]
			continue
		}
		end := closingBrace(format, i)
		if end < 0 || depth > 1 {
			Fail("Single '%c' encountered in format string", format[i])
		}
		field, specText, _ := strings.Cut(format[i+1:end], ":")
		field, conversion, converted := strings.Cut(field, "!")
		v := f.value(field)
		if converted {
			v = convert(conversion, v)
		}
		out.WriteString(formatValue(v, f.expand(specText, depth+1)))
		CheckText(out.Len())
		format = format[end+1:]
	}
}

func closingBrace(format string, open int) int {
	for i, depth := open, 0; i < len(format) && format[open] == '{'; i++ {
		depth += AsInt(format[i] == '{') - AsInt(format[i] == '}')
		if depth == 0 {
			return i
		}
	}
	return -1
}

func convert(conversion string, v Value) string {
	switch conversion {
	case "s":
		return Str(v)
	case "r":
		return Repr(v)
	case "a":
		var out strings.Builder
		for _, r := range Repr(v) {
			if r < utf8.RuneSelf {
				out.WriteRune(r)
			} else {
				out.WriteString(strings.Replace(strings.Trim(strconv.QuoteRuneToASCII(r), "'"), `\u00`, `\x`, 1))
			}
		}
		return out.String()
	}
	Fail("Unknown conversion specifier %s", conversion)
	return ""
}

// value finds what a field such as 0.name[key] refers to.
func (f *fields) value(field string) Value {
	cut := func(stops string) (part string) {
		end := strings.IndexAny(field+stops[:1], stops)
		part, field = field[:end], field[end:]
		return part
	}
	numbered := func(part string) Value {
		if n, err := strconv.Atoi(part); err == nil && n >= 0 {
			return n
		}
		return part
	}
	var owner Value = f.named
	key := numbered(cut(".["))
	if _, isIndex := key.(int); isIndex {
		owner = value.Tuple(f.args)
		f.manual = true
	} else if key == "" {
		owner = value.Tuple(f.args)
		key = f.next
		f.next++
	}
	if f.manual && f.next > 0 {
		Fail("cannot mix automatic field numbering and manual field specification")
	}
	v, ok := item(owner, key)
	for ok && field != "" {
		owner = Need(v)
		opener := field[0]
		field = field[1:]
		if opener == '[' {
			key = numbered(cut("]"))
			field = strings.TrimPrefix(field, "]")
		} else {
			key = cut(".[")
		}
		v, ok = item(owner, key)
		if !ok {
			v, ok = objectAttribute(owner, Str(key))
		}
	}
	if !ok {
		Fail("the format string refers to %s, which was not given", Repr(key))
	}
	return v
}
