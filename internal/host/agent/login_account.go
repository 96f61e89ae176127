package agent

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ownAccount returns what the host's files say of our account, and the groups that it is and is not in.
func ownAccount() (entries string, groups, others []int) {
	passwd, _ := os.ReadFile("/etc/passwd")
	var name string
	for line := range strings.Lines(string(passwd)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			name, entries = fields[0], line
			break
		}
	}
	group, _ := os.ReadFile("/etc/group")
	for line := range strings.Lines(string(group)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) != 4 || name == "" {
			continue
		}
		gid, err := strconv.Atoi(fields[2])
		switch {
		case err != nil || gid == os.Getgid():
		case slices.Contains(strings.Split(fields[3], ","), name):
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
	for _, path := range []string{"/etc/passwd", "/etc/shadow", "/etc/group"} {
		content, _ := os.ReadFile(path)
		for line := range strings.Lines(string(content)) {
			if slices.Contains(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(":,\n", r) }), name) {
				entries += line
			}
		}
	}
	return entries
}
