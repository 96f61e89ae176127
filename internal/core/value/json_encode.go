package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A JSONStyle holds the options of Python's json.dumps. The zero style is json.dumps(v, ensure_ascii=False).
type JSONStyle struct {
	Multiline     bool   // Python's indent is not None
	Indent        string // one level
	SortKeys      bool
	ASCII         bool
	ItemSeparator string // by default ", ", or "," when Multiline
	KeySeparator  string // by default ": "
}

// NiceJSON is the style of Ansible's own output: four spaces, keys sorted.
func NiceJSON() JSONStyle { return JSONStyle{Multiline: true, Indent: "    ", SortKeys: true} }

// Encode writes v as Python's json.dumps would.
func (s JSONStyle) Encode(v Value) (string, error) {
	if s.ItemSeparator == "" {
		s.ItemSeparator = ", "
		if s.Multiline {
			s.ItemSeparator = ","
		}
	}
	s.KeySeparator = cmp.Or(s.KeySeparator, ": ")
	encoder := jsonEncoder{JSONStyle: s}
	encoder.write(v, 0)
	return encoder.out.String(), encoder.err
}

type jsonEncoder struct {
	JSONStyle
	out strings.Builder
	err error
}

func (e *jsonEncoder) write(v Value, depth int) {
	switch v := v.(type) {
	case nil, bool, int, *big.Int, float64:
		e.out.WriteString(jsonScalar(v))
	case string:
		e.quote(v)
	case *Template, Date, Unknown:
		e.quote(Str(v))
	case Bytes:
		e.quote(string(v))
	case DateTime:
		e.quote(v.ISO("T"))
	case *Encrypted:
		e.writeDict(NewDict("__ansible_vault", v.Ciphertext), depth)
	case *List:
		e.writeList(v.Items(), depth)
	case Tuple:
		e.writeList(v, depth)
	case *Dict:
		e.writeDict(v, depth)
	default:
		e.err = fmt.Errorf("object of type %s is not JSON serializable", TypeName(v))
		e.quote(Str(v))
	}
}

func jsonScalar(v Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		if math.IsInf(v, 0) {
			return strings.Replace(FormatFloat(v), "inf", "Infinity", 1)
		}
	}
	return Str(v)
}

func (e *jsonEncoder) beginItem(i, depth int) {
	if i > 0 {
		e.out.WriteString(e.ItemSeparator)
	}
	if e.Multiline {
		e.out.WriteByte('\n')
		for range depth {
			e.out.WriteString(e.Indent)
		}
	}
}

func (e *jsonEncoder) writeList(items []Value, depth int) {
	e.out.WriteByte('[')
	for i, item := range items {
		e.beginItem(i, depth+1)
		e.write(item, depth+1)
	}
	if len(items) > 0 {
		e.beginItem(0, depth)
	}
	e.out.WriteByte(']')
}

func (e *jsonEncoder) writeDict(d *Dict, depth int) {
	pairs := make([][2]Value, 0, d.Len())
	for key, v := range d.All() {
		pairs = append(pairs, [2]Value{key, v})
	}
	if e.SortKeys {
		slices.SortStableFunc(pairs, func(a, b [2]Value) int {
			if x, y := exact(a[0]), exact(b[0]); x != nil && y != nil {
				return x.Cmp(y)
			}
			return strings.Compare(jsonScalar(a[0]), jsonScalar(b[0]))
		})
	}
	e.out.WriteByte('{')
	for i, pair := range pairs {
		e.beginItem(i, depth+1)
		e.quote(jsonScalar(pair[0]))
		e.out.WriteString(e.KeySeparator)
		e.write(pair[1], depth+1)
	}
	if len(pairs) > 0 {
		e.beginItem(0, depth)
	}
	e.out.WriteByte('}')
}

func (e *jsonEncoder) quote(text string) {
	const escaped, letters = "\"\\\n\r\t\b\f", `"\nrtbf`
	e.out.WriteByte('"')
	for i, r := range text {
		switch {
		case r >= ' ' && r < 0x7f && r != '"' && r != '\\':
			e.out.WriteByte(text[i])
		case strings.ContainsRune(escaped, r):
			e.out.WriteByte('\\')
			e.out.WriteByte(letters[strings.IndexRune(escaped, r)])
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			fmt.Fprintf(&e.out, `\udc%02x`, text[i]) // Python's surrogateescape
		case r >= ' ' && !e.ASCII:
			e.out.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&e.out, `\u%04x`, unit)
			}
		}
	}
	e.out.WriteByte('"')
}
