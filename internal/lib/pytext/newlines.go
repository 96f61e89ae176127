// Package pytext reads line ends and backslash escapes as Python does.
package pytext

import "strings"

// EvenLineEnds makes every line end "\n", as reading a file in text mode does.
func EvenLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
