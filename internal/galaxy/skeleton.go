package galaxy

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/core/value"
	"fixpoint/internal/lib/pyre"
	"fixpoint/internal/template"
)

//go:embed all:skeletons
var skeletons embed.FS

// A Skeleton is the folder that a new role or collection starts as a copy of.
type Skeleton struct {
	Dir      string // empty for the built-in one
	RoleType string
	Vars     *value.Dict // for its .j2 files, over the usual ones
}

// InitRole makes a new role in parent.
func (in *Installer) InitRole(ctx context.Context, parent, name string, s Skeleton) error {
	if name == "" { // with --force, it would empty parent
		return errors.New("the role's name is empty")
	}
	if s.Dir == "" && s.RoleType != "default" {
		return NotNative(fmt.Sprintf("without --role-skeleton, the type %q", s.RoleType))
	}
	vars := value.NewDict("role_name", name, "role_type", s.RoleType, "author", "", "company", "", "description", "",
		"license", "", "min_ansible_version", "2.2", "dependencies", value.NewList(),
		"issue_tracker_url", "", "repository_url", "", "documentation_url", "", "homepage_url", "")
	if err := in.create(ctx, "role", in.Config.AbsFrom(parent, name), s, vars); err != nil {
		return err
	}
	in.Say("- Role " + name + " was created successfully")
	return nil
}

// InitCollection makes a new collection in parent/namespace/name.
func (in *Installer) InitCollection(ctx context.Context, parent, name string, s Skeleton) error {
	if !isCollectionName(name) {
		return fmt.Errorf("%q is no name for a collection: write namespace.name", name)
	}
	namespace, own, _ := strings.Cut(name, ".")
	vars := value.NewDict("namespace", namespace, "collection_name", own, "version", "1.0.0", "readme", "README.md",
		"authors", value.NewList(), "description", "", "license", value.NewList(), "build_ignore", value.NewList(),
		"repository", "", "documentation", "", "homepage", "", "issues", "")
	if err := in.create(ctx, "collection", filepath.Join(parent, namespace, own), s, vars); err != nil {
		return err
	}
	in.Say("- Collection " + name + " was created successfully")
	return nil
}

// create fills dest only once all of the skeleton has been rendered.
func (in *Installer) create(ctx context.Context, kind, dest string, s Skeleton, vars *value.Dict) error {
	if _, err := os.Lstat(dest); err == nil && !in.Force {
		return fmt.Errorf("%s exists already: --force starts it anew, and deletes all that is in it", dest)
	}
	for name, v := range s.Vars.Named() {
		vars.Set(name, v)
	}
	c := &skeletonCopy{kind: kind, dir: s.Dir, files: os.DirFS(s.Dir)}
	c.ignore = in.Config.List("GALAXY_" + strings.ToUpper(kind) + "_SKELETON_IGNORE")
	options := template.Options{Environ: in.Config.Environ, WorkDir: in.Config.WorkDir, Setting: in.Config.Setting}
	if s.Dir == "" {
		c.files, _ = fs.Sub(skeletons, "skeletons/"+kind) // the name is valid
		c.ignore = []string{`.*\.git_keep$`}
		options.ReadFile = func(name string) ([]byte, error) { return fs.ReadFile(c.files, name) }
	} else if _, err := os.Stat(s.Dir); err != nil {
		return err
	}
	c.renderer = template.New(options).Bind(ctx, vars, template.Site{BaseDir: s.Dir})
	scratch, remove, err := stage(filepath.Dir(dest))
	if err != nil {
		return err
	}
	defer remove()
	c.into = scratch
	if err := fs.WalkDir(c.files, ".", c.visit); err != nil {
		return err
	}
	return replaceContent(scratch, dest)
}

// replaceContent keeps the folder dest itself, which may be the user's working folder.
func replaceContent(from, dest string) error {
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return err
	}
	old, err := os.ReadDir(dest)
	for i := 0; i < len(old) && err == nil; i++ {
		err = os.RemoveAll(filepath.Join(dest, old[i].Name()))
	}
	if err != nil {
		return err
	}
	fresh, err := os.ReadDir(from)
	for i := 0; i < len(fresh) && err == nil; i++ {
		err = os.Rename(filepath.Join(from, fresh[i].Name()), filepath.Join(dest, fresh[i].Name()))
	}
	return err
}

type skeletonCopy struct {
	kind, dir, into string
	files           fs.FS
	ignore          []string // regular expressions
	renderer        *template.Renderer
}

// ignores matches as Ansible does: a folder by its own name, and a file by its path, with ./ at the top.
func (c *skeletonCopy) ignores(name string, entry fs.DirEntry) (bool, error) {
	subject := filepath.Dir(name) + "/" + entry.Name()
	if entry.IsDir() {
		subject = entry.Name()
	}
	for _, pattern := range c.ignore {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, err
		}
		if match, err := re.Match(subject); err != nil || match != nil {
			return true, err
		}
	}
	return false, nil
}

// renders reports whether a file is a template of the skeleton, and not one for the tasks to use.
func (c *skeletonCopy) renders(name string) bool {
	folders := strings.Split(filepath.Dir(name), "/")
	forTasks := folders[0] == "templates"
	if c.kind == "collection" {
		forTasks = slices.Contains([]string{"playbooks", "roles"}, folders[0]) && slices.Contains(folders, "templates")
	}
	return filepath.Ext(name) == ".j2" && !forTasks
}

func (c *skeletonCopy) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	ignored, err := c.ignores(name, entry)
	dest := filepath.Join(c.into, name)
	switch {
	case err != nil:
		return err
	case ignored && entry.IsDir():
		return fs.SkipDir
	case ignored:
		return nil
	case entry.IsDir():
		return os.Mkdir(dest, 0o777)
	case c.renders(name):
		text, err := c.renderer.RenderFile(filepath.Join(c.dir, name), template.FileOptions{})
		if err != nil {
			return err
		}
		return os.WriteFile(strings.TrimSuffix(dest, ".j2"), []byte(text), 0o666)
	case entry.Type() == fs.ModeSymlink:
		target, err := fs.ReadLink(c.files, name)
		if err != nil {
			return err
		}
		return os.Symlink(target, dest)
	}
	content, err := fs.ReadFile(c.files, name)
	if err != nil {
		return err
	}
	return os.WriteFile(dest, content, 0o666)
}
