package jinja

import (
	"fmt"
	"strings"

	"golang.org/x/net/idna"

	"fixpoint/internal/lib/charset"
	"fixpoint/internal/template/jinja/syntax"
)

// hostNames follows IDNA 2003, as Python does.
func hostNames() *idna.Profile {
	return idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false), idna.CheckHyphens(false))
}

func codecName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// Encode is Python's text.encode(name, onError).
func Encode(text, name, onError string) string {
	switch codecName(name) {
	case "idna":
		if length(text) == len(text) {
			return text
		}
		return Must(hostNames().ToASCII(text))
	case "unicode_escape":
		return escapeUnicode(text)
	}
	return Must(Must(charset.Lookup(name)).Encode(text, onError))
}

// Decode is Python's data.decode(name, onError).
func Decode(data, name, onError string) string {
	switch codecName(name) {
	case "idna":
		return Must(idna.Punycode.ToUnicode(data))
	case "unicode_escape":
		return Must(syntax.Unescape(Decode(data, "latin1", onError)))
	}
	return Must(Must(charset.Lookup(name)).Decode(data, onError))
}

func escapeUnicode(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch at := strings.IndexRune("\\\t\n\r", r); {
		case at >= 0:
			out.WriteString(`\` + `\tnr`[at:at+1])
		case r >= ' ' && r <= '~':
			out.WriteRune(r)
		case r <= 0xFF:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xFFFF:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}
