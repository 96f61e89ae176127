package charset

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Python's names for two ways to treat what an encoding lacks. The others are replace, ignore,
// backslashreplace and xmlcharrefreplace.
const (
	Strict = "strict"
	Keep   = "surrogateescape" // bytes that are not UTF-8 stay as they are
)

// Encode is Python's text.encode.
func (c Charset) Encode(text, onError string) (string, error) {
	if data, ok := c.encode(text); ok {
		return data, nil
	}
	var fitting strings.Builder
	for _, r := range text {
		_, fits := c.encode(string(r))
		switch {
		case fits:
			fitting.WriteRune(r)
		case onError == "replace":
			fitting.WriteByte('?')
		case onError == "xmlcharrefreplace":
			fmt.Fprintf(&fitting, "&#%d;", r)
		case onError == "backslashreplace":
			fitting.WriteString(escape(r))
		case onError != "ignore":
			return "", fmt.Errorf("'%s' codec can't encode character %q", c.name, r)
		}
	}
	return c.codec.NewEncoder().String(fitting.String())
}

func (c Charset) encode(text string) (data string, ok bool) {
	if c.onlyASCII {
		return text, !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	}
	data, err := c.codec.NewEncoder().String(text)
	return data, err == nil
}

func escape(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// Decode is Python's data.decode.
func (c Charset) Decode(data, onError string) (string, error) {
	if c.codec == encoding.Nop {
		return c.sift(data, onError)
	}
	text, err := c.codec.NewDecoder().String(data)
	switch {
	case err != nil || c.Valid(text) || onError == "replace" || onError == Keep:
		return text, err
	case onError == "ignore":
		return strings.ReplaceAll(text, string(utf8.RuneError), ""), nil
	}
	return "", fmt.Errorf("'%s' codec can't decode the bytes", c.name)
}

// sift decodes UTF-8 or ASCII.
func (c Charset) sift(data, onError string) (string, error) {
	if onError == Keep || c.Valid(data) {
		return data, nil
	}
	var text strings.Builder
	for data != "" {
		_, size := utf8.DecodeRuneInString(data)
		if c.Valid(data[:size]) {
			text.WriteString(data[:size])
			data = data[size:]
			continue
		}
		switch onError {
		case "ignore":
		case "replace":
			text.WriteRune(utf8.RuneError)
		case "backslashreplace":
			text.WriteString(escape(rune(data[0])))
		default:
			return "", fmt.Errorf("'%s' codec can't decode byte %#x", c.name, data[0])
		}
		data = data[1:]
	}
	return text.String(), nil
}

// Reader decodes a stream. Valid tells whether a piece of what it gives was well formed.
func (c Charset) Reader(data io.Reader) io.Reader { return c.codec.NewDecoder().Reader(data) }

// Valid reports whether decoded text bears no sign of bytes that the encoding lacks.
func (c Charset) Valid(text string) bool {
	switch {
	case c.onlyASCII:
		_, ok := c.encode(text)
		return ok
	case c.codec == encoding.Nop:
		return utf8.ValidString(text)
	}
	return !strings.Contains(text, string(utf8.RuneError))
}
