package plugins

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// listing matches a method that does nothing but return a dictionary, and captures its kind and entries.
	listing = sync.OnceValue(func() *regexp.Regexp {
		const aside = `(?:\s|#.*|"""[^"]*"""|'''[^']*''')*`
		return regexp.MustCompile(`def (filter|test)s\(\w*\)[^:\n]*:` + aside + `return \{((?:[^{}#]|#.*)*)\}[ \t\r]*(?:#.*)?(?:\n|$)`)
	})
	// entry matches a literal key whose value is a name.
	entry = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`['"]([\w.]+)['"]\s*:\s*[\w.]+\s*(?:,|$)`)
	})
	comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#.*`) })
)

// listedNames returns the names of the filters or tests in a file, if they are evident without running it.
func listedNames(code, kind string) (names []string, evident bool) {
	var listings [][]string
	for _, match := range listing().FindAllStringSubmatch(code, -1) {
		if match[1] == kind {
			listings = append(listings, match)
		}
	}
	if len(listings) != 1 || strings.Count(code, "def "+kind+"s(") != 1 {
		return nil, false
	}
	entries := comment().ReplaceAllString(listings[0][2], "")
	for _, match := range entry().FindAllStringSubmatch(entries, -1) {
		names = append(names, match[1])
	}
	return names, strings.TrimSpace(entry().ReplaceAllString(entries, "")) == ""
}
