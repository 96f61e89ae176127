package artifact

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/load/config"
)

// A Folder is a project as it will be packed. Names are relative to it.
type Folder struct {
	LeftOut []string // password files
	Private []string // what goes in though not every user may read it; a folder stands for its content

	dir     string
	entries []entry
}

type entry struct {
	name string
	info fs.FileInfo
	link string // where it leads, if it is one
}

// ReadFolder lists what dir would pack to. That is all but .git, .fixpoint, the file at the path
// output, the given password files, and those that an ansible.cfg in the folder names.
func ReadFolder(dir, output string, passwordFiles []string) (*Folder, error) {
	found, err := walk(dir, output)
	if err != nil {
		return nil, err
	}
	passwords, err := findPasswords(dir, found, passwordFiles)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	var size int64
	for _, e := range found {
		if slices.ContainsFunc(passwords, func(password fs.FileInfo) bool { return os.SameFile(password, e.info) }) {
			f.LeftOut = append(f.LeftOut, e.name)
			continue
		}
		if err := f.add(e); err != nil {
			return nil, err
		}
		if !e.info.IsDir() {
			size += e.info.Size()
		}
	}
	switch {
	case size > MaxBytes:
		return nil, errTooLarge
	case len(f.entries) == 0:
		return nil, fmt.Errorf("%s is no folder with files in it", dir)
	}
	return f, nil
}

func walk(dir, output string) (found []entry, err error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name, _ := filepath.Rel(root, path) // path is below root
		if e.Name() == ".git" || e.Name() == ".fixpoint" || filepath.Join(dir, name) == output {
			if e.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		if len(found) == maxEntries {
			return fmt.Errorf("an artifact may have up to %d entries", maxEntries)
		}
		info, err := e.Info()
		found = append(found, entry{name: filepath.ToSlash(name), info: info})
		return err
	})
	return found, err
}

// findPasswords identifies password files by inode, so that no other path to one gets past.
func findPasswords(dir string, found []entry, paths []string) (passwords []fs.FileInfo, err error) {
	for _, e := range found {
		if e.info.Name() != "ansible.cfg" {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, e.name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		named, err := config.PasswordFilesIn(filepath.Join(dir, e.name))
		if err != nil {
			return nil, err
		}
		paths = slices.Concat(paths, named)
	}
	for _, path := range paths {
		for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
			if info, err := stat(path); err == nil && !info.IsDir() {
				passwords = append(passwords, info)
			}
		}
	}
	return passwords, nil
}

func (f *Folder) add(e entry) error {
	switch path := filepath.Join(f.dir, e.name); {
	case e.info.IsDir():
		e.name += "/"
	case e.info.Mode()&fs.ModeSymlink != 0:
		return f.addLink(e)
	case !e.info.Mode().IsRegular():
		return fmt.Errorf("%s is a special file, which an artifact may not hold", path)
	}
	f.entries = append(f.entries, e)
	if isPrivate(e.info.Mode()) && !f.inPrivateFolder(e.name) {
		f.Private = append(f.Private, e.name)
	}
	return nil
}

// addLink takes a relative link that stays inside, also by way of other links.
func (f *Folder) addLink(e entry) (err error) {
	path := filepath.Join(f.dir, e.name)
	e.link, err = os.Readlink(path)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_, err = root.Stat(e.name)
	escapes := err != nil && !errors.Is(err, fs.ErrNotExist)
	if escapes || filepath.IsAbs(e.link) || !filepath.IsLocal(filepath.Join(filepath.Dir(e.name), e.link)) {
		return fmt.Errorf("%s is a link that is absolute or leads outside the folder, which an artifact may not hold", path)
	}
	f.entries = append(f.entries, e)
	return nil
}

// inPrivateFolder relies on the order of the walk, in which a folder's content comes right after it.
func (f *Folder) inPrivateFolder(name string) bool {
	if len(f.Private) == 0 {
		return false
	}
	last := f.Private[len(f.Private)-1]
	return strings.HasSuffix(last, "/") && strings.HasPrefix(name, last)
}

// Warnings say what was left out, and what is private.
func (f *Folder) Warnings() (warnings []string) {
	if len(f.LeftOut) > 0 {
		warnings = append(warnings, "The artifact leaves out these password files: "+strings.Join(f.LeftOut, ", "))
	}
	if len(f.Private) > 0 {
		warnings = append(warnings, "The artifact holds these private files, which whoever gets it can read: "+strings.Join(f.Private, ", "))
	}
	return warnings
}

func isPrivate(mode fs.FileMode) bool { return mode&0o004 == 0 }

// packedMode keeps of a mode only whether it executes, and who may read: all, the group, or the owner alone.
func packedMode(mode fs.FileMode) fs.FileMode {
	packed := fs.FileMode(0o644)
	if mode.IsDir() || mode&0o100 != 0 {
		packed = 0o755
	}
	switch {
	case !isPrivate(mode):
		return packed
	case mode&0o040 != 0:
		return packed & 0o770
	}
	return packed & 0o700
}

// Pack writes a gzipped tar that depends only on names, content, and who may read and execute.
func (f *Folder) Pack(to io.Writer) error {
	zipped := gzip.NewWriter(to)
	out := tar.NewWriter(zipped)
	for _, e := range f.entries {
		header := &tar.Header{Name: e.name, Typeflag: tar.TypeDir, Mode: int64(packedMode(e.info.Mode())), ModTime: time.Unix(0, 0)}
		if e.link != "" {
			header.Typeflag = tar.TypeSymlink
			header.Linkname = e.link
			header.Mode = 0o777
		} else if !e.info.IsDir() {
			header.Typeflag = tar.TypeReg
			header.Size = e.info.Size()
		}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if err := wholefile.CopyTo(out, filepath.Join(f.dir, e.name)); err != nil {
			return err
		}
	}
	return errors.Join(out.Close(), zipped.Close())
}
