package system

import (
	"slices"
	"strings"
)

// Python returns the Python that Ansible's module would run in, and its version, or "" if none starts.
func (s *System) Python() (path, version string) {
	for _, word := range slices.Backward(strings.Fields(s.options.Python)) {
		path, err := s.FindProgram(word)
		if err != nil {
			continue
		}
		if version, ok := strings.CutPrefix(s.Version(path, "-V"), "Python"); ok {
			return path, strings.TrimSpace(version)
		}
	}
	return "", ""
}
