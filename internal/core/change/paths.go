package change

import (
	"path"
	"slices"
	"strings"
	"unicode"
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

// PathsIn returns the absolute paths that texts such as command lines name. Of a pattern, or a path
// with a variable in it, that is the folder before it.
func PathsIn(texts ...string) (paths []string) {
	separates := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("\"'`;|&<>()=,", c) }
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, separates) {
			if at := strings.IndexAny(word, "*?[{$"); at >= 0 {
				word = word[:strings.LastIndexByte(word[:at], '/')+1]
			}
			if path.IsAbs(word) && path.Clean(word) != "/" {
				paths = append(paths, path.Clean(word))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Within reports whether a path is a folder, or lies in it.
func Within(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}
