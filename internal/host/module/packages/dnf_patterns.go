package packages

import (
	"slices"
	"strings"

	"fixpoint/internal/lib/fnmatch"
)

// preferNames narrows the installed packages that a pattern matches. If it matches the name of any package,
// installed or available, it is not held against versions and architectures: *a* does not mean all of noarch.
func (t *dnfTask) preferNames(pattern string, matched []string) ([]string, error) {
	if !isPattern(pattern) {
		return matched, nil
	}
	isName := func(name string) bool { return fnmatch.Match(pattern, name) }
	var named []string
	for _, p := range t.installed {
		if isName(p.name) {
			named = append(named, p.String())
		}
	}
	if named != nil {
		return named, nil
	}
	if t.program == "yum" { // which has no repoquery
		return matched, nil
	}
	if err := t.dropUnknownRepos(); err != nil {
		return nil, err
	}
	output, err := t.call.MustQuery(t.command("repoquery", "--quiet", "--queryformat", "%{name}\n", pattern))
	if err != nil || slices.ContainsFunc(strings.Fields(output.Stdout), isName) {
		return nil, err
	}
	return matched, nil
}

// addIfUnknown hands dnf an older version that no repository offers, so that it is reported and not passed over.
func (t *dnfTask) addIfUnknown(work *dnfWork, spec string) error {
	if !t.isDnf4() {
		return nil
	}
	if err := t.dropUnknownRepos(); err != nil {
		return err
	}
	output, err := t.call.MustQuery(t.command("repoquery", "--quiet", spec))
	if err == nil && strings.TrimSpace(output.Stdout) == "" {
		work.install = append(work.install, spec)
	}
	return err
}
