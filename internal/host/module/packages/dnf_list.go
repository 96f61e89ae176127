package packages

import (
	"cmp"
	"strings"

	"fixpoint/internal/core/value"
)

func (t *dnfTask) list() (any, error) {
	results := value.NewList()
	result := value.NewDict("msg", "", "results", results)
	if err := t.dropUnknownRepos(); err != nil {
		return nil, err
	}
	if t.List == "repos" || t.List == "repositories" {
		ids, err := t.repoIDs()
		for _, id := range ids {
			results.Append(value.NewDict("repoid", id, "state", "enabled"))
		}
		return result, err
	}
	queries, named := map[string][][]string{
		"installed": {{"--installed"}}, "available": {{"--available"}}, "updates": {{"--upgrades"}}, "upgrades": {{"--upgrades"}},
	}[t.List]
	if !named {
		queries = [][]string{{"--installed", t.List}, {"--available", t.List}}
	}
	for _, query := range queries {
		const format = "%{name}|%{epoch}|%{version}|%{release}|%{arch} %{repoid}\n"
		output, err := t.call.MustQuery(t.command("repoquery", append(query, "--quiet", "--queryformat", format)...))
		if err != nil {
			return nil, err
		}
		state := "available"
		if query[0] == "--installed" {
			state = "installed"
		}
		for line := range strings.Lines(output.Stdout) {
			build, repo, _ := strings.Cut(strings.TrimSpace(line), " ")
			for _, p := range parseRPMs(build) {
				epoch := cmp.Or(p.epoch, "0")
				full := epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
				results.Append(value.NewDict("name", p.name, "arch", p.arch, "epoch", epoch, "release", p.release, "version", p.version,
					"repo", repo, "envra", full, "nevra", full, "yumstate", state))
			}
		}
	}
	return result, nil
}
