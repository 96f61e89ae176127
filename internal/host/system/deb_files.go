package system

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
)

// An ownership is what a script gives to a file. A part that is "" stays as it is.
type ownership struct{ mode, user, group string }

// fileTool follows the plain forms of the tools that make folders and links, and set owners and modes.
// It reports whether the call had such a form. What that may or may not do is doubted.
func (m maintainerScript) fileTool(program string, args []string, certain bool) bool {
	flags, given, paths := fileOptions(args, program == "install" || program == "mkdir")
	isOnly := func(allowed string) bool { return strings.Trim(flags, allowed+"v") == "" }
	var act func(name string) bool
	switch {
	case len(paths) == 0:
	case program == "mkdir" && isOnly("p"):
		act = func(name string) bool { return m.sys.IsDir(name) || certain && m.makeFolder(name, given) }
	case program == "install" && strings.Contains(flags, "d") && isOnly("d"):
		given.mode = cmp.Or(given.mode, "755")
		act = func(name string) bool { return certain && m.makeFolder(name, given) }
	case program == "ln" && strings.Contains(flags, "s") && isOnly("sfn") && len(paths) == 2:
		target := paths[0]
		paths = paths[1:]
		act = func(name string) bool { return certain && m.makeLink(name, target) }
	case program == "rm" && isOnly("rf"):
		act = func(name string) bool {
			state, known := m.look(name)
			return known && !state.Exists()
		}
	case strings.HasPrefix(program, "ch") && isOnly("f"):
		user, group, _ := strings.Cut(paths[0], ":")
		given = map[string]ownership{"chmod": {mode: paths[0]}, "chgrp": {group: paths[0]}, "chown": {user: user, group: group}}[program]
		certain = certain && !strings.HasSuffix(paths[0], ":") // the user's own group
		paths = paths[1:]
		act = func(name string) bool { return certain && m.give(name, given) }
	}
	isPlain := func(name string) bool { return slices.Equal(change.PathsIn(name), []string{path.Clean(name)}) }
	if act == nil || slices.ContainsFunc(paths, func(name string) bool { return !isPlain(name) }) {
		return false
	}
	for _, name := range paths {
		if !act(path.Clean(name)) {
			m.doubt(name)
		}
	}
	return true
}

// fileOptions splits a tool's arguments. A long option leaves a dash among the flags.
func fileOptions(args []string, takesOwnership bool) (flags string, given ownership, paths []string) {
	for i := 0; i < len(args); i++ {
		value := map[string]*string{"-m": &given.mode, "-o": &given.user, "-g": &given.group}[args[i]]
		switch {
		case value != nil && takesOwnership && i+1 < len(args):
			i++
			*value = args[i]
		case strings.HasPrefix(args[i], "-"):
			flags += args[i][1:]
		default:
			paths = append(paths, args[i])
		}
	}
	return flags, given, paths
}

// makeFolder makes one with its parents, or gives to the one that is there. It reports whether the outcome is known.
func (m maintainerScript) makeFolder(name string, given ownership) bool {
	state, known := m.look(name)
	switch parent := path.Dir(name); {
	case !known || m.pkg.setsUmask:
		return false
	case state.Exists():
		return state.IsDir() && m.give(name, given)
	case !m.sys.IsDir(parent) && !m.makeFolder(parent, ownership{}):
		m.doubt(parent)
		return false
	}
	m.addFolder(name)
	return m.give(name, given)
}

func (m maintainerScript) addFolder(name string) {
	state := m.sys.newState(name, change.Directory, 0)
	state.Mode |= 0o755 // dpkg sets the umask
	m.record(m.sys.fileChange(name, change.FileState{}, state))
	m.folders = append(m.folders, m.sys.realName(name))
}

func (m maintainerScript) makeLink(name, target string) bool {
	if state, known := m.look(name); !known || state.Exists() || !m.sys.IsDir(path.Dir(name)) {
		return false
	}
	m.recordLink(name, target)
	return true
}

func (m maintainerScript) recordLink(name, target string) {
	link := m.sys.newState(name, change.Symlink, 0o777)
	link.Target = target
	m.record(m.sys.fileChange(name, change.FileState{}, link))
}

// give sets a file's owner and mode, and reports whether the outcome is known. Tools differ on
// when they clear the setuid and setgid bits.
func (m maintainerScript) give(name string, given ownership) bool {
	before, known := m.look(name)
	if given == (ownership{}) {
		return known
	} else if !known || !before.Exists() || before.IsLink() {
		return false
	}
	after := before
	if given.mode != "" {
		mode, err := strconv.ParseUint(given.mode, 8, 12)
		known = err == nil
		after.Mode = uint32(mode)
	}
	if given.user != "" {
		user, _ := m.sys.User(given.user)
		known = known && user.Exists()
		after.UID = user.UID
	}
	if given.group != "" {
		group, _ := m.sys.Group(given.group)
		known = known && group.Exists()
		after.GID = group.GID
	}
	special := before.Mode & 0o6000
	if !known || special != 0 && (!before.IsDir() || after.Mode&special != special) {
		return false
	}
	m.record(m.sys.fileChange(name, before, after))
	return true
}

// tmpfiles follows systemd-tmpfiles --create for the files that it names.
func (m maintainerScript) tmpfiles(args []string, certain bool) bool {
	flags, _, names := fileOptions(args, false)
	for _, name := range names {
		for _, folder := range []string{"/etc", "/run", "/usr/lib"} {
			file := path.Join(folder, "tmpfiles.d", path.Base(name))
			if state, known := m.look(file); state.Exists() {
				text := string(state.Content)
				if !state.IsPending() {
					text = m.sys.ReadText(file)
				}
				m.tmpfilesLines(text, certain && known && flags == "-create")
				break
			}
		}
	}
	return len(names) > 0
}

func (m maintainerScript) tmpfilesLines(text string, certain bool) {
	for line := range strings.Lines(text) {
		fields := append(strings.Fields(line), "-", "-", "-", "-", "-")
		kind, name := fields[0], fields[1]
		if strings.HasPrefix(kind, "#") {
			continue
		}
		isFolder := (kind == "d" || kind == "D") && !strings.Contains(name, "%")
		if !certain || !isFolder || !m.tmpfilesFolder(m.sys.realName(name), ownership{fields[2], fields[3], fields[4]}) {
			for _, name := range change.PathsIn(strings.ReplaceAll(name, "%", "$")) {
				m.doubt(name)
			}
		}
	}
}

func (m maintainerScript) tmpfilesFolder(name string, given ownership) bool {
	isWhole := !slices.Contains([]string{given.mode, given.user, given.group}, "-")
	state, known := m.look(name)
	switch {
	case isWhole && !known && !state.Exists() && m.sys.IsDir(path.Dir(name)): // whoever has made it, this is how it is left
		delete(m.doubted, name)
		m.doubted[fillingOf(name)] = m.pkg
		m.addFolder(name)
	case !state.Exists(): // for one that is there, versions differ on what a dash means
		given = ownership{cmp.Or(strings.Trim(given.mode, "-"), "755"), strings.Trim(given.user, "-"), strings.Trim(given.group, "-")}
	}
	return m.makeFolder(name, given)
}
