package files

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// A treeEntry is one thing in a source folder. Files have the request's attachments, in order.
type treeEntry struct {
	Path   string `arg:"path,required" doc:"Relative to dest."`
	Type   string `arg:"type,required" choices:"file,directory,link" doc:"Only folders without files are listed."`
	Source string `arg:"source" doc:"Where a file came from, or what a link points to."`
	Mode   int    `arg:"mode" doc:"The source's permissions."`
}

func (m Copy) copyTree(c *module.Call) (any, error) {
	root, attached := strings.TrimSuffix(m.Dest, "/")+"/", c.Files
	result := &copyResult{Dest: root, Src: m.Src}
	preserve := m.Mode == "preserve"
	m.Follow = false
	if len(c.Files) > 1 { // Ansible shows a diff only of a tree's single file
		c.WantsDiff = false
	}
	filled := map[string]bool{} // for each subfolder with files, whether any of them was copied
	for _, entry := range m.Tree {
		path := root + entry.Path
		err := m.makeFolder(c, parentOf(path))
		switch {
		case err != nil:
		case entry.Type == "directory":
			if err = m.makeFolder(c, path); err == nil {
				_, err = c.SetAttributes(c.RealPath(path), m.folderAttributes())
			}
		case entry.Type == "link":
			err = m.placeLink(c, entry.Source, path)
		case len(attached) == 0:
			err = fmt.Errorf("no content came for %s", entry.Path)
		default:
			if preserve {
				m.Mode = entry.Mode
			}
			copied := m.Force || !c.Exists(path)
			within, folder := strings.TrimPrefix(entry.Source, filepath.Clean(m.Src)+"/"), entry.Path
			for range strings.Count(within, "/") {
				folder = filepath.Dir(folder)
				filled[folder] = filled[folder] || copied
			}
			var placed *copyResult
			placed, err = m.place(c, path, entry.Source, module.ContentOf(attached[0]), len(c.Files) == 1)
			attached = attached[1:]
			if len(c.Files) == 1 {
				result = placed
			}
		}
		if err = cmp.Or(err, c.Context().Err()); err != nil {
			return nil, err
		}
	}
	// Ansible treats a folder whose files were all left alone as one without files.
	for _, folder := range slices.Sorted(maps.Keys(filled)) {
		if !filled[folder] {
			if _, err := c.SetAttributes(c.RealPath(root+folder), m.folderAttributes()); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

func (m Copy) placeLink(c *module.Call, target, path string) error {
	if err := c.Symlink(target, path); err != nil {
		return err
	}
	_, err := c.SetAttributes(path, system.Attributes{Owner: m.Owner, Group: m.Group})
	return err
}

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
		root = joinPath(root, filepath.Base(source))
	}
	if strings.HasPrefix(c.RealPath(root), c.RealPath(source)+"/") {
		return result, fmt.Errorf("cannot copy %s into itself", source)
	}
	if _, err := c.MakeDirs(parentOf(strings.TrimRight(root, "/")), system.Attributes{}); err != nil {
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
	if depth == 0 || m.LocalFollow != nil && *m.LocalFollow {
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
			err = m.mirror(c, joinPath(from, names[i]), joinPath(to, names[i]), depth+1)
		}
		if err == nil {
			_, err = c.SetAttributes(c.RealPath(to), owned)
		}
		return err
	}
	return fmt.Errorf("cannot copy %s: it is a %s", from, cmp.Or(state.Type, "broken link"))
}
