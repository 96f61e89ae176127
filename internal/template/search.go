package template

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/lib/pypath"
)

// A NotFoundError lists where a file was looked for.
type NotFoundError struct {
	Name     string
	Searched []string
}

func (e *NotFoundError) Error() string {
	if len(e.Searched) == 0 {
		return "Could not find or access '" + e.Name + "' on the Ansible Controller."
	}
	return "Could not find or access '" + e.Name + "'\nSearched in:\n\t" + strings.Join(e.Searched, "\n\t") + " on the Ansible Controller."
}

// FindFile finds a file or folder that a task names, in Ansible's order: under folder (files,
// templates or vars) and then directly in each place of the search path, and last in the base
// folder. The error is a *NotFoundError. For ~ and $VARIABLES, see Engine.ExpandRooted.
func FindFile(site Site, folder, name string) (string, error) {
	path, err := findAsWritten(site, folder, name, false)
	if err != nil {
		return "", err
	}
	return filepath.Clean(path), nil
}

// findAsWritten leaves the name as it is in the path. So files/../x counts only if there is a files, as in Ansible.
func findAsWritten(site Site, folder, name string, forLookup bool) (string, error) {
	if strings.HasPrefix(name, "~") {
		name = (&Engine{}).ExpandUser(name)
	}
	if name == "" && !forLookup { // a lookup finds the folder itself
		return "", &NotFoundError{}
	}
	if filepath.IsAbs(name) {
		if !exists(filepath.Clean(name)) {
			return "", &NotFoundError{Name: name}
		}
		return filepath.Clean(name), nil
	}
	var candidates, last []string
	for _, place := range append(slices.Clone(site.SearchPath), site.BaseDir) {
		// From a subfolder of a role's tasks, a lookup prefers tasks itself. An action of Ansible's does not look there.
		if parent := filepath.Dir(place); filepath.Base(parent) == "tasks" && forLookup && site.InRole {
			candidates = append(candidates, pypath.Join(parent, name))
		} else if filepath.Base(parent) == "tasks" {
			last = append(last, pypath.Join(parent, name))
		}
		if folder != "" {
			candidates = append(candidates, pypath.Join(filepath.Join(place, folder), name))
		}
		candidates = append(candidates, pypath.Join(filepath.Clean(place), name))
	}
	candidates = append(candidates, last...)
	if i := slices.IndexFunc(candidates, exists); i >= 0 {
		return candidates[i], nil
	}
	return "", &NotFoundError{name, candidates}
}

func (r *Renderer) findFile(folder, name string) (string, error) {
	return findAsWritten(r.site, folder, r.engine.ExpandRooted(name), true)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// absolute resolves path against the run's working folder, without cleaning it.
func (e *Engine) absolute(path string) string {
	if filepath.IsAbs(path) || e.options.WorkDir == "" {
		return path
	}
	return pypath.Join(e.options.WorkDir, path)
}

// ExpandRooted expands ~ and $VARIABLES in a name that starts with / or ~. One that is searched for stays as it is.
func (e *Engine) ExpandRooted(name string) string {
	if !filepath.IsAbs(name) && !strings.HasPrefix(name, "~") {
		return name
	}
	return e.ExpandUser(e.ExpandVars(name))
}

// ExpandUser is Python's os.path.expanduser, with the run's own HOME.
func (e *Engine) ExpandUser(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home, found := e.getenv("HOME")
	if name != "" || !found {
		account, err := user.Current()
		if name != "" {
			account, err = user.Lookup(name)
		}
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}
