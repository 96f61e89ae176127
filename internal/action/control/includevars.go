package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyre"
)

// IncludeVars loads variables from a file or a folder.
type IncludeVars struct {
	Text          string      `arg:"_raw_params" doc:"The file, written free-form."`
	File          string      `arg:"file" doc:"The file, looked for under vars/."`
	Dir           string      `arg:"dir" doc:"A folder whose files are loaded in order."`
	Name          string      `arg:"name" doc:"Put the variables in a dictionary of this name."`
	Depth         int         `arg:"depth" doc:"How many folders to read; 0 is all."`
	FilesMatching string      `arg:"files_matching" doc:"Load only files whose names match this expression."`
	IgnoreFiles   value.Value `arg:"ignore_files" doc:"Expressions for the ends of names to pass over."`
	Extensions    []string    `arg:"extensions" default:"yaml,yml,json" doc:"The extensions that files in dir may have."`
	IgnoreUnknown bool        `arg:"ignore_unknown_extensions" doc:"Pass over other files instead of failing."`
	HashBehaviour string      `arg:"hash_behaviour" choices:"replace,merge" doc:"What to do with dictionaries that exist already."`
}

// Run implements the action.
func (v IncludeVars) Run(_ context.Context, call *action.Call) (action.Outcome, error) {
	vars, private := value.NewDict(), false
	paths, err := v.paths(call)
	for i := 0; i < len(paths) && err == nil; i++ {
		var more *value.Dict
		var isVault bool
		more, isVault, err = call.Controller.LoadVars(paths[i])
		private = private || isVault
		switch {
		case len(paths) == 1 && more != nil: // all hosts share it
			vars = more
		default:
			vars.Update(more)
		}
	}
	if err != nil {
		return result("failed", true, "message", err.Error(), "msg", err.Error(), "ansible_included_var_files", value.NewList(), "ansible_facts", value.NewDict()), nil
	}
	if v.Name != "" {
		vars = value.NewDict(v.Name, vars)
	}
	if v.HashBehaviour == "merge" {
		existing := value.NewDict()
		for name := range vars.Named() {
			if old, ok := call.Controller.RawVar(name); ok {
				existing.Set(name, old)
			}
		}
		vars = value.Merge(existing, vars)
	}
	outcome := result("ansible_included_var_files", value.ListOf(paths), "ansible_facts", vars)
	outcome.Private = private
	return outcome, nil
}

func (v IncludeVars) paths(call *action.Call) ([]string, error) {
	file := cmp.Or(v.File, strings.TrimRight(v.Text, "\n"))
	switch {
	case file != "" && v.Dir != "":
		return nil, errors.New("file and dir cannot be used together")
	case file != "":
		path, err := call.Project.Find("vars", file)
		return []string{path}, err
	case v.Dir == "":
		return nil, errors.New("include_vars needs a file or a dir")
	}
	dir := v.Dir
	rolePath, inRole := call.Controller.RawVar("role_path")
	switch {
	case filepath.IsAbs(dir):
	case !inRole:
		dir = filepath.Join(filepath.Dir(call.Controller.Pos().File), dir)
	case strings.HasPrefix(dir+"/", "vars/"):
		dir = filepath.Join(value.Str(rolePath), dir)
		if !isDir(dir) {
			dir = filepath.Join(call.Controller.WorkDir(), v.Dir)
		}
	default:
		dir = filepath.Join(value.Str(rolePath), "vars", dir)
	}
	folders, err := foldersIn(filepath.Clean(dir), 0)
	if err != nil {
		return nil, err
	}
	slices.Sort(folders)
	var paths []string
	for _, folder := range folders {
		if v.Depth > 0 && levelsBelow(dir, folder) >= v.Depth {
			continue
		}
		more, err := v.filesIn(folder)
		if err != nil {
			return nil, err
		}
		paths = append(paths, more...)
	}
	return paths, nil
}

// levelsBelow counts the folders on the way from dir, however that is spelt, to one within it.
func levelsBelow(dir, folder string) int {
	relative, err := filepath.Rel(dir, folder)
	if err != nil || relative == "." {
		return 0
	}
	return strings.Count(relative, "/") + 1
}

func foldersIn(dir string, depth int) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if depth > 40 {
		return nil, fmt.Errorf("%s: folders are nested too deeply, perhaps through a link", dir)
	}
	folders := []string{dir}
	for i := 0; i < len(entries) && err == nil; i++ {
		if path := filepath.Join(dir, entries[i].Name()); isDir(path) {
			var inner []string
			inner, err = foldersIn(path, depth+1)
			folders = append(folders, inner...)
		}
	}
	return folders, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// leadsNowhere recognizes a broken link, such as the lock that an editor leaves beside a file.
func leadsNowhere(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (v IncludeVars) filesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		wanted, err := v.wants(entry.Name())
		known := slices.Contains(v.Extensions, strings.TrimPrefix(filepath.Ext(path), "."))
		switch {
		case err != nil:
			return nil, err
		case !wanted || isDir(path) || leadsNowhere(path) || !known && v.IgnoreUnknown:
		case !known:
			return nil, fmt.Errorf("%s does not have a valid extension: %s", path, strings.Join(v.Extensions, ", "))
		default:
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (v IncludeVars) wants(name string) (bool, error) {
	contains := func(pattern string) (bool, error) {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, err
		}
		return re.Contains(name)
	}
	ignored, isList := v.IgnoreFiles.(*value.List)
	if !isList && v.IgnoreFiles != nil {
		ignored = value.ListOf(strings.Fields(value.Str(v.IgnoreFiles)))
	}
	for _, pattern := range ignored.All() {
		if found, err := contains(value.Str(pattern) + "$"); found || err != nil {
			return false, err
		}
	}
	return contains(v.FilesMatching)
}
