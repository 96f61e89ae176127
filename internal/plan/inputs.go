package plan

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/run"
)

// Inputs are digests of what a plan was made from. Paths within the working folder are relative to it.
type Inputs struct {
	ExtraVars string            `json:"extra_vars"`
	Hosts     map[string]string `json:"hosts"` // each one's groups and variables in the inventory
	Files     map[string]string `json:"files"`
	// Roots are the playbooks' and roles' folders. Files has all that their usual subfolders hold,
	// since a task that is unknown in the plan may read any of it.
	Roots []string `json:"roots"`

	extraTexts []string // the values of the extra variables
}

// CheckInputs returns a *MovedError if the project, the inventory or the extra variables differ from
// the plan's. It contacts no host.
func (s *Saved) CheckInputs(ctx context.Context, spec run.Spec) error {
	now := Inputs{Roots: s.Inputs.Roots}
	if err := now.digestFiles(spec.Config, slices.Collect(maps.Keys(s.Inputs.Files)), s.ID); err != nil {
		return err
	}
	moved := differences("the file ", s.Inputs.Files, now.Files)
	if err := now.readVariables(ctx, spec, s.ID); err != nil {
		return errors.Join(movedError(moved), err)
	}
	moved = append(moved, differences("the inventory's host ", s.Inputs.Hosts, now.Hosts)...)
	if now.ExtraVars != s.Inputs.ExtraVars {
		moved = append(moved, "the extra variables have changed")
	}
	return movedError(moved)
}

func differences(what string, then, now map[string]string) (moved []string) {
	for name, digest := range then {
		if current, exists := now[name]; !exists {
			moved = append(moved, what+name+" is gone")
		} else if current != digest {
			moved = append(moved, what+name+" has changed")
		}
	}
	for name := range now {
		if then[name] == "" {
			moved = append(moved, what+name+" is new")
		}
	}
	slices.Sort(moved)
	return moved
}

func (in *Inputs) readVariables(ctx context.Context, spec run.Spec, salt string) error {
	opened, err := run.Open(ctx, run.Spec{Kind: run.Plan, Inputs: spec.Inputs, Secrets: spec.Secrets}, event.Sinks{})
	if err != nil {
		return err
	}
	defer opened.Close()
	p := opened.Project
	digest := func(v value.Value) string {
		text := strings.ReplaceAll(asWritten(v), spec.Config.WorkDir, ".") // the project may have been put elsewhere
		return change.Digest(salt, text)
	}
	in.ExtraVars = digest(p.Vars.Extra)
	in.extraTexts = secret.Texts(p.Vars.Extra)
	in.Hosts = map[string]string{}
	hosts, err := p.Hosts("all")
	for _, host := range hosts {
		own, groups := p.Inventory.Ancestry(host)
		all := value.NewList(own)
		for _, group := range groups {
			all.Append(group.Name, group.Vars)
		}
		in.Hosts[host.Name] = digest(all)
	}
	return err
}

// asWritten spells a value with its templates unrendered and its vault values unopened.
func asWritten(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case *value.Template:
		return v.Text
	case *value.Encrypted:
		return v.Ciphertext
	case *value.List:
		for _, item := range v.All() {
			parts = append(parts, asWritten(item))
		}
	case *value.Dict:
		for key, item := range v.All() {
			parts = append(parts, asWritten(key), asWritten(item))
		}
	default:
		return value.Repr(v)
	}
	return fmt.Sprintf("%q", parts)
}

// readFiles takes stock of the files that a plan has opened, and of the roles and playbooks around them.
func (in *Inputs) readFiles(cfg *config.Config, opened []string, salt string) error {
	if cfg.File != "" {
		opened = append(opened, cfg.File)
	}
	for _, path := range opened {
		if extension := filepath.Ext(path); extension != ".yml" && extension != ".yaml" {
			continue
		}
		root := filepath.Dir(path)
		if filepath.Base(root) == "tasks" {
			root = filepath.Dir(root)
		}
		in.Roots = append(in.Roots, relative(cfg, root))
	}
	slices.Sort(in.Roots)
	in.Roots = slices.Compact(in.Roots)
	return in.digestFiles(cfg, opened, salt)
}

func relative(cfg *config.Config, path string) string {
	if name, err := filepath.Rel(cfg.WorkDir, cfg.Abs(path)); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}

func (in *Inputs) digestFiles(cfg *config.Config, paths []string, salt string) error {
	parts := strings.Fields("tasks handlers templates files vars defaults meta library module_utils group_vars host_vars *_plugins *.j2")
	for _, root := range in.Roots {
		tree := os.DirFS(cfg.Abs(root))
		for _, pattern := range parts {
			found, _ := fs.Glob(tree, pattern) // the patterns are ours
			for _, part := range found {
				_ = fs.WalkDir(tree, part, func(name string, entry fs.DirEntry, err error) error { // what cannot be read is no input
					if err == nil && !entry.IsDir() && !isLeftover(name) {
						paths = append(paths, filepath.Join(root, name))
					}
					return nil
				})
			}
		}
	}
	in.Files = map[string]string{}
	for _, path := range paths {
		name := relative(cfg, path)
		if info, err := os.Stat(cfg.Abs(path)); in.Files[name] != "" || err != nil || !info.Mode().IsRegular() {
			continue
		}
		sum, err := checksum(cfg.Abs(path))
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		in.Files[name] = change.Digest(salt, sum)
	}
	return nil
}

// isLeftover reports whether a file is one that Python, git or an editor keeps up by itself.
func isLeftover(name string) bool {
	return change.Covered("/"+name, []string{"__pycache__", ".git", "*.swp", "*~"})
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return string(sum.Sum(nil)), err
}
