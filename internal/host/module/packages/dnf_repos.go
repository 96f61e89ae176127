package packages

import (
	"slices"
	"strings"

	"fixpoint/internal/lib/fnmatch"
)

// repoIDs returns the ids that repolist prints with these arguments.
func (t *dnfTask) repoIDs(args ...string) (ids []string, err error) {
	output, err := t.call.MustQuery(t.command("repolist", append(args, "--quiet")...))
	for line := range strings.Lines(output.Stdout) {
		if fields := strings.Fields(line); len(fields) > 0 && !strings.HasPrefix(line, "repo id") {
			ids = append(ids, fields[0])
		}
	}
	return ids, err
}

// dropUnknownRepos keeps in enablerepo and disablerepo only what the host has. The command line
// refuses other names, and Ansible's module passes over them.
func (t *dnfTask) dropUnknownRepos() error {
	enable, disable := t.EnableRepos, t.DisableRepos
	if t.reposChecked || t.program == "yum" || len(enable)+len(disable) == 0 {
		return nil
	}
	t.reposChecked = true
	t.EnableRepos, t.DisableRepos = nil, nil
	ids, err := t.repoIDs("--all")
	known := func(patterns []string) (kept []string) {
		for pattern := range strings.SplitSeq(strings.Join(patterns, ","), ",") {
			pattern = strings.TrimSpace(pattern)
			if slices.ContainsFunc(ids, func(id string) bool { return fnmatch.Match(pattern, id) }) {
				kept = append(kept, pattern)
			}
		}
		return kept
	}
	t.EnableRepos = known(enable)
	t.DisableRepos = known(disable)
	return err
}
