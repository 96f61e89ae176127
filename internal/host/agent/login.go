package agent

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	opaque   bool   // see wire.Greeting
	fleeting bool   // likewise
	timed    bool

	mu       sync.Mutex
	accounts [3]version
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

// withNamedFiles adds the files that sudoers or PAM's settings name as sources of more settings or of variables.
func withNamedFiles(paths []string) []string {
	named := regexp.MustCompile(`(?m)^(?:[#@]include(?:dir)?\s+|[^#\n]*(?:env_?file|conf(?:file)?)\s*=\s*)"?(/[^\s",]+)`)
	for i := 0; i < min(len(paths), maxStartupFiles); i++ {
		content := linesWithPaths(readPlain(paths[i]))
		for _, match := range named.FindAllStringSubmatch(content, maxStartupFiles) {
			if path := match[1]; !slices.Contains(paths, path) {
				paths = append(paths, expand(path+"/*")...)
			}
		}
	}
	return paths
}

// linesWithPaths drops the lines that cannot name a file. Most are comments, and slow to search.
func linesWithPaths(settings string) string {
	var kept strings.Builder
	for line := range strings.Lines(settings) {
		isComment := strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#include")
		if !isComment && strings.Contains(line, "/") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// limitsTime reports whether a file of sudoers ends commands after a time.
func limitsTime(path string) bool {
	text := readPlain(path)
	return strings.Contains(text, "command_timeout") || strings.Contains(text, "TIMEOUT=")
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

// readPlain returns a plain file's content, and never waits on a pipe.
func readPlain(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(path)
	return string(content)
}

func (l *login) watch(path string, place bool) {
	l.files = append(l.files, watched{path, place, versionOf(path, place)})
}

// newLogin notes the state of things. start is the folder that the process was started in.
func newLogin(start string) *login {
	l := &login{accounts: accountVersions()}
	l.account, l.groups, l.unlisted = ownAccount()
	for _, path := range withNamedFiles(sessionFiles()) {
		l.watch(path, false)
	}
	l.session = digest(l.files)
	become := withNamedFiles(becomeFiles())
	for _, path := range slices.Concat(become, processFiles()) {
		l.watch(path, false)
	}
	l.timed = os.Getenv("SUDO_USER") != "" && slices.ContainsFunc(become, limitsTime)
	l.watch(start, true)
	home := os.Getenv("HOME")
	for _, name := range []string{"HOME", "TMPDIR", "XDG_RUNTIME_DIR"} { // PAM may make these for each login
		if folder := os.Getenv(name); folder != "" {
			l.watch(folder, true)
		}
	}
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

func accountVersions() [3]version {
	return [3]version{versionOf("/etc/passwd", false), versionOf("/etc/group", false), versionOf("/etc/shadow", false)}
}

// passwordStamp changes when a password, or the right to use one, may have. It is the same for all users.
func passwordStamp() uint64 {
	return digest([]version{versionOf("/etc/shadow", false), versionOf("/etc/pam.d", false), versionOf("/etc/sudoers.d", false)})
}

func (l *login) greeting() wire.Greeting {
	held, _ := os.Getgroups()
	holds := func(gid int) bool { return slices.Contains(held, gid) }
	lacks := func(gid int) bool { return !holds(gid) }
	return wire.Greeting{
		UID: os.Getuid(), Passwords: passwordStamp(), Session: l.session, Opaque: l.opaque, Fleeting: l.fleeting, Timed: l.timed,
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
