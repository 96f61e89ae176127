package jinja

import (
	"cmp"
	"strings"

	"fixpoint/internal/core/value"
)

// Percent is Python's format % operand.
func Percent(format string, operand Value) string {
	p := percent{scanner: scanner{format}, operand: operand, args: []Value{operand}}
	if tuple, ok := bare(operand).(value.Tuple); ok {
		p.args = tuple
	}
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(plain)
		p.rest = rest
		if !found {
			break
		}
		out.WriteString(p.conversion())
		CheckText(out.Len())
	}
	switch operand.(type) {
	case *Dict, *List: // Python takes whatever has items for a mapping, which need not be used
	default:
		if len(p.args) > 0 {
			Fail("not all arguments converted during string formatting")
		}
	}
	return out.String()
}

type percent struct {
	scanner
	operand Value
	args    []Value
}

func (p *percent) next() (v Value) {
	if len(p.args) == 0 {
		Fail("not enough arguments for format string")
	}
	v = p.args[0]
	p.args = p.args[1:]
	return Need(v)
}

func (p *percent) size() int {
	if p.oneOf("*") != 0 {
		return AsInt(p.next())
	}
	return p.digits()
}

func (p *percent) conversion() string {
	if p.oneOf("%") != 0 {
		return "%"
	}
	if p.oneOf("(") != 0 {
		var key string
		key, p.rest, _ = strings.Cut(p.rest, ")")
		v, ok := AsDict(p.operand).Get(key)
		if !ok {
			Fail("the format string refers to '%s', which was not given", key)
		}
		p.args = []Value{v}
	}
	f, zero := p.spec()
	v := p.next()
	if zero && f.align == '>' && strings.IndexByte("srac", f.verb) < 0 {
		f.fill = "0"
		f.align = '='
	}
	switch f.verb {
	case 's', 'r', 'a':
		return f.text(convert(string(f.verb), v))
	case 'c':
		if text, ok := Text(v); ok && length(text) == 1 {
			return f.text(text)
		}
		return f.text(string(rune(AsInt(v))))
	case 'd', 'i', 'u':
		if x, ok := v.(float64); ok {
			v = Truncate(x)
		} else if !IsNumber(v) {
			Fail("%%%c format: a real number is required, not %s", f.verb, value.TypeName(v))
		}
		return f.integer(BigInt(v))
	case 'o', 'x', 'X':
		return f.integer(BigInt(v))
	}
	return f.float(AsFloat(v))
}

func (p *percent) spec() (f spec, zero bool) {
	flags := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-+ #0"))]
	p.rest = p.rest[len(flags):]
	f = spec{align: '>', precision: -1, alternate: strings.Contains(flags, "#"), width: p.size()}
	if strings.Contains(flags, "-") || f.width < 0 {
		f.align = '<'
		f.width = max(f.width, -f.width)
	}
	f.sign = cmp.Or(byte('+'*AsInt(strings.Contains(flags, "+"))), byte(' '*AsInt(strings.Contains(flags, " "))))
	if p.oneOf(".") != 0 {
		f.precision = max(p.size(), 0)
		CheckText(f.precision)
	}
	p.oneOf("hlL")
	f.verb = p.oneOf("sracdiuoxXeEfFgG")
	if f.verb == 0 {
		Fail("unsupported format character, or an incomplete format, at '%%%.1s'", p.rest)
	}
	return f, strings.Contains(flags, "0")
}
