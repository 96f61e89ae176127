package change

import (
	"path"
	"strings"
)

// Covered reports whether a file, or a folder that it lies in, matches one of the shell patterns.
// A pattern with no slash is matched against names alone.
func Covered(file string, patterns []string) bool {
	for _, pattern := range patterns {
		pattern = path.Clean(pattern)
		for name := file; len(name) > 1; name = path.Dir(name) {
			candidate := name
			if !strings.Contains(pattern, "/") {
				candidate = path.Base(name)
			}
			if matches, _ := path.Match(pattern, candidate); matches {
				return true
			}
		}
	}
	return false
}
