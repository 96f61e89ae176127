package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fixpoint/internal/lib/pytext"
)

// Text decodes a file's content as its byte order mark says, if it has one, and makes every line end "\n".
func Text(content []byte) string {
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // it replaces what it cannot decode
	text := pytext.EvenLineEnds(string(content))
	return strings.ReplaceAll(text, "\n\uFEFF", "\n") // joining two files leaves the second one's mark
}

// Line returns line n of text, counting from 1.
func Line(text string, n int) string {
	for line := range strings.Lines(text) {
		n--
		if n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// firstInvalidLine returns the number of the first line that is not UTF-8, or 0.
func firstInvalidLine(text string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return !utf8.ValidString(line) })
}
