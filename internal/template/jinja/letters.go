package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower is Python's s.lower().
func Lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if first == utf8.RuneError {
		return Lower(s)
	}
	return string(unicode.ToTitle(first)) + Lower(s[size:])
}

func isCased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }

// titled puts the first character of each word in upper case and the rest in lower.
func titled(s string, inWord func(rune) bool) string {
	within := false
	return strings.Map(func(r rune) rune {
		first := !within
		within = inWord(r)
		if first {
			return unicode.ToTitle(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func isLower(s string) bool { return strings.ContainsFunc(s, isCased) && s == Lower(s) }

func isUpper(s string) bool { return strings.ContainsFunc(s, isCased) && s == upper(s) }

func (fs stringFuncs) defineCase() {
	fs.simple("lower", Lower)
	fs.simple("upper", upper)
	fs.simple("capitalize", capitalize)
	fs.simple("casefold", func(s string) string { return cases.Fold().String(s) })
	fs.simple("title", func(s string) string { return titled(s, isCased) })
	fs.simple("swapcase", func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsUpper(r) {
				return unicode.ToLower(r)
			}
			return unicode.ToUpper(r)
		}, s)
	})
	fs.def("islower", "", func(_ *Call, s string) Value { return isLower(s) })
	fs.def("isupper", "", func(_ *Call, s string) Value { return isUpper(s) })
	fs.def("istitle", "", func(_ *Call, s string) Value { return strings.ContainsFunc(s, isCased) && s == titled(s, isCased) })
}
