package hold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/run/task"
)

// Given has a digest of each argument of a step, and of where and as whom it runs. It holds a step
// whose changes are not known beforehand: the same command line does other things in another folder.
type Given map[string]string

// givenTo returns what a step's first call is given. It is nil for any later call, and for an action
// plugin's, since those may differ between a plan and the run.
func givenTo(s *task.Step, c *task.Call, salt, workDir string) Given {
	if s.Called || s.Borrowed {
		return nil
	}
	given := Given{}
	note := func(name, text string) {
		given[name] = change.Digest(salt, name, strings.ReplaceAll(text, workDir, ".")) // the project may have been put elsewhere
	}
	for name, argument := range s.Args.All() {
		note(value.Str(name), value.Repr(argument))
	}
	note("environment", fmt.Sprintf("%q", c.Request.Env))
	note("become_user", s.Become.User)
	note("delegate_to", s.Delegate)
	return given
}

// Differing names, for a message, what another run gives otherwise. It is "" if either is not known.
func (g Given) Differing(actual Given) string {
	names := g.differing(actual)
	for i, name := range names {
		if name == "_raw_params" {
			names[i] = "command line"
		}
	}
	return strings.Join(names, " and ")
}

func (g Given) differing(actual Given) []string {
	if g == nil || actual == nil {
		return nil
	}
	either := maps.Clone(g)
	maps.Copy(either, actual)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool {
		return g[name] == change.Any || g[name] == actual[name]
	})
}

// Widen leaves open what another run gives otherwise.
func (g Given) Widen(again Given) {
	for _, name := range g.differing(again) {
		g[name] = change.Any
	}
}
