package files

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"errors"
	"strings"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pypath"
)

// placement holds the options that copy and template share.
type placement struct {
	Dest          string      `arg:"dest,required,path" doc:"Where it goes. With a trailing slash, a folder that is made if need be."`
	Force         bool        `arg:"force" default:"true" doc:"Replace a file that is there already."`
	Backup        bool        `arg:"backup" default:"false" doc:"Keep the old content beside the file."`
	Follow        bool        `arg:"follow" default:"false" doc:"Write through a link at dest instead of replacing it."`
	Validate      string      `arg:"validate" doc:"A command that must accept the new content, whose path replaces %s."`
	DirectoryMode value.Value `arg:"directory_mode" doc:"Permissions of the folders that are made."`
	Checksum      string      `arg:"checksum" doc:"The SHA-1 that the content must have."`
	system.Attributes
}

// Copy puts content in place. Unless remote_src is set, the controller has read the source: it
// sends a single file as the only attachment, named as it would be in a folder, or a Tree.
type Copy struct {
	Src         string      `arg:"src" doc:"The file or folder to copy. With a trailing slash, only a folder's contents."`
	Content     value.Value `arg:"content" doc:"The file's text, instead of src. A list or mapping is written as JSON."`
	RemoteSrc   bool        `arg:"remote_src" default:"false" doc:"Find src on the host."`
	LocalFollow *bool       `arg:"local_follow" doc:"Copy what links in a source folder point to; on by default unless remote_src is set."`
	Decrypt     bool        `arg:"decrypt" default:"true" doc:"Open source files that are vaults."`
	Tree        []treeEntry `arg:"_tree" doc:"Set by the controller: what a source folder holds, parents first."`
	placement
}

type copyResult struct {
	Dest       string      `ret:"dest"`
	Path       string      `ret:"path,omitempty"`
	Src        string      `ret:"src,omitempty"`
	Checksum   string      `ret:"checksum,omitempty"`
	MD5        string      `ret:"md5sum,omitempty"`
	BackupFile string      `ret:"backup_file,omitempty"`
	Message    string      `ret:"msg,omitempty"`
	ExitStatus int         `ret:"exit_status,omitempty"` // of validate
	Diff       value.Value `ret:"diff,omitempty"`
}

// Overlook implements module.Lenient. Ansible starts its module, which checks the options, only to write a file.
func (Copy) Overlook(spec argspec.Spec, args *value.Dict) *value.Dict {
	known := spec.Known(args)
	if _, ok := value.Bool(known.Get("force")); !ok && known.Get("force") != nil {
		known.Set("force", false)
	}
	return known
}

// Run implements module.Module.
func (m Copy) Run(c *module.Call) (any, error) {
	if c.Mistake != nil && m.RemoteSrc {
		return nil, c.Mistake
	}
	result, err := m.run(c)
	if c.Mistake != nil && err == nil {
		c.Warn("This task will fail when it has a file to write: %v", c.Mistake)
	}
	return result, err
}

func (m Copy) run(c *module.Call) (any, error) {
	switch {
	case m.RemoteSrc:
		return m.copyRemote(c)
	case m.Tree != nil:
		return m.copyTree(c)
	case len(c.Files) != 1:
		return nil, errors.New("src (or content) is required")
	}
	dest, name := m.Dest, c.Files[0].Name
	if strings.HasSuffix(dest, "/") || c.IsDir(dest) {
		if name == "" {
			return nil, errors.New("can not use content with a dir as dest")
		}
		if err := m.makeFolder(c, dest); err != nil {
			return failedCopy(c.Files[0]), err
		}
		dest = pypath.Join(dest, name)
	}
	content := module.ContentOf(c.Files[0])
	if c.Files[0].Awaits != "" {
		if m.Checksum != "" || m.Force && mayBeginWith(c, dest, content) {
			return nil, system.ErrUnknown
		}
		content = system.UnknownContent()
		c.WantsDiff = false
	}
	result, err := m.place(c, dest, m.Src, content, true)
	if content.SHA1 == "" && result != nil {
		return value.NewDict("dest", dest, "checksum", value.Unknown{}, "md5sum", value.Unknown{}, "backup_file", value.Unknown{}), err
	}
	return m.finish(c, result, err)
}

// failedCopy is the result for a file that could not be placed.
func failedCopy(file wire.File) *value.Dict {
	return value.NewDict("checksum", module.ContentOf(file).SHA1)
}

// mayBeginWith reports whether the run may find a file at dest that begins so.
func mayBeginWith(c *module.Call, dest string, beginning system.Content) bool {
	if c.MentionedBy(dest, true) != "" {
		return true
	} else if !c.Exists(dest) {
		return false
	}
	wanted, wantedErr := beginning.ReadAll()
	found, err := c.ReadFile(dest)
	return err != nil || wantedErr != nil || bytes.HasPrefix(found, wanted)
}

// finish shapes the result of copying one file from the controller.
func (m Copy) finish(c *module.Call, result *copyResult, err error) (any, error) {
	switch {
	case result == nil: // a change, in check mode
		return value.NewDict("diff", c.DiffList()), err
	case result.Checksum == "": // left alone for want of force
		result.Dest = m.Dest
		return module.Plain{Result: result}, err
	case result.Path != "" && c.WantsDiff: // the content was there, so the diff is of the attributes
		result.Diff = c.Diff()
	default:
		result.Diff = c.DiffList()
	}
	return result, err
}

func (m Copy) folderAttributes() system.Attributes {
	attributes := m.Attributes
	attributes.Mode = m.DirectoryMode
	return attributes
}

func (m Copy) makeFolder(c *module.Call, path string) error {
	_, err := c.MakeDirs(path, m.folderAttributes())
	return err
}

// place puts one file at dest. If alone, its result is the task's.
func (m Copy) place(c *module.Call, dest, source string, content system.Content, alone bool) (*copyResult, error) {
	if state, _ := c.Lstat(dest); state.IsLink() && m.Follow && c.Exists(c.RealPath(dest)) {
		dest = c.RealPath(dest)
	}
	result := &copyResult{Dest: dest, Checksum: content.SHA1}
	if state, err := c.Lstat(dest); err != nil {
		return nil, err
	} else if state.Exists() && !m.Force && (!m.RemoteSrc || c.Exists(dest)) { // only with remote_src is a broken link no file
		return &copyResult{Dest: dest, Src: source}, nil
	}
	if c.Holds(dest, content) {
		step, err := c.SetAttributes(dest, m.Attributes)
		before, after := value.NewDict("path", dest), value.NewDict("path", dest)
		if step.Before.Links > 1 { // as Ansible's file module has it
			before.Set("state", "hard")
			after.Set("state", "file")
		}
		module.CompareAttributes(before, after, step)
		if alone {
			c.AddDiff("before", before, "after", after)
		}
		result.Path = dest
		return result, err
	}
	if c.Mistake != nil && !c.CheckMode() {
		return result, c.Mistake
	}
	if !strings.Contains(dest, "/") && !c.CheckMode() { // as Ansible names a file that it has written
		result.Dest = "./" + dest
	}
	if err := checkFolders(c, dest); err != nil {
		return nil, err
	}
	if m.Checksum != "" && m.Checksum != content.SHA1 {
		return result, module.Failf("Copied file does not match the expected checksum. Transfer failed.")
	}
	if folder := cmp.Or(pypath.Dir(dest), "."); !c.CheckMode() {
		if !c.IsDir(folder) {
			return result, system.Missing("Destination directory %s does not exist", folder)
		}
		if !m.UnsafeWrites && !c.Can(system.Write, folder) {
			return result, module.Failf("Destination %s not writable", folder)
		}
	}
	if c.CheckMode() { // Ansible's check does not look at the attributes of a file that differs
		m.Attributes = system.Attributes{}
	}
	if !m.RemoteSrc {
		c.DiffContent(dest, cmp.Or(source, dest), content)
	}
	options := system.WriteOptions{Attributes: m.Attributes, Backup: m.Backup, Validate: m.Validate, Staged: !m.RemoteSrc, Unlinks: true}
	written, err := c.WriteFile(dest, content, options)
	if exit, refused := errors.AsType[*system.ExitError](err); refused {
		result.ExitStatus = exit.Code
	}
	if c.CheckMode() {
		return nil, err
	}
	result.Src = cmp.Or(source, dest)
	result.BackupFile = written.Backup
	if err == nil && alone {
		result.MD5, _ = c.Hash(dest, md5.New())
	}
	return result, err
}
