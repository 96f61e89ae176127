package pytext

import (
	"strconv"
	"strings"
	"unicode"
)

// Rune reads the escape that text starts with, as in a Python string. ok is false if there is none,
// or it is unknown or malformed. byName finds the character of \N{name}. A surrogate counts as one.
func Rune(text string, byName func(string) (rune, bool)) (r rune, rest string, ok bool) {
	if digits, found := strings.CutPrefix(text, `\u`); found {
		return hexadecimal(digits, 4)
	}
	if digits, found := strings.CutPrefix(text, `\U`); found {
		return hexadecimal(digits, 8)
	}
	if named, found := strings.CutPrefix(text, `\N{`); found {
		name, rest, closed := strings.Cut(named, "}")
		r, known := byName(name)
		return r, rest, closed && known
	}
	return shortEscape(text)
}

// Byte is Rune for Python's bytes, which have no escapes for Unicode.
func Byte(text string) (b byte, rest string, ok bool) {
	r, rest, ok := shortEscape(text)
	return byte(r), rest, ok
}

// shortEscape reads the escapes that strings and bytes share.
func shortEscape(text string) (r rune, rest string, ok bool) {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	body, found := strings.CutPrefix(text, `\`)
	if !found || body == "" {
		return 0, "", false
	}
	if at := strings.IndexByte(letters, body[0]); at >= 0 {
		return rune(meanings[at]), body[1:], true
	}
	if body[0] == 'x' {
		return hexadecimal(body[1:], 2)
	}
	digits := body[:min(3, len(body))]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
	code, err := strconv.ParseUint(digits, 8, 16)
	return rune(code), body[len(digits):], err == nil
}

func hexadecimal(text string, digits int) (r rune, rest string, ok bool) {
	if len(text) < digits {
		return 0, "", false
	}
	code, err := strconv.ParseUint(text[:digits], 16, 32)
	return rune(code), text[digits:], err == nil && code <= unicode.MaxRune
}

// UnescapeBytes reads all the escapes of Python's bytes, and leaves what is none.
func UnescapeBytes(text string) string {
	var plain strings.Builder
	for text != "" {
		if rest, continued := strings.CutPrefix(text, "\\\n"); continued {
			text = rest
			continue
		}
		b, rest, ok := Byte(text)
		if !ok {
			b, rest = text[0], text[1:]
		}
		plain.WriteByte(b)
		text = rest
	}
	return plain.String()
}
