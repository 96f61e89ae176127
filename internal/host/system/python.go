package system

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// DiscoverPython returns the first of the candidates that is in loginPath, or else "". Without a
// loginPath, this process's counts. A version manager's shim may be there and not run, so a script is tried first.
func DiscoverPython(ctx context.Context, candidates []string, loginPath string) string {
	folders := filepath.SplitList(cmp.Or(loginPath, os.Getenv("PATH")))
	for _, name := range candidates {
		path := name
		if !filepath.IsAbs(name) {
			at := slices.IndexFunc(folders, func(folder string) bool { return filepath.IsAbs(folder) && executable(filepath.Join(folder, name)) })
			if at < 0 {
				continue
			}
			path = filepath.Join(folders[at], name)
		}
		if executable(path) && (!IsScript(path) || exec.CommandContext(ctx, path, "-S", "-c", "").Run() == nil) {
			return path
		}
	}
	return ""
}

// IsScript reports whether a program starts with #!.
func IsScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// Python returns the Python that Ansible's module would run in, and its version. Unless it is yet to
// be discovered, that is the chosen one, which may be a command line such as /usr/bin/env python3.
func (s *System) Python(chosen string) (path, version string) {
	words := strings.Fields(chosen)
	if s.options.Pythons != nil {
		words = []string{DiscoverPython(s.ctx, s.options.Pythons, s.options.LoginPath)}
	}
	for _, word := range slices.Backward(words) {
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
