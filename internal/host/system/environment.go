package system

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sys/unix"
)

// LookupEnv returns a variable of the task's environment, which lies over the agent's.
func (s *System) LookupEnv(name string) (string, bool) {
	if text, ok := s.options.Env[name]; ok {
		return text, true
	}
	if name == "HOME" && s.pending != nil && len(s.pending.users) > 0 {
		if home := s.pendingHome(); home != "" {
			return home, true
		}
	}
	return os.LookupEnv(name)
}

// pendingHome returns what HOME would be in a new login after the pending changes, or "" if it is not the account's.
func (s *System) pendingHome() string {
	const homeField = 5
	real, _ := s.findRow("passwd", 2, strconv.Itoa(os.Getuid()))
	if real.text(homeField) != os.Getenv("HOME") {
		return ""
	}
	return s.pending.users[real.text(0)].Home
}

// Getenv is LookupEnv without the second result.
func (s *System) Getenv(name string) string {
	text, _ := s.LookupEnv(name)
	return text
}

// Environ returns the task's environment as NAME=value; of two with one name, the later counts.
func (s *System) Environ() []string {
	all := os.Environ()
	for name, text := range s.options.Env {
		all = append(all, name+"="+text)
	}
	return all
}

// WorkingDir is the folder that relative paths start from.
func (s *System) WorkingDir() string {
	dir, _ := unix.Getwd()
	return dir
}

// An Identity is who the agent runs as.
type Identity struct{ UID, GID, EffectiveUID, EffectiveGID int }

// Identity returns who the agent runs as.
func (s *System) Identity() Identity {
	return Identity{os.Getuid(), os.Getgid(), os.Geteuid(), os.Getegid()}
}

// Expand expands $VARIABLES and then a leading ~, as Ansible does with a path. What is not
// defined stays as written.
func (s *System) Expand(text string) string { return s.ExpandUser(s.expandVariables(text)) }

func (s *System) expandVariables(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		length := len(rest) - len(strings.TrimLeftFunc(rest, func(c rune) bool {
			return c <= unicode.MaxASCII && unicode.In(c, unicode.Letter, unicode.Digit, unicode.Pc) // Pc is the underscore
		}))
		name := rest[:length]
		if strings.HasPrefix(rest, "{") {
			if end := strings.IndexByte(rest, '}'); end > 0 {
				name, length = rest[1:end], end+1
			}
		}
		expansion, ok := s.LookupEnv(name)
		if !ok {
			expansion = "$" + rest[:length]
		}
		out.WriteString(expansion)
		text = rest[length:]
	}
}

// ExpandUser is Python's os.path.expanduser.
func (s *System) ExpandUser(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := s.Getenv("HOME")
	if name != "" {
		user, _ := s.User(name)
		home = user.Home
	} else if home == "" {
		user, _ := s.UserByID(os.Getuid())
		home = user.Home
	}
	if home == "" {
		return path
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}

func (s *System) searchPath() []string {
	path, ok := s.LookupEnv("PATH")
	if !ok {
		path = "/bin:/usr/bin"
	}
	return strings.Split(path, ":")
}

func executable(path string) bool {
	state, _ := realStat(path, true)
	return state.IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// FindProgram returns the path of a program on the task's PATH or in an sbin folder.
func (s *System) FindProgram(name string) (string, error) {
	folders := append(s.searchPath(), "/sbin", "/usr/sbin", "/usr/local/sbin")
	for _, folder := range folders {
		if path := filepath.Join(folder, name); folder != "" && executable(path) {
			return path, nil
		}
	}
	if filepath.IsAbs(name) && executable(name) {
		return name, nil
	}
	return "", Missing("Failed to find required executable %q in paths: %s", name, strings.Join(folders, ":"))
}

// HasProgram reports whether FindProgram would succeed.
func (s *System) HasProgram(name string) bool {
	_, err := s.FindProgram(name)
	return err == nil
}

// Zone returns the task's time zone.
func (s *System) Zone() *time.Location {
	name, isSet := s.options.Env["TZ"]
	if !isSet {
		return time.Local
	}
	name = strings.TrimPrefix(name, ":")
	if zone, err := time.LoadLocation(strings.TrimPrefix(name, "/usr/share/zoneinfo/")); err == nil {
		return zone
	}
	return zoneByRule(name)
}

// zoneByRule reads a rule such as CET-1CEST,M3.5.0,M10.5.0/3. Go takes one only as the last line of a zone's file.
func zoneByRule(rule string) *time.Location {
	const counts = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x04"
	onlyUTC := "TZif2" + strings.Repeat("\x00", 15) + counts + "\x00\x00\x00\x00\x00\x00UTC\x00"
	zone, err := time.LoadLocationFromTZData(rule, []byte(onlyUTC+onlyUTC+"\n"+rule+"\n"))
	if err != nil {
		return time.UTC
	}
	return zone
}
