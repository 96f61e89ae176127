package system

import (
	"slices"
	"strings"
)

// FindPython returns the first of some interpreters that starts, and its version. One may be a
// command line, such as /usr/bin/env python3 or python3 -E.
func (s *System) FindPython(interpreters []string) (path, version string) {
	for _, interpreter := range interpreters {
		for _, word := range slices.Backward(strings.Fields(interpreter)) {
			path, err := s.FindProgram(word)
			if err != nil {
				continue
			}
			if version, ok := strings.CutPrefix(s.Version(path, "-V"), "Python"); ok {
				return path, strings.TrimSpace(version)
			}
		}
	}
	return "", ""
}
