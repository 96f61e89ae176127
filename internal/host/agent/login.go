package agent

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/wire"
)

// A login is what went into the start of this process. Ansible starts a process for each task, so
// once any of it has changed the agent refuses work, and the controller starts another.
//
// The check precedes every request, so it costs one stat for each file. A folder in the list stands
// for the files that may be added to it. The files of accounts change often, so there only the
// agent's own entries count.
type login struct {
	files    []watched
	session  uint64 // of the files that PAM reads for an SSH connection
	groups   []int  // that the files give our account
	unlisted []int  // local groups that they do not

	mu       sync.Mutex
	accounts [2]version
	account  string
	outdated bool
}

type watched struct {
	path  string
	place bool // only which folder it is counts, not what is in it
	found version
}

// A version tells one state of a file from another. It is zero if there is no file.
type version struct {
	device, inode uint64
	changed       int64
}

//nolint:unconvert // the fields' types differ between platforms
func versionOf(path string, place bool) version {
	var state unix.Stat_t
	if unix.Stat(path, &state) != nil {
		return version{}
	}
	found := version{device: uint64(state.Dev), inode: state.Ino}
	if kind := state.Mode & unix.S_IFMT; kind == unix.S_IFREG || !place {
		found.changed = state.Ctim.Nano() + state.Size
	}
	return found
}

func sessionFiles() []string {
	return expand("/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/login.defs",
		"/etc/security/limits.conf", "/etc/security/limits.d/*", "/etc/security/pam_env.conf",
		"/etc/pam.d/sshd", "/etc/pam.d/common-session", "/etc/pam.d/password-auth")
}

func becomeFiles() []string {
	return expand("/etc/sudoers", "/etc/sudoers.d/*", "/etc/doas.conf", "/etc/pam.d/sudo", "/etc/pam.d/su",
		"/etc/pam.d/common-session-noninteractive", "/etc/pam.d/system-auth")
}

// processFiles are read once by Go's runtime, or by the C library under the warm Python.
func processFiles() []string {
	return []string{"/etc/localtime", "/etc/nsswitch.conf", "/usr/lib/locale", "/usr/lib/locale/locale-archive"}
}

// expand replaces a pattern for all the files in a folder by the folder and those files.
func expand(patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		if !strings.Contains(pattern, "*") {
			paths = append(paths, pattern)
			continue
		}
		matches, _ := filepath.Glob(pattern)
		paths = append(append(paths, filepath.Dir(pattern)), matches...)
	}
	return paths
}

// startupFiles are those that a shell reads before it runs a command from sshd. The shells of
// `sudo -i` and `su -` read more, and for those the controller starts an agent after every change.
func startupFiles(shell, home string) []string {
	own := func(name string) string { return filepath.Join(home, name) }
	files := []string{own(".ssh/environment"), own(".pam_environment")}
	switch filepath.Base(shell) {
	case "bash":
		files = append(files, own(".bashrc"), "/etc/bash.bashrc")
	case "zsh":
		files = append(files, own(".zshenv"), "/etc/zshenv", "/etc/zsh/zshenv")
	case "csh", "tcsh":
		files = append(files, own(".cshrc"), own(".tcshrc"), "/etc/csh.cshrc")
	case "fish":
		files = append(files, expand(own(".config/fish/config.fish"), own(".config/fish/conf.d/*"))...)
	}
	return files
}

const maxStartupFiles = 200

// watchStartup watches shell scripts, and the files that they go on to read or test for.
func (l *login) watchStartup(scripts []string, home string) {
	mention := regexp.MustCompile(`(?m)(?:^|[\s;&])(\.|source|in|-[defrsx])\s+["']?((?:~|\$\{?\w+\}?)?"?/[\w./*-]+)`)
	assignment := regexp.MustCompile(`(?m)^\s*(?:export\s+)?(\w+)=["']?([^\s"';]+)`)
	variables := map[string]string{"HOME": home}
	resolve := func(word string) string {
		word = strings.ReplaceAll(word, `"`, "")
		if rest, ok := strings.CutPrefix(word, "~"); ok {
			word = home + rest
		}
		return os.Expand(word, func(name string) string { return cmp.Or(variables[name], os.Getenv(name), "?") })
	}
	for i := 0; i < min(len(scripts), maxStartupFiles); i++ {
		l.watch(scripts[i], false)
		if info, err := os.Stat(scripts[i]); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := os.ReadFile(scripts[i])
		text := nonInteractivePart(string(content))
		for _, match := range assignment.FindAllStringSubmatch(text, maxStartupFiles) {
			variables[match[1]] = resolve(match[2])
		}
		for _, match := range mention.FindAllStringSubmatch(text, maxStartupFiles) {
			path := resolve(match[2])
			switch {
			case !filepath.IsAbs(path) || strings.HasPrefix(path, "/proc/") || slices.Contains(scripts, path):
			case strings.HasPrefix(match[1], "-"):
				l.watch(path, true)
			default:
				scripts = append(scripts, expand(path)...)
			}
		}
	}
}

// nonInteractivePart cuts a script at the usual lines by which it returns unless a person is there.
func nonInteractivePart(script string) string {
	for _, guard := range []string{"\ncase $- in\n    *i*) ;;\n      *) return;;", "\n[ -z \"$PS1\" ] && return"} {
		script, _, _ = strings.Cut(script, guard)
	}
	return script
}

func (l *login) watch(path string, place bool) {
	l.files = append(l.files, watched{path, place, versionOf(path, place)})
}

// newLogin notes the state of things. start is the folder that the process was started in.
func newLogin(start string) *login {
	l := &login{accounts: accountVersions()}
	l.account, l.groups, l.unlisted = ownAccount()
	for _, path := range sessionFiles() {
		l.watch(path, false)
	}
	l.session = digest(l.files)
	for _, path := range slices.Concat(becomeFiles(), processFiles()) {
		l.watch(path, false)
	}
	l.watch(start, true)
	home := os.Getenv("HOME")
	l.watch(home, true)
	l.watchStartup(startupFiles(os.Getenv("SHELL"), home), home)
	if start != home { // it is the login user's, whose variables sudo may pass on
		l.watchStartup([]string{filepath.Join(start, ".bashrc"), filepath.Join(start, ".zshenv")}, start)
	}
	return l
}

func digest(state any) uint64 {
	sum := fnv.New64a()
	fmt.Fprint(sum, state)
	return sum.Sum64()
}

func accountVersions() [2]version {
	return [2]version{versionOf("/etc/passwd", false), versionOf("/etc/group", false)}
}

// passwordStamp changes when a password, or the right to use one, may have. It is the same for all users.
func passwordStamp() uint64 {
	return digest([]version{versionOf("/etc/shadow", false), versionOf("/etc/pam.d", false), versionOf("/etc/sudoers.d", false)})
}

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
	return fmt.Sprint(entries, groups), groups, others
}

func (l *login) greeting() wire.Greeting {
	held, _ := os.Getgroups()
	holds := func(gid int) bool { return slices.Contains(held, gid) }
	lacks := func(gid int) bool { return !holds(gid) }
	return wire.Greeting{
		UID: os.Getuid(), Passwords: passwordStamp(), Session: l.session,
		OldGroups: slices.ContainsFunc(l.groups, lacks) || slices.ContainsFunc(l.unlisted, holds),
	}
}

// isOutdated reports whether a new process would differ from this one. Once true, it stays so.
func (l *login) isOutdated() bool {
	changed := slices.ContainsFunc(l.files, func(file watched) bool { return versionOf(file.path, file.place) != file.found })
	l.mu.Lock()
	defer l.mu.Unlock()
	if accounts := accountVersions(); accounts != l.accounts {
		l.accounts = accounts
		account, _, _ := ownAccount()
		changed = changed || account != l.account
	}
	l.outdated = l.outdated || changed
	return l.outdated
}
