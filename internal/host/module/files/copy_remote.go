package files

import (
	"cmp"
	"crypto/md5"
	"path/filepath"
	"strconv"
	"strings"

	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// replacing returns attributes for a file that takes mode from its source, and its owner from us,
// where the user names neither.
func replacing(c *module.Call, path string, attributes system.Attributes, mode uint32) system.Attributes {
	attributes.Owner = cmp.Or(attributes.Owner, strconv.Itoa(c.Identity().EffectiveUID))
	attributes.Group = cmp.Or(attributes.Group, strconv.Itoa(c.NewGroup(path)))
	if attributes.Mode == nil {
		attributes.Mode = int(mode)
	} else if combined, err := system.ParseMode(attributes.Mode, mode, false); err == nil {
		attributes.Mode = int(combined)
	}
	return attributes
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
	replaced := dest
	if m.Follow && c.Exists(dest) {
		replaced = c.RealPath(dest)
	}
	if old, _ := c.Lstat(replaced); old.Exists() && !c.Holds(replaced, content) {
		m.Attributes = replacing(c, replaced, m.Attributes, state.Mode)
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
