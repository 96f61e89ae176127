package report

import (
	"strings"
	"unicode"
)

// Printable keeps a host from sending commands to the user's terminal. What does not print
// becomes a space, unless it is in keep.
func Printable(text, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || strings.ContainsRune(keep, r) {
			return r
		}
		return ' '
	}, text)
}
