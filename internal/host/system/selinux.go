package system

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const labelAttribute = "security.selinux"

// SELinux reports whether the kernel has SELinux turned on.
func (s *System) SELinux() bool { return unix.Access("/sys/fs/selinux/enforce", unix.F_OK) == nil }

// Label returns a file's SELinux context, or "".
func (s *System) Label(path string) string {
	if !s.SELinux() {
		return ""
	}
	if state, _ := s.Lstat(path); state.Label != "" {
		return state.Label
	}
	label, _ := readXattr(path, labelAttribute)
	return strings.TrimRight(string(label), "\x00")
}

// defaultLabel returns the context that the policy gives to a path, or "".
func (s *System) defaultLabel(path string) string {
	if !s.SELinux() {
		return ""
	}
	preloaded, _ := s.ctx.Value(preloadedLabels{}).(map[string]string)
	if label, ok := preloaded[path]; ok {
		return label
	}
	output, err := s.MustQuery(s.Tool("matchpathcon", "-n", s.RealPath(path)))
	if err != nil || strings.Count(output.Stdout, ":") < 2 {
		return ""
	}
	return strings.TrimSpace(output.Stdout)
}

// preloadedLabels is the key under which a request's context holds the policy's labels, by path.
type preloadedLabels struct{}

// PreloadLabels asks the policy about many paths at once, as each start of matchpathcon loads the whole policy.
func (s *System) PreloadLabels(paths []string) {
	if !s.SELinux() {
		return
	}
	const pathsPerCall = 500
	labels := map[string]string{}
	for batch := range slices.Chunk(paths, pathsPerCall) {
		output, _ := s.Query(s.Tool("matchpathcon", append([]string{"-n"}, batch...)...))
		lines := strings.Fields(output.Stdout)
		if len(lines) != len(batch) {
			continue // they are asked about one by one
		}
		for i, path := range batch {
			labels[path] = strings.TrimPrefix(lines[i], "<<none>>")
		}
	}
	s.ctx = context.WithValue(s.ctx, preloadedLabels{}, labels)
}

// WithDefaultLabel returns the attributes with the SELinux context that the policy gives.
func (a Attributes) WithDefaultLabel() Attributes {
	const policy = "_default"
	a.SEUser, a.SERole, a.SEType, a.SELevel = policy, policy, policy, policy
	return a
}

func (a Attributes) concernLabel() bool { return a.SEUser+a.SERole+a.SEType+a.SELevel != "" }

func (s *System) combineLabel(path, current string, attributes Attributes) string {
	if !s.SELinux() || s.labelledByMount(path) {
		return current
	}
	policy := sync.OnceValue(func() string { return s.defaultLabel(path) })
	if current == "" { // a file without a label starts from the policy's
		current = policy()
	}
	parts := strings.SplitN(current, ":", 4)
	for i, wanted := range []string{attributes.SEUser, attributes.SERole, attributes.SEType, attributes.SELevel}[:len(parts)] {
		if wanted == "_default" {
			wanted = append(strings.SplitN(policy(), ":", 4), "", "", "")[i]
		}
		if wanted != "" {
			parts[i] = wanted
		}
	}
	return strings.Join(parts, ":")
}

// labelledByMount reports whether path is on a file system that gives all its files one context.
func (s *System) labelledByMount(path string) bool {
	mounts, _ := s.ReadFile("/proc/mounts")
	types := map[string]string{}
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Fields(line); len(fields) > 2 {
			types[fields[1]] = fields[2]
		}
	}
	for path = s.RealPath(path); types[path] == "" && path != filepath.Dir(path); {
		path = filepath.Dir(path)
	}
	specials := s.options.LabelledByMount
	if len(specials) == 0 {
		specials = []string{"fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"}
	}
	return slices.ContainsFunc(specials, func(special string) bool { return strings.Contains(types[path], special) })
}
