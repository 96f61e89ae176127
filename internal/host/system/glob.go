package system

import (
	"slices"
	"strings"

	"fixpoint/internal/lib/fnmatch"
)

// Glob is Python's glob.glob, sorted.
func (s *System) Glob(pattern string) []string {
	found := []string{""}
	for i, part := range strings.Split(pattern, "/") {
		var next []string
		for _, prefix := range found {
			if i > 0 {
				prefix += "/"
			}
			if !strings.ContainsAny(part, "*?[") {
				next = append(next, prefix+part)
				continue
			}
			names, _ := s.ReadDir(prefix + ".")
			for _, name := range names {
				hidden := name[0] == '.' && part[0] != '.'
				if !hidden && fnmatch.Match(part, name) {
					next = append(next, prefix+name)
				}
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(path string) bool {
		state, _ := s.Lstat(path)
		return !state.Exists()
	})
}
