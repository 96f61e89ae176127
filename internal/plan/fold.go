package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
)

// A Fold is hosts whose plans are the same, laid out for review: what fails and what is removed come first.
type Fold struct {
	Hosts    []string
	Totals   Totals // of each of the hosts
	Failures []Task
	Removals []Group
	Groups   []Group
	Notes    []Task // unknown, held back, or really run
}

// A Group is what one task is the first to touch.
type Group struct {
	Role, Task string
	Lines      []Line
}

// A Line is one resource, or many that are folded into one.
type Line struct {
	Resource
	Folded []Resource
}

// A task's files or packages are folded until they take no more lines than this, where they can be.
const (
	maxFileLines    = 10
	maxPackageLines = 4
)

// Folds groups the hosts, in the order of their names.
func (p *Plan) Folds() []*Fold {
	var folds []*Fold
	byContent := map[string]*Fold{}
	for _, host := range p.Hosts {
		noted := slices.DeleteFunc(slices.Clone(host.Tasks), func(task Task) bool {
			return !task.isUnknown() && !task.isFailure() && !task.Ran && task.Unlisted == 0
		})
		key, _ := json.Marshal([]any{host.Resources, noted}) // plain data
		if byContent[string(key)] == nil {
			byContent[string(key)] = newFold(host, noted)
			folds = append(folds, byContent[string(key)])
		}
		byContent[string(key)].Hosts = append(byContent[string(key)].Hosts, host.Name)
	}
	return folds
}

func newFold(host *Host, noted []Task) *Fold {
	f := &Fold{}
	f.Totals.count(host)
	for _, task := range noted {
		if task.isFailure() {
			f.Failures = append(f.Failures, task)
		}
		if !task.isFailure() || task.Ran {
			f.Notes = append(f.Notes, task)
		}
	}
	var removals, others []Resource
	for _, r := range host.Resources {
		if r.Action == Remove {
			removals = append(removals, r)
		} else {
			others = append(others, r)
		}
	}
	f.Removals, f.Groups = groupsOf(removals), groupsOf(others)
	return f
}

// Empty reports whether the hosts have nothing to show.
func (f *Fold) Empty() bool { return len(f.Failures)+len(f.Removals)+len(f.Groups)+len(f.Notes) == 0 }

func groupsOf(resources []Resource) (groups []Group) {
	for len(resources) > 0 {
		first := resources[0]
		end := slices.IndexFunc(resources, func(r Resource) bool { return r.Tasks[0] != first.Tasks[0] })
		if end < 0 {
			end = len(resources)
		}
		task := first.Tasks[0]
		if _, own, inRole := strings.Cut(task, " : "); inRole && first.Role != "" {
			task = own
		}
		groups = append(groups, Group{first.Role, task, foldPackages(foldFolders(foldNewTrees(resources[:end])))})
		resources = resources[end:]
	}
	return groups
}

// isPlainFile reports whether a resource is a path that needs no line of its own.
func (r Resource) isPlainFile() bool {
	isFile := slices.Contains([]change.FileType{change.Regular, change.Directory, change.Symlink}, change.FileType(r.Kind))
	return isFile && path.IsAbs(r.Name) && !r.Unvalidated && !r.Unsteady && len(r.Varies) == 0
}

// foldNewTrees puts what a task makes in a new folder into that folder's line, unless another task
// works on it too. A few files whose diffs were asked for stay.
func foldNewTrees(resources []Resource) (lines []Line) {
	tops := map[string]int{} // by a new folder, the line that stands for it
	for _, r := range resources {
		top, inTree := tops[path.Dir(r.Name)]
		staysApart := len(r.Tasks) > 1 || len(r.Diff) > 0 && len(resources) <= maxFileLines
		if inTree && r.Action == Add && r.isPlainFile() && !staysApart {
			lines[top].Folded = append(lines[top].Folded, r)
		} else {
			top = len(lines)
			lines = append(lines, Line{Resource: r})
		}
		if r.Action == Add && r.Kind == string(change.Directory) {
			tops[r.Name] = top
		}
	}
	for i, line := range lines {
		if len(line.Folded) > 0 {
			lines[i].Detail += ", with " + count(len(line.Folded), "file")
		}
	}
	return lines
}

// foldFolders joins the files of one folder, going up the tree until the lines are few.
func foldFolders(lines []Line) []Line {
	folded := lines
	for depth := 6; depth > 0 && len(folded) > maxFileLines; depth-- {
		folded = foldBy(lines, 3, func(line Line) (Resource, bool) {
			parts := strings.Split(path.Dir(line.Name), "/")
			folder := strings.TrimSuffix(strings.Join(parts[:min(len(parts), depth+1)], "/"), "/") + "/"
			// Settings that exist already are what a reviewer looks for.
			isEdit := line.Action == Change && (len(line.Diff) > 0 || strings.HasPrefix(line.Name, "/etc/"))
			return Resource{Action: line.Action, Kind: "files", Name: folder}, line.isPlainFile() && !isEdit
		})
	}
	for i, line := range folded {
		if line.Kind == "files" {
			files := len(line.Folded)
			for _, r := range line.Folded {
				files += r.Holds
			}
			folded[i].Detail = count(files, "file")
		}
	}
	return folded
}

func foldPackages(lines []Line) []Line {
	lines = foldBy(lines, maxPackageLines+1, func(line Line) (Resource, bool) {
		return Resource{Action: line.Action, Kind: "packages"}, line.Kind == string(change.Package) && line.Action != Remove
	})
	for i, line := range lines {
		if line.Kind == "packages" {
			var names []string
			for _, r := range line.Folded {
				names = append(names, r.Name)
			}
			lines[i].Name = count(len(names), "package")
			lines[i].Detail = strings.Join(names, " ")
		}
	}
	return lines
}

// foldBy puts lines under the heading that they share with at least least-1 others, where the first of them stood.
func foldBy(lines []Line, least int, heading func(Line) (Resource, bool)) (folded []Line) {
	keyOf := func(r Resource) string { return string(r.Action) + r.Name }
	members := map[string]int{}
	for _, line := range lines {
		if h, ok := heading(line); ok {
			members[keyOf(h)]++
		}
	}
	places := map[string]int{}
	for _, line := range lines {
		h, ok := heading(line)
		if !ok || members[keyOf(h)] < least {
			folded = append(folded, line)
			continue
		}
		at, placed := places[keyOf(h)]
		if !placed {
			at = len(folded)
			places[keyOf(h)] = at
			h.Tasks = line.Tasks[:1]
			folded = append(folded, Line{Resource: h})
		}
		folded[at].Folded = append(append(folded[at].Folded, line.Resource), line.Folded...)
	}
	return folded
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
