package files

import (
	"crypto"
	_ "crypto/md5" // for crypto.Hash
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"fmt"
	"strings"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
)

// Stat describes a file.
type Stat struct {
	Path          string `arg:"path,required,path" alias:"dest,name" doc:"The file."`
	Follow        bool   `arg:"follow" default:"false" doc:"Describe what a link points to."`
	GetChecksum   bool   `arg:"get_checksum" default:"true" doc:"Return a checksum of the content."`
	Algorithm     string `arg:"checksum_algorithm" alias:"checksum,checksum_algo" default:"sha1" choices:"md5,sha1,sha224,sha256,sha384,sha512" doc:"Which checksum."`
	GetMime       bool   `arg:"get_mime" alias:"mime,mime_type,mime-type" default:"true" doc:"Return mimetype and charset, if the host has the program file."`
	GetAttributes bool   `arg:"get_attributes" alias:"attr,attributes" default:"true" doc:"Return the flags that lsattr shows."`
	GetSELinux    bool   `arg:"get_selinux_context" default:"false" doc:"Return the SELinux context."`
}

// Describe returns what both stat and find say of a file.
func Describe(c *module.Call, path string, state change.FileState) *value.Dict {
	d := value.NewDict(
		"path", path, "mode", fmt.Sprintf("%04o", state.Mode),
		"isdir", state.IsDir(), "ischr", state.Type == change.CharDevice, "isblk", state.Type == change.BlockDevice,
		"isreg", state.IsRegular(), "isfifo", state.Type == change.Pipe, "islnk", state.IsLink(),
		"issock", state.Type == change.Socket, "uid", state.UID, "gid", state.GID, "size", int(state.Size),
		"inode", int(state.ID.Inode), "dev", int(state.ID.Device), "nlink", state.Links,
		"atime", seconds(state.Accessed), "mtime", seconds(state.Modified), "ctime", seconds(state.Changed),
	)
	for i, name := range []string{"isuid", "isgid", "", "rusr", "wusr", "xusr", "rgrp", "wgrp", "xgrp", "roth", "woth", "xoth"} {
		if name != "" {
			d.Set(name, state.Mode&(0o4000>>i) != 0)
		}
	}
	if name := c.UserName(state.UID); name != "" {
		d.Set("pw_name", name)
	}
	if name := c.GroupName(state.GID); name != "" {
		d.Set("gr_name", name)
	}
	return d
}

// Checksum returns a file's digest by md5, sha1, sha224, sha256, sha384 or sha512.
func Checksum(c *module.Call, path, algorithm string) (string, error) {
	if algorithm == "sha1" {
		return c.SHA1(path)
	}
	digest, ok := map[string]crypto.Hash{
		"md5": crypto.MD5, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
	}[algorithm]
	if !ok {
		return "", fmt.Errorf("there is no checksum algorithm %q", algorithm)
	}
	return c.Hash(path, digest.New())
}

// Run implements module.Module.
func (m Stat) Run(c *module.Call) (any, error) {
	path := m.Path
	if m.Follow && path != "" {
		if err := checkFolders(c, path); err != nil { // a last slash is lost with the links
			return nil, err
		}
		path = c.RealPath(path)
	}
	state, err := c.Lstat(path)
	if err != nil {
		return nil, err
	}
	d := value.NewDict("exists", state.Exists())
	if !state.Exists() {
		if err := checkFolders(c, path); err != nil {
			return nil, err
		}
		return value.NewDict("stat", d), nil
	}
	d.Update(Describe(c, m.Path, state))
	blocks := c.Blocks(path)
	d.Update(value.NewDict(
		"blocks", blocks.Count, "block_size", blocks.Size, "device_type", blocks.DeviceType,
		"readable", c.Can(system.Read, path), "writeable", c.Can(system.Write, path), "executable", c.Can(system.Execute, path),
	))
	if state.IsLink() {
		d.Update(value.NewDict("lnk_source", c.RealPath(path), "lnk_target", state.Target))
	}
	if m.GetChecksum && state.IsRegular() && d.Is("readable") {
		sum, err := Checksum(c, path, m.Algorithm)
		if err != nil {
			return nil, err
		}
		d.Set("checksum", sum)
	}
	if m.GetMime {
		kind, charset := mimeType(c, m.Path)
		d.Update(value.NewDict("mimetype", kind, "charset", charset))
	}
	if m.GetAttributes {
		describeFlags(c, m.Path, d)
	}
	if m.GetSELinux {
		d.Set("selinux_context", value.NewList(nil, nil, nil))
		if label := c.Label(path); label != "" {
			d.Set("selinux_context", value.ListOf(strings.SplitN(label, ":", 4)))
		}
	}
	return value.NewDict("stat", d), nil
}

func mimeType(c *module.Call, path string) (kind, charset string) {
	if c.HasProgram("file") {
		output, _ := c.Query(c.Tool("file", "--brief", "--mime-type", "--mime-encoding", "--", path))
		if kind, charset, ok := strings.Cut(strings.TrimSpace(output.Stdout), "; charset="); ok {
			return kind, charset
		}
	}
	return "unknown", "unknown"
}

func describeFlags(c *module.Call, path string, d *value.Dict) {
	names := value.NewList()
	d.Update(value.NewDict("version", nil, "attributes", names, "attr_flags", ""))
	generation, ok := c.Generation(path)
	if !ok { // lsattr -v gives up altogether
		return
	}
	flags := c.Flags(path)
	d.Update(value.NewDict("version", fmt.Sprint(generation), "attr_flags", flags))
	words := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
		'E': "encrypted", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero",
		'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete",
	}
	for _, letter := range flags {
		if word, ok := words[letter]; ok {
			names.Append(word)
		}
	}
}
