package files

import (
	"errors"
	"fmt"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

func (t *fileTask) symlink() error {
	state, err := t.Lstat(t.Path)
	if err != nil {
		return err
	}
	if t.Src == "" {
		if !state.IsLink() {
			return errors.New("src is required for creating new symlinks")
		}
		t.Src = state.Target
		t.Force = true
	}
	base := pypath.Dir(t.Path)
	if state.IsDir() {
		base = t.Path
	}
	if target := pypath.Join(base, t.Src); !t.Force && !t.Exists(target) {
		return system.Missing(`src file does not exist, use "force=yes" if you really want to create the link: %s`, target)
	}
	if state.Exists() && !state.IsLink() && !t.Force {
		return fmt.Errorf("refusing to convert from %s to symlink for %s", t.found, t.Path)
	}
	if state.IsDir() {
		if names, _ := t.ReadDir(t.Path); len(names) > 0 {
			return fmt.Errorf("the directory %s is not empty, refusing to convert it", t.Path)
		}
	}
	if state.IsLink() && state.Target != t.Src {
		t.note("src", state.Target, t.Src)
	}
	if err := t.Symlink(t.Src, t.Path); err != nil {
		return module.Failf("Error while linking: %w", err)
	}
	switch {
	case t.Follow && !t.Exists(t.Path):
		t.Warn("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
		return nil
	case !state.Exists():
		return t.adjustNew(t.Path)
	}
	return t.adjust(t.Path)
}

func (t *fileTask) hardLink() error {
	if t.Src == "" {
		if t.found != "hard" {
			return errors.New("src is required for creating new hardlinks")
		}
		return t.adjust(t.Path)
	}
	source, err := t.Stat(t.Src)
	if err != nil {
		return err
	}
	if !source.Exists() {
		return system.Missing("src does not exist")
	}
	state, _ := t.Lstat(t.Path)
	switch {
	case state.IsLink():
		t.note("src", state.Target, t.Src)
	case state.ID == source.ID:
		return t.adjust(t.Path)
	case t.found == "file" && !t.Force:
		return module.Failf("Cannot link, file exists at destination")
	case state.Exists() && !t.Force:
		return module.Failf("Cannot link, different hard link exists at destination")
	}
	target := t.Src
	if t.Follow {
		target = t.RealPath(target)
	}
	if err := t.HardLink(target, t.Path); err != nil {
		return module.Failf("Error while linking: %w", err)
	}
	return t.adjustNew(t.Path)
}
