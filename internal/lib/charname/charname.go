// Package charname finds a character by its name in Unicode, for Python's \N{name}.
// Its table takes a megabyte, so the agent does without.
package charname

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/runenames"
)

var byName = sync.OnceValue(func() map[string]rune {
	runes := map[string]rune{}
	for r := range rune(unicode.MaxRune) {
		if name := runenames.Name(r); name != "" && name[0] != '<' {
			runes[name] = r
		}
	}
	return runes
})

// Find ignores case.
func Find(name string) (rune, bool) {
	r, ok := byName()[strings.ToUpper(name)]
	return r, ok
}
