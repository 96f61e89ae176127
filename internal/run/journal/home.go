package journal

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/remote"
	"fixpoint/internal/run/task"
)

var homePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:~|\$HOME"?|\$\{HOME\}"?)/`) })

// pathsInHome returns the paths that texts name by way of a home, as ~USER/NAME, since the agents of other users see them too.
func pathsInHome(s *task.Step, texts []string) (paths []string) {
	var user string
	if s.Become != (remote.Become{}) {
		user = cmp.Or(s.Become.User, "root")
	} else if s.Target != nil && s.Target.Connection != "local" {
		user = s.Target.User
	}
	for _, text := range texts {
		text = homePrefix().ReplaceAllLiteralString(text, "~"+user+"/")
		for _, path := range change.PathsIn(strings.ReplaceAll(text, "~", "/~")) {
			if strings.HasPrefix(path, "/~") {
				paths = append(paths, path[1:])
			}
		}
	}
	return paths
}
