package transfer

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"fixpoint/internal/action"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
)

func inMemory(name string, data []byte) wire.File {
	sum := sha1.Sum(data)
	return wire.File{Name: name, Size: int64(len(data)), SHA1: hex.EncodeToString(sum[:]), Content: data}
}

func permissions(info os.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Mode) & 0o7777 }

// A reader turns the project's files into the attachments of one request.
type reader struct {
	project action.Project
	decrypt bool
}

func (r *reader) attach(path, name string, info os.FileInfo) (wire.File, error) {
	if !info.Mode().IsRegular() {
		return wire.File{}, fmt.Errorf("cannot copy %s: it is not a plain file", path)
	}
	if r.decrypt {
		if plain, err := r.project.Decrypt(path); err != nil || plain != nil {
			return inMemory(name, plain), err
		}
	}
	open := func() (io.ReadCloser, error) { return os.Open(path) }
	file, err := open()
	if err != nil {
		return wire.File{}, err
	}
	defer file.Close()
	digest := sha1.New()
	size, err := io.Copy(digest, file)
	return wire.File{Name: name, Size: size, SHA1: hex.EncodeToString(digest.Sum(nil)), Open: open}, err
}

// A tree lists a source folder for the copy module.
type tree struct {
	*reader
	follow  bool
	entries *value.List
	files   []wire.File
}

// add lists a folder that becomes name at the destination. It is the last of parents.
func (t *tree) add(folder, name string, parents []os.FileInfo) error {
	children, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	before := len(t.files)
	for _, child := range children {
		if err := t.addChild(filepath.Join(folder, child.Name()), filepath.Join(name, child.Name()), parents); err != nil {
			return err
		}
	}
	// As in Ansible, the source folder itself is made only to hold something.
	if len(t.files) == before && len(parents) > 1 {
		t.entries.Append(value.NewDict("path", name, "type", "directory"))
	}
	return nil
}

func (t *tree) addChild(path, name string, parents []os.FileInfo) error {
	info, err := os.Stat(path)
	if target, notLink := os.Readlink(path); notLink == nil {
		// A link that leads nowhere, or back to where we are, stays a link.
		if !t.follow || err != nil || slices.ContainsFunc(parents, func(parent os.FileInfo) bool { return os.SameFile(parent, info) }) {
			t.entries.Append(value.NewDict("path", name, "type", "link", "source", target))
			return nil
		}
	}
	if err != nil {
		return err
	}
	if info.IsDir() {
		return t.add(path, name, append(parents, info))
	}
	file, err := t.attach(path, name, info)
	t.files = append(t.files, file)
	t.entries.Append(value.NewDict("path", name, "type", "file", "source", path, "mode", permissions(info)))
	return err
}
