package config

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// A World is what a run has in place of the process's environment and working folder.
type World struct {
	Environ []string
	WorkDir string
}

// LookupEnv returns an environment variable.
func (w World) LookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(w.Environ) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

// Getenv returns an environment variable, or "".
func (w World) Getenv(name string) string {
	text, _ := w.LookupEnv(name)
	return text
}

// Prepare makes a command run in this world.
func (w World) Prepare(command *exec.Cmd) {
	command.Env = append([]string{}, w.Environ...)
	command.Dir = w.WorkDir
}

// Expand replaces $NAME and a leading ~, leaving alone what is not defined.
func (w World) Expand(path string) string {
	if strings.Contains(path, "$") {
		path = os.Expand(path, func(name string) string {
			if text, ok := w.LookupEnv(name); ok {
				return text
			}
			return "$" + name
		})
	}
	name, _, _ := strings.Cut(path, "/")
	if !strings.HasPrefix(name, "~") {
		return path
	}
	if home := w.Getenv("HOME"); name == "~" && home != "" {
		return home + path[1:]
	}
	account, err := user.Current()
	if name != "~" {
		account, err = user.Lookup(name[1:])
	}
	if err != nil {
		return path
	}
	return account.HomeDir + path[len(name):]
}

// Abs expands path and resolves it against the working folder.
func (w World) Abs(path string) string { return w.AbsFrom(w.WorkDir, path) }

// AbsFrom expands path and resolves it against dir.
func (w World) AbsFrom(dir, path string) string {
	path = w.Expand(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
