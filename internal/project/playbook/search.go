package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/lib/pypath"
)

// Ansible does not simply look beside the file that names another. It goes outward through the includes
// and imports that led there, piles up their folders as they were written, and tries a row of places for
// each pile. The playbook's folder ends every row, so it can beat a file's own neighbour, and in a role an
// include prefers tasks/ itself. Projects have files of one name in several of these places, so the order is kept.

// A hop is one include or import on the way to a task.
type hop struct {
	folder string // of the file, as it was written; or a role's own
	outer  *hop
}

// through returns the scope of the file at path, which was named as written.
func (s Scope) through(written, path string) Scope {
	if dir := filepath.Dir(path); len(s.dirs) == 1 || dir != s.dirs[0] {
		s.dirs = append([]string{dir}, s.dirs...)
	}
	folder, _ := filepath.Split(written)
	s.via = &hop{folder: strings.TrimSuffix(folder, "/"), outer: s.via}
	return s
}

// FindTasks returns the path of the file that an import or include names.
func (l *Loader) FindTasks(play *Play, task *Task, name string) string {
	name = l.Config.Expand(name)
	if filepath.IsAbs(name) {
		return name
	}
	search := taskSearch{task: task, playDir: play.Dir, workDir: l.Config.WorkDir, dynamic: task.Is("include_tasks")}
	for row := range search.rows {
		for _, folder := range row {
			if path := filepath.Join(folder, name); exists(path) {
				return path
			}
		}
	}
	return filepath.Join(play.Dir, name)
}

type taskSearch struct {
	task             *Task
	playDir, workDir string
	dynamic          bool
}

// rows yields one row at a time: includes may be a thousand deep, and the first row mostly has the file.
func (s taskSearch) rows(yield func([]string) bool) {
	role, kind := s.task.Role, "tasks"
	if s.task.Handler {
		kind = "handlers"
	}
	if role != nil && s.dynamic && !yield(s.row(role.Path, kind)) {
		return
	}
	pile := ""
	for h := s.task.via; h != nil; h = h.outer {
		switch {
		case h == s.task.via, s.dynamic && filepath.IsAbs(pile):
			pile = h.folder
		default:
			pile = pypath.Join(h.folder, pile)
		}
		base, subfolder := s.playDir, pile
		if role != nil {
			base, subfolder = pypath.Join(role.Path+"/"+kind, pile), kind
		}
		if !yield(s.row(base, subfolder)) {
			return
		}
	}
	if role != nil && !yield(s.row(role.Path, kind)) {
		return
	}
	yield([]string{s.playDir, filepath.Dir(s.task.Pos.File)}) // Ansible gives up before the task's own folder
}

// row returns the places that are tried for a subfolder of base.
func (s taskSearch) row(base, subfolder string) []string {
	inRole := s.dynamic && s.task.Role != nil || looksLikeRole(base)
	root := filepath.Clean(base)
	if inRole && strings.HasSuffix(base, "/tasks") {
		root = filepath.Dir(root)
	}
	row := []string{pypath.Join(base, subfolder), pypath.Join(root, subfolder)}
	if inRole {
		row = append(row, pypath.Join(root, "tasks"))
	}
	return append(row, pypath.Join(s.workDir, subfolder), root, pypath.Join(s.playDir, subfolder), s.playDir)
}

// looksLikeRole reports whether a folder, or the one above it, has the main file of a role.
func looksLikeRole(folder string) bool {
	above, _ := filepath.Split(folder)
	for _, start := range []string{folder + "/tasks", folder + "/meta", above + "tasks", above + "meta"} {
		if slices.ContainsFunc([]string{"main.yml", "main.yaml", "main"}, func(main string) bool { return exists(start + "/" + main) }) {
			return true
		}
	}
	return strings.HasSuffix(folder, "/tasks/") && looksLikeRole(strings.TrimSuffix(folder, "/"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
