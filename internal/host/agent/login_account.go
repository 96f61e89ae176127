package agent

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/host/agent/accountfile"
)

// ownAccount returns what the host's files say of our account, and the groups that it is and is not in.
func ownAccount() (entries string, groups, others []int) {
	var name string
	for fields := range accountfile.Records("/etc/passwd") {
		if len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			name = fields[0]
			entries = strings.Join(fields, ":")
			break
		}
	}
	for fields := range accountfile.Records("/etc/group") {
		if len(fields) != 4 || name == "" {
			continue
		}
		gid, err := strconv.Atoi(fields[2])
		switch {
		case err != nil || gid == os.Getgid():
		case slices.Contains(strings.Split(strings.TrimSpace(fields[3]), ","), name):
			groups = append(groups, gid)
		default:
			others = append(others, gid)
		}
	}
	return fmt.Sprint(entries, groups, digest(sudoersAccount())), groups, others
}

// sudoersAccount returns what sudo would look up of the user who ran it, as far as we may read that.
func sudoersAccount() (entries string) {
	name := os.Getenv("SUDO_USER")
	if name == "" {
		return ""
	}
	namesUser := func(field string) bool { return slices.Contains(strings.Split(field, ","), name) }
	for _, path := range []string{"/etc/passwd", "/etc/shadow", "/etc/group"} {
		for fields := range accountfile.Records(path) {
			if slices.ContainsFunc(fields, namesUser) {
				entries += strings.Join(fields, ":") + "\n"
			}
		}
	}
	return entries
}
