package artifact

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"
)

// Pack writes dir as a gzipped tar that depends only on names, content and who may execute. It
// leaves out .git, .fixpoint and the file at the path without.
func Pack(to io.Writer, dir, without string) error {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(to)
	out := tar.NewWriter(zipped)
	entries, size := 0, int64(0)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name, _ := filepath.Rel(root, path) // path is below root
		if entry.Name() == ".git" || entry.Name() == ".fixpoint" || filepath.Join(dir, name) == without {
			if entry.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: filepath.ToSlash(name), Mode: 0o755, ModTime: time.Unix(0, 0)}
		switch {
		case info.IsDir():
			header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is a link or a special file, which an artifact may not hold", filepath.Join(dir, name))
		default:
			header.Typeflag, header.Size = tar.TypeReg, info.Size()
			if info.Mode()&0o100 == 0 {
				header.Mode = 0o644
			}
		}
		entries, size = entries+1, size+header.Size
		if size > maxBytes {
			return errTooLarge
		} else if entries > maxEntries {
			return fmt.Errorf("an artifact may have up to %d entries", maxEntries)
		}
		if err := out.WriteHeader(header); err != nil || info.IsDir() {
			return err
		}
		return copyFile(out, path)
	})
	if err != nil {
		return err
	} else if entries == 0 {
		return fmt.Errorf("%s is no folder with files in it", dir)
	}
	return errors.Join(out.Close(), zipped.Close())
}
