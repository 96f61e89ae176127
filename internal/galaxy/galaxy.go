// Package galaxy installs roles and collections from git, archives, folders and Galaxy servers.
// It also lists them, starts new ones, and builds a collection's archive.
package galaxy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/core/value"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/source"
)

// An Installer puts roles and collections in their folders. Each appears whole or not at all.
type Installer struct {
	Config         *config.Config
	RolesDir       string
	CollectionsDir string // the folder that holds ansible_collections
	Say            func(string)
	Warn           func(string) // if nil, Say

	Server, Token string // in place of the configured servers
	IgnoreCerts   bool
	Force         bool // replace what was asked for
	ForceDeps     bool // and its dependencies
	NoDeps        bool
	Upgrade       bool
	PreReleases   bool
	IgnoreErrors  bool
	KeepGit       bool
	Offline       bool // ask no server for collections
	Timeout       int  // seconds to wait for an answer; 0 leaves it to the settings

	Keyring, SignatureCount string // in place of the settings
	SkipSignatures          bool
	// MayHandOver says that the caller can do something about an ErrNotNative, so that it is never ignored.
	MayHandOver bool

	servers    []*server
	firstPause time.Duration
}

func (in *Installer) warn(text string) {
	if in.Warn == nil {
		in.Say(text)
		return
	}
	in.Warn(text)
}

// ErrNotNative marks what only Ansible's own program can do.
var ErrNotNative = errors.New("needs the installed Ansible's ansible-galaxy")

// NotNative returns an ErrNotNative that names its subject.
func NotNative(what string) error { return fmt.Errorf("%s %w", what, ErrNotNative) }

// Requirements are what a requirements file asks for.
type Requirements struct {
	Roles       []Role
	Collections []Collection
}

// InstallRequirements installs all that the requirements file at path asks for.
func InstallRequirements(ctx context.Context, in *Installer, path string) error {
	wanted, err := ReadRequirements(path)
	if err != nil {
		return err
	}
	if err := in.InstallRoles(ctx, wanted.Roles); err != nil {
		return err
	}
	return in.InstallCollections(ctx, wanted.Collections)
}

// ReadRequirements reads a list of roles, or a mapping with roles and collections.
func ReadRequirements(path string) (*Requirements, error) {
	wanted := &Requirements{}
	return wanted, wanted.read(path, nil)
}

func readYAML(path string) (value.Value, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return source.ParseYAML(source.Text(text), path)
}

func (r *Requirements) read(path string, includers []string) error {
	top := fault.Pos{File: path, Line: 1}
	if slices.Contains(includers, path) {
		return fault.At(top, "the requirements file includes itself")
	}
	data, err := readYAML(path)
	if err != nil {
		return err
	}
	sections, ok := data.(*value.Dict)
	if list, isList := data.(*value.List); isList {
		sections = value.NewDict("roles", list)
	} else if !ok {
		return fault.At(top, "no requirements found in the file")
	}
	for key, section := range sections.Named() {
		knownKey := key == "roles" || key == "collections"
		listOrEmpty := section == nil || sections.List(key) != nil
		if !knownKey || !listOrEmpty {
			return fault.At(sections.Origin(key).Key, "a requirements file holds only the lists roles and collections")
		}
	}
	for i, entry := range sections.List("roles").All() {
		if fields, _ := entry.(*value.Dict); fields.Has("include") {
			err = r.read(config.World{}.AbsFrom(filepath.Dir(path), fields.Text("include")), append(includers, path))
		} else {
			var role Role
			role, err = ParseRole(entry)
			r.Roles = append(r.Roles, role)
		}
		if err != nil {
			return fault.Locate(sections.List("roles").Pos(i), err)
		}
	}
	for i, entry := range sections.List("collections").All() {
		collection, err := ParseCollection(entry)
		if err != nil {
			return fault.Locate(sections.List("collections").Pos(i), err)
		}
		r.Collections = append(r.Collections, collection)
	}
	return nil
}

// field returns a mapping's value as text, whatever type YAML gave it.
func field(fields *value.Dict, key string) string {
	if fields.Get(key) == nil {
		return ""
	}
	return value.Str(fields.Get(key))
}

// stage makes a scratch folder in dir, from where a rename can put its content in place.
func stage(dir string) (scratch string, remove func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", nil, err
	}
	scratch, err = os.MkdirTemp(dir, ".installing-")
	return scratch, func() { os.RemoveAll(scratch) }, err
}

// replaceDir moves from to dest. What was there goes into scratch, and comes back if the move fails.
func replaceDir(from, dest, scratch string) error {
	old, err := os.MkdirTemp(scratch, "old-")
	err = errors.Join(err, os.MkdirAll(filepath.Dir(dest), 0o777))
	if err != nil {
		return err
	}
	old = filepath.Join(old, "content")
	existed := os.Rename(dest, old) == nil
	err = os.Rename(from, dest)
	if err != nil && existed {
		err = errors.Join(err, os.Rename(old, dest))
	}
	return err
}

// replaces reports whether what is installed already is to be installed again.
func (in *Installer) replaces(isDependency bool) bool {
	if isDependency {
		return in.ForceDeps
	}
	return in.Force || in.ForceDeps
}

// tolerate turns an error into a message, under IgnoreErrors.
func (in *Installer) tolerate(name string, err error) error {
	if err == nil {
		return nil
	} else if !in.IgnoreErrors || errors.Is(err, ErrNotNative) && in.MayHandOver {
		return fmt.Errorf("%s was not installed: %w", name, err)
	}
	in.Say(fmt.Sprintf("- %s was NOT installed successfully: %v", name, err))
	return nil
}

// An Installed role or collection is one that is on disk.
type Installed struct{ Name, Version, Path string }
