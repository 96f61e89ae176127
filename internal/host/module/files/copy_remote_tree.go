package files

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// copyRemoteTree copies a folder on the host. Its files keep their modes: mode is for the copy
// itself where dest is a folder already, and otherwise for dest.
func (m Copy) copyRemoteTree(c *module.Call, source string) (any, error) {
	if strings.HasSuffix(m.Dest, "/") {
		if err := m.makeFolder(c, m.Dest); err != nil {
			return nil, err
		}
	}
	root, named := pypath.Join(m.Dest, pypath.Base(source)), m.Dest
	if c.IsDir(m.Dest) {
		named = root
	}
	result := value.NewDict("dest", named, "src", source)
	if !m.Force && c.Exists(named) {
		result.Set("msg", "file already exists")
		return result, nil
	}
	if folder := cmp.Or(pypath.Dir(named), "."); !c.IsDir(folder) {
		return nil, system.Missing("Destination directory %s does not exist", folder)
	}
	if strings.HasPrefix(c.RealPath(root), c.RealPath(source)+"/") {
		return result, fmt.Errorf("cannot copy %s into itself", source)
	}
	result.Update(value.NewDict("checksum", nil, "md5sum", nil))
	root = strings.TrimRight(root, "/")
	if _, err := c.MakeDirs(pypath.Dir(root), system.Attributes{}); err != nil {
		return result, err
	}
	err := m.mirror(c, source, cmp.Or(root, "/"), 0, false)
	if err == nil {
		err = m.ownTree(c, root+"/")
	}
	if err != nil {
		return result, err
	}
	_, err = c.SetAttributes(c.RealPath(named), m.Attributes)
	return result, err
}

// mirror copies one thing, and all in it. Only the files of a new folder keep their times.
func (m Copy) mirror(c *module.Call, from, to string, depth int, inNewFolder bool) error {
	look := c.Lstat
	follows := m.LocalFollow != nil && *m.LocalFollow
	if depth == 0 || follows {
		look = c.Stat
	}
	state, err := look(from)
	if err = cmp.Or(err, c.Context().Err()); err != nil {
		return err
	}
	switch state.Type {
	case change.Symlink:
		err := c.Symlink(state.Target, to)
		if err == nil && inNewFolder {
			c.DateLink(to, state.Modified)
		}
		return err
	case change.Regular:
		content, err := c.ContentOf(from)
		if err != nil || c.Holds(to, content) {
			return err
		}
		attributes := system.Attributes{Owner: m.Owner, Group: m.Group, Mode: int(state.Mode)}
		_, err = c.WriteFile(to, content, system.WriteOptions{Attributes: attributes, Unlinks: true})
		if err == nil && inNewFolder {
			_, err = c.SetTimes(to, state.Accessed, state.Modified)
		}
		return err
	case change.Directory:
		return m.mirrorFolder(c, from, to, depth, state.Mode)
	default:
	}
	return fmt.Errorf("cannot copy %s: it is a %s", from, cmp.Or(state.Type, "broken link"))
}

func (m Copy) mirrorFolder(c *module.Call, from, to string, depth int, mode uint32) error {
	const maxDepth = 255
	if depth > maxDepth {
		return errors.New("the links in the source folder form a loop")
	}
	isNew := !c.IsDir(to)
	names, err := c.ReadDir(from)
	if err == nil && isNew {
		err = c.MakeDir(to, 0o700)
	}
	for i := 0; err == nil && i < len(names); i++ {
		err = m.mirror(c, pypath.Join(from, names[i]), pypath.Join(to, names[i]), depth+1, isNew)
	}
	if err == nil && isNew {
		_, err = c.SetAttributes(to, system.Attributes{Mode: int(mode)})
	}
	return err
}

// ownTree gives owner and group to all in the copy, also to what was there before.
func (m Copy) ownTree(c *module.Call, root string) error {
	if m.Owner == "" && m.Group == "" {
		return nil
	}
	owned := system.Attributes{Owner: m.Owner, Group: m.Group}
	if _, err := c.SetAttributes(c.RealPath(root), owned); err != nil {
		return err
	}
	return c.Walk(root, func(path string, _ change.FileState) error {
		_, err := c.SetAttributes(path, owned)
		return err
	})
}
