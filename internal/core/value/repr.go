package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str(v).
func Str(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case *Template:
		return v.Text
	case Date:
		return v.ISO()
	case DateTime:
		return v.ISO(" ")
	}
	return Repr(v)
}

// Repr is Python's repr(v).
func Repr(v Value) string {
	var out strings.Builder
	writeRepr(&out, v)
	return out.String()
}

func writeRepr(out *strings.Builder, v Value) {
	switch v := v.(type) {
	case nil:
		out.WriteString("None")
	case bool:
		if v {
			out.WriteString("True")
		} else {
			out.WriteString("False")
		}
	case float64:
		out.WriteString(FormatFloat(v))
	case string:
		writeQuoted(out, v, false)
	case *Template:
		writeQuoted(out, v.Text, false)
	case *Encrypted:
		writeQuoted(out, v.Ciphertext, false)
	case Bytes:
		out.WriteByte('b')
		writeQuoted(out, string(v), true)
	case *List:
		switch {
		case !v.IsSet():
			writeItems(out, "[", v.Items(), "]")
		case v.Len() == 0:
			out.WriteString("set()")
		default:
			writeItems(out, "{", v.Items(), "}")
		}
	case Tuple:
		if len(v) == 1 {
			writeItems(out, "(", v, ",)")
		} else {
			writeItems(out, "(", v, ")")
		}
	case *Dict:
		writeEntries(out, v)
	case Date:
		fmt.Fprintf(out, "datetime.date(%d, %d, %d)", v.Year(), v.Month(), v.Day())
	case DateTime:
		out.WriteString(v.repr())
	case Unknown:
		fmt.Fprintf(out, "(unknown until %q has run)", v.Task)
	default:
		fmt.Fprint(out, v)
	}
}

func writeItems(out *strings.Builder, open string, items []Value, end string) {
	out.WriteString(open)
	for i, item := range items {
		if i > 0 {
			out.WriteString(", ")
		}
		writeRepr(out, item)
	}
	out.WriteString(end)
}

func writeEntries(out *strings.Builder, d *Dict) {
	out.WriteByte('{')
	separator := ""
	for key, item := range d.All() {
		out.WriteString(separator)
		writeRepr(out, key)
		out.WriteString(": ")
		writeRepr(out, item)
		separator = ", "
	}
	out.WriteByte('}')
}

func writeQuoted(out *strings.Builder, text string, asBytes bool) {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	out.WriteRune(quote)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if asBytes {
			r = rune(text[0])
			size = 1
		} else if r == utf8.RuneError && size == 1 {
			r = 0xdc00 + rune(text[0]) // Python's surrogateescape
		}
		text = text[size:]
		switch {
		case r == quote || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case unicode.IsPrint(r) && !asBytes, unicode.IsPrint(r) && r < utf8.RuneSelf:
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(out, `\u%04x`, r)
		default:
			fmt.Fprintf(out, `\U%08x`, r)
		}
	}
	out.WriteRune(quote)
}

// FormatFloat is Python's repr of a float.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case f != 0 && size < 1e-4, size >= 1e16:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// ISO is Python's isoformat.
func (d Date) ISO() string { return d.Format("2006-01-02") }

// ISO is Python's isoformat, with separator between the date and the time.
func (t DateTime) ISO(separator string) string {
	layout := "15:04:05"
	if t.Nanosecond() >= 1000 {
		layout += ".000000"
	}
	if t.Zoned {
		layout += "-07:00"
	}
	if t.Clock {
		return t.Format(layout)
	}
	return t.Format("2006-01-02") + separator + t.Format(layout)
}

func (t DateTime) repr() string {
	text := fmt.Sprintf("datetime.datetime(%d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute())
	if t.Clock {
		text = fmt.Sprintf("datetime.time(%d, %d", t.Hour(), t.Minute())
	}
	if micro := t.Nanosecond() / 1000; micro > 0 {
		text += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() > 0 {
		text += fmt.Sprintf(", %d", t.Second())
	}
	switch _, offset := t.Zone(); {
	case !t.Zoned:
		return text + ")"
	case offset == 0:
		return text + ", tzinfo=datetime.timezone.utc)"
	case offset < 0:
		return text + fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d)))", 86400+offset)
	default:
		return text + fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d)))", offset)
	}
}
