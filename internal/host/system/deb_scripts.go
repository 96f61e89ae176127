package system

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/change"
	"fixpoint/internal/lib/shtrace"
)

// A maintainerScript is the world in which one of a package's scripts is followed, as on a first
// installation. What it is sure to do with the tools that POSIX and Debian's policy define is laid
// over the host. Any other program may alter whatever it is given the name of.
type maintainerScript struct {
	*installation
	pkg *newPackage
}

var shellLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#!\s*\S*(/|env +)(ba|da)?sh\s`) })

func (m maintainerScript) follow(script string, args ...string) {
	if script == "" {
		return
	}
	environment := map[string]string{"DPKG_ROOT": "", "DPKG_MAINTSCRIPT_PACKAGE": m.pkg.name}
	isShell := shellLine().MatchString(script)
	if !isShell || shtrace.Follow(script, args, environment, m) != nil {
		m.Touch(script)
		m.noteUnseen()
	}
}

func (m maintainerScript) noteUnseen() {
	m.pkg.runsUnseen = true
	m.unseenIn = m.pkg
}

// Run implements shtrace.World.
func (m maintainerScript) Run(c shtrace.Command) shtrace.Truth {
	program, args := path.Base(c.Words[0]), c.Words[1:]
	followed := false
	switch program {
	case "deb-systemd-helper":
		return m.systemdHelper(args, c.Certain)
	case "deb-systemd-invoke", "invoke-rc.d":
		m.noteUnits(m.started, args)
		return shtrace.Maybe
	case "dpkg-maintscript-helper": // it acts on upgrades
		return shtrace.Yes
	case "update-rc.d":
		if !slices.Contains(args, "defaults") {
			m.noteUnits(m.handled, args)
		}
	case "adduser", "useradd", "addgroup", "groupadd":
		m.addAccount(program, args)
	case "systemd-tmpfiles":
		followed = m.tmpfiles(args, c.Certain)
	case "systemctl", "service":
		m.noteUnits(m.handled, args)
	case "cd", "trap": // the shell's own
		m.Touch(strings.Join(args, " "))
		return shtrace.Maybe
	case "umask":
		m.pkg.setsUmask = true
	case "mkdir", "install", "ln", "chown", "chgrp", "chmod", "rm":
		followed = m.fileTool(program, args, c.Certain)
	}
	switch {
	case followed:
	case onlyReads(program, args):
		m.touchIfCaptured(c)
	default:
		m.Touch(strings.Join(args, " "))
		if found, _ := m.sys.Lstat(m.Locate(c.Words[0])); !found.Exists() || found.IsPending() {
			m.noteUnits(m.handled, args)
			m.noteUnseen()
		}
	}
	return shtrace.Maybe
}

// onlyReads reports whether a standard tool, or one of debconf's functions, alters no file.
func onlyReads(program string, args []string) bool {
	switch program {
	case "echo", "printf", "cat", "grep", "egrep", "cut", "head", "tail", "tr", "wc", "cmp", "ls", "stat", "readlink",
		"dirname", "basename", "id", "getent", "which", "type", "umask", "dpkg-query":
		return true
	case "command":
		return slices.Contains(args, "-v")
	}
	return strings.HasPrefix(program, "db_")
}

// touchIfCaptured allows for output that names the package's files to another program.
func (m maintainerScript) touchIfCaptured(c shtrace.Command) {
	for _, name := range change.PathsIn(c.Words[1:]...) {
		if state, _ := m.sys.Lstat(name); c.Captured && (!state.Exists() || state.IsPending()) {
			m.doubt(name)
		}
	}
}

// Touch implements shtrace.World. The host's own folders and programs are mostly named to be searched or run.
func (m maintainerScript) Touch(text string) {
	for _, name := range change.PathsIn(text) {
		state, _ := m.sys.Stat(name)
		if !state.Exists() || state.IsPending() || state.IsRegular() && state.Mode&0o111 == 0 {
			m.doubt(name)
		}
	}
}

func (m maintainerScript) doubt(name string) { m.doubted[m.sys.realName(name)] = m.pkg }

// Locate implements shtrace.World.
func (m maintainerScript) Locate(program string) string {
	folders := []string{"/usr/sbin", "/usr/bin", "/sbin", "/bin"}
	if strings.Contains(program, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		if state, _ := m.sys.Stat(path.Join(folder, program)); state.IsRegular() {
			return path.Join(folder, program)
		}
	}
	return ""
}

// Test implements shtrace.World.
func (m maintainerScript) Test(operator, name string) shtrace.Truth {
	state, known := m.look(name)
	if operator == "-L" || operator == "-h" {
		return truthIf(known, state.IsLink())
	}
	if known && state.IsLink() {
		state, known = m.look(m.sys.RealPath(name))
	}
	switch operator {
	case "-e", "-r":
		return truthIf(known, state.Exists())
	case "-d":
		return truthIf(known, state.IsDir())
	case "-f":
		return truthIf(known, state.IsRegular())
	case "-x":
		return truthIf(known, state.Mode&0o111 != 0)
	}
	return shtrace.Maybe
}

func truthIf(known, holds bool) shtrace.Truth {
	if !known {
		return shtrace.Maybe
	}
	return shtrace.Is(holds)
}

// look returns what the script finds at a path, if that is known.
func (m maintainerScript) look(name string) (_ change.FileState, known bool) {
	state, err := m.sys.Lstat(name)
	if err != nil || !path.IsAbs(name) || m.sys.MentionedBy(name, true) != "" {
		return state, false
	}
	name = m.sys.realName(name)
	inNewFolder := false
	for folder := name; folder != "/"; folder = path.Dir(folder) {
		if m.doubted[folder] != nil {
			return state, false
		}
		found, _ := m.sys.Lstat(folder)
		inNewFolder = inNewFolder || found.IsPending()
	}
	mayHaveCome := m.unread || inLibrary(name) || m.pkg.runsUnseen || m.unseenIn != nil && inNewFolder || m.sys.PendingCommand() != ""
	return state, state.Exists() || !mayHaveCome
}

// takesValue matches the options of adduser, useradd and their kin that are followed by one.
var takesValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(--(home|home-dir|shell|gecos|comment|ingroup|groups|uid|gid|firstuid|lastuid)|-[a-zA-Z]*[dscgGuK])$`)
})

// addAccount records a system account, of which only the name is known.
func (m maintainerScript) addAccount(program string, args []string) {
	var names []string
	for i, word := range args {
		isValue := i > 0 && takesValue().MatchString(args[i-1])
		if !isValue && !strings.HasPrefix(word, "-") && !strings.Contains(word, "$") {
			names = append(names, word)
		}
	}
	if len(names) != 1 { // two are a user and a group to join
		return
	}
	if strings.Contains(program, "group") || slices.Contains(args, "--group") {
		m.bringGroup(names[0])
	}
	if strings.Contains(program, "user") {
		m.bringUser(names[0])
	}
}

// sysusers records the accounts in a file of sysusers.d.
func (m maintainerScript) sysusers(text string) {
	for line := range strings.Lines(text) {
		switch fields := append(strings.Fields(line), "", ""); fields[0] {
		case "u", "u!":
			m.bringGroup(fields[1])
			m.bringUser(fields[1])
		case "g":
			m.bringGroup(fields[1])
		}
	}
}

func (m maintainerScript) bringGroup(name string) {
	if group, _ := m.sys.Group(name); !group.Exists() {
		m.record(groupChange(group, change.GroupState{Name: name, GID: m.sys.freeID("group", AccountOptions{System: true})}))
		m.doubted[accountMention(name)] = m.pkg
	}
}

func (m maintainerScript) bringUser(name string) {
	if user, _ := m.sys.User(name); !user.Exists() {
		made := m.sys.NewUser(name, true)
		made.UID = m.sys.freeID("passwd", AccountOptions{System: true})
		m.record(userChange(user, made))
		m.doubted[accountMention(name)] = m.pkg
	}
}

// recordDoubts enters what each package may alter beyond what is recorded.
func (in *installation) recordDoubts() {
	for _, folder := range in.folders {
		if in.unseenIn != nil && len(in.sys.pending.children[folder]) == 0 { // it is there to be filled, or its files are not recorded
			in.doubted[fillingOf(folder)] = in.unseenIn
		}
	}
	mentions := map[*newPackage][]string{}
	for _, name := range slices.Sorted(maps.Keys(in.doubted)) {
		pkg := in.doubted[name]
		mentions[pkg] = append(mentions[pkg], name)
		if folder, _ := in.sys.Lstat(path.Dir(name)); path.IsAbs(name) && folder.IsPending() {
			mentions[pkg] = append(mentions[pkg], entriesOf(path.Dir(name)))
		}
	}
	for _, pkg := range in.packages {
		in.record(change.Change{Kind: change.Effect, Name: pkg.name, Mentions: mentions[pkg]})
	}
}

func accountMention(name string) string { return "account " + name }

// AccountBroughtBy returns the pending package that makes a user or group, of which only the name is known, or "".
func (s *System) AccountBroughtBy(name string) string {
	return s.MentionedBy(accountMention(name), false)
}
