package files

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// A treeEntry is one thing in a source folder. Files have the request's attachments, in order.
type treeEntry struct {
	Path   string `arg:"path,required" doc:"Relative to dest."`
	Type   string `arg:"type,required" choices:"file,directory,link" doc:"Only folders without files are listed."`
	Source string `arg:"source" doc:"Where a file came from, or what a link points to."`
	Mode   int    `arg:"mode" doc:"The source's permissions."`
}

func (m Copy) copyTree(c *module.Call) (any, error) {
	root := strings.TrimSuffix(m.Dest, "/") + "/"
	attached := c.Files
	var single *copyResult
	preserve := m.Mode == "preserve"
	m.Follow = m.Follow && !slices.ContainsFunc(m.Tree, m.inSubfolder) // as in Ansible
	if len(c.Files) > 1 {                                              // Ansible shows a diff only of a tree's single file
		c.WantsDiff = false
	}
	filled := map[string]bool{} // for each subfolder with files, whether any of them was copied
	for _, entry := range m.Tree {
		path := root + entry.Path
		err := m.makeFolder(c, pypath.Dir(path))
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
			folder := entry.Path
			for range m.depthOf(entry) {
				folder = filepath.Dir(folder)
				filled[folder] = filled[folder] || copied
			}
			var placed *copyResult
			placed, err = m.place(c, path, entry.Source, module.ContentOf(attached[0]), len(c.Files) == 1)
			if err != nil && placed != nil {
				return placed, err
			}
			if err == nil {
				attached = attached[1:]
			}
			if len(c.Files) == 1 {
				single = placed
			}
		}
		if err != nil && entry.Type == "file" && len(attached) > 0 {
			return failedCopy(attached[0]), err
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
	if len(c.Files) == 1 {
		m.Dest = root
		return m.finish(c, single, nil)
	}
	return module.Plain{Result: copyResult{Dest: root, Src: m.Src}}, nil
}

// depthOf counts the folders between the source and one of its files.
func (m Copy) depthOf(file treeEntry) int {
	return strings.Count(strings.TrimPrefix(file.Source, filepath.Clean(m.Src)+"/"), "/")
}

func (m Copy) inSubfolder(entry treeEntry) bool {
	return entry.Type == "directory" || entry.Type == "file" && m.depthOf(entry) > 0
}

func (m Copy) placeLink(c *module.Call, target, path string) error {
	if err := c.Symlink(target, path); err != nil {
		return err
	}
	_, err := c.SetAttributes(path, system.Attributes{Owner: m.Owner, Group: m.Group})
	return err
}
