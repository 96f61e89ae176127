package files

import (
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// replacing returns attributes for a file that takes mode from its source, and its owner from us,
// where the user names neither.
func replacing(c *module.Call, attributes system.Attributes, mode uint32) system.Attributes {
	me := c.Identity()
	attributes.Owner = cmp.Or(attributes.Owner, strconv.Itoa(me.EffectiveUID))
	attributes.Group = cmp.Or(attributes.Group, strconv.Itoa(me.EffectiveGID))
	if attributes.Mode == nil {
		attributes.Mode = int(mode)
	} else if combined, err := system.ParseMode(attributes.Mode, mode, false); err == nil {
		attributes.Mode = int(combined)
	}
	return attributes
}

// copyRemoteTree copies a folder on the host. Its files keep their modes; mode is for dest alone.
func (m Copy) copyRemoteTree(c *module.Call, source string) (any, error) {
	result := value.NewDict("dest", m.Dest, "src", source, "checksum", nil, "md5sum", nil)
	if !m.Force && c.Exists(m.Dest) {
		result.Set("msg", "file already exists")
		return result, nil
	}
	root := m.Dest
	if !strings.HasSuffix(source, "/") {
		root = pypath.Join(root, filepath.Base(source))
	}
	if strings.HasPrefix(c.RealPath(root), c.RealPath(source)+"/") {
		return result, fmt.Errorf("cannot copy %s into itself", source)
	}
	if _, err := c.MakeDirs(pypath.Dir(strings.TrimRight(root, "/")), system.Attributes{}); err != nil {
		return result, err
	}
	if err := m.mirror(c, source, root, 0); err != nil {
		return result, err
	}
	_, err := c.SetAttributes(c.RealPath(m.Dest), m.Attributes)
	return result, err
}

func (m Copy) mirror(c *module.Call, from, to string, depth int) error {
	const maxDepth = 255
	look := c.Lstat
	follows := m.LocalFollow != nil && *m.LocalFollow
	if depth == 0 || follows {
		look = c.Stat
	}
	state, err := look(from)
	if err = cmp.Or(err, c.Context().Err()); err != nil {
		return err
	}
	owned := system.Attributes{Owner: m.Owner, Group: m.Group}
	switch state.Type {
	case change.Symlink:
		return m.placeLink(c, state.Target, to)
	case change.Regular:
		content, err := c.ContentOf(from)
		if err != nil {
			return err
		}
		fresh := !c.Exists(to)
		if fresh {
			owned.Mode = int(state.Mode)
		}
		if _, err = c.WriteFile(to, content, system.WriteOptions{Attributes: owned}); err == nil && fresh {
			_, err = c.SetTimes(to, state.Accessed, state.Modified)
		}
		return err
	case change.Directory:
		if depth > maxDepth {
			return errors.New("the links in the source folder form a loop")
		}
		if !c.Exists(to) {
			owned.Mode = int(state.Mode)
		}
		names, err := c.ReadDir(from)
		if err == nil {
			_, err = c.MakeDirs(to, system.Attributes{Mode: 0o700})
		}
		for i := 0; err == nil && i < len(names); i++ {
			err = m.mirror(c, pypath.Join(from, names[i]), pypath.Join(to, names[i]), depth+1)
		}
		if err == nil {
			_, err = c.SetAttributes(c.RealPath(to), owned)
		}
		return err
	default:
	}
	return fmt.Errorf("cannot copy %s: it is a %s", from, cmp.Or(state.Type, "broken link"))
}

func (m Copy) copyRemote(c *module.Call) (any, error) {
	source := c.Expand(m.Src)
	state, err := c.Stat(source)
	switch {
	case err != nil:
		return nil, err
	case !state.Exists():
		return nil, system.Missing("Source %s not found", source)
	case !c.Can(system.Read, source):
		return nil, module.Failf("Source %s not readable", source)
	}
	if m.Mode == "preserve" {
		m.Mode = int(state.Mode)
	}
	if state.IsDir() {
		return m.copyRemoteTree(c, source)
	}
	if !state.IsRegular() {
		return nil, module.Failf("Cannot copy invalid source '%s': not a file", source)
	}
	dest := m.Dest
	if strings.HasSuffix(dest, "/") || c.IsDir(dest) {
		if err := m.makeFolder(c, dest); err != nil {
			return nil, err
		}
		dest = pypath.Join(dest, filepath.Base(source))
	}
	content, err := c.ContentOf(source)
	if err != nil {
		return nil, err
	}
	// With remote_src, Ansible keeps neither the owner nor the mode of the file that it replaces.
	if c.Exists(dest) && !c.Holds(c.RealPath(dest), content) {
		m.Attributes = replacing(c, m.Attributes, state.Mode)
	}
	result, err := m.place(c, dest, source, content, false)
	if err != nil {
		return result, err
	}
	wrote := result != nil && result.Path == "" && result.Checksum != ""
	if wrote { // the copy is as old as its source
		if _, err := c.SetTimes(result.Dest, state.Accessed, state.Modified); err != nil {
			return result, err
		}
	}
	result = cmp.Or(result, &copyResult{Dest: dest, Checksum: content.SHA1})
	if result.Checksum == "" {
		result.Message = "file already exists"
		return result, nil
	}
	result.Src = source
	result.Path = ""
	result.MD5, _ = c.Hash(source, md5.New())
	return result, nil
}
