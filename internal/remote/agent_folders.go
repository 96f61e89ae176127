package remote

import (
	"cmp"
	"slices"
	"strings"

	"fixpoint/internal/lib/shlex"
)

// agentFolders returns where a cached agent is looked for, and where one may be put. Ansible keeps
// out of the home of an unprivileged become user, which is often a service's data, so that comes last.
func agentFolders(target Target, become Become) (first, all string) {
	const home = ` "$HOME/.ansible"`
	var shared, own string
	for folder := range strings.SplitSeq(cmp.Or(target.TempDirs, "/var/tmp\n/tmp\n/dev/shm"), "\n") {
		shared += " " + shellPath(folder)
	}
	if target.RemoteTmp != "" {
		own = " " + shellPath(target.RemoteTmp)
	}
	switch {
	case slices.Contains([]string{"", "root", target.User}, become.User):
		all = own + home + shared
	case strings.HasPrefix(target.RemoteTmp, "~") || strings.Contains(target.RemoteTmp, "HOME"):
		all = shared + own + home
		return all, all
	default:
		all = own + shared + home
	}
	return cmp.Or(own, all), all
}

// shellPath quotes a path, leaving ~ and $VARIABLES to the host.
func shellPath(path string) string {
	var home string
	if strings.HasPrefix(path, "~") {
		user, rest, _ := strings.Cut(path[1:], "/")
		if user == "" || shlex.Quote(user) == user {
			home, path = "~"+user+"/", rest
		}
	}
	return home + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`).Replace(path) + `"`
}
