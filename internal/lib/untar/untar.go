// Package untar unpacks tar archives on the controller, and lets nothing out of the folder.
package untar

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Options limit what an archive may hold. A zero limit stands for the default.
type Options struct {
	MaxBytes    int64 // unpacked; by default 2 GiB
	MaxEntries  int   // by default 200,000
	RefuseLinks bool  // otherwise links are allowed as long as they lead inside
}

// Extract unpacks a tar, gzipped or not, into dir. After an error, what is in dir should be removed.
func Extract(r io.Reader, dir string, options Options) error {
	buffered := bufio.NewReader(r)
	r = buffered
	if isGzip(buffered) {
		var err error
		r, err = gzip.NewReader(buffered)
		if err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	options.MaxBytes = cmp.Or(options.MaxBytes, 2<<30)
	options.MaxEntries = cmp.Or(options.MaxEntries, 200_000)
	x := extraction{Options: options, root: root, tar: tar.NewReader(r)}
	return x.run()
}

func isGzip(r *bufio.Reader) bool {
	magic, _ := r.Peek(2)
	return bytes.Equal(magic, []byte{0x1f, 0x8b})
}

type extraction struct {
	Options
	root  *os.Root
	tar   *tar.Reader
	bytes int64
	links []string
}

func (x *extraction) run() error {
	for entries := 1; ; entries++ {
		header, err := x.tar.Next()
		if errors.Is(err, io.EOF) {
			return x.checkLinks()
		} else if err != nil {
			return fmt.Errorf("not a readable tar archive: %w", err)
		}
		if entries > x.MaxEntries {
			return fmt.Errorf("the archive has more than %d entries", x.MaxEntries)
		} else if header.Size > x.MaxBytes-x.bytes {
			return fmt.Errorf("the archive unpacks to more than %d MiB", x.MaxBytes>>20)
		}
		x.bytes += header.Size
		if err := x.entry(header); err != nil {
			return fmt.Errorf("%q in the archive: %w", header.Name, err)
		}
	}
}

func (x *extraction) entry(header *tar.Header) error {
	name := path.Clean(header.Name)
	switch isLink := header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink; {
	case header.Typeflag == tar.TypeXGlobalHeader || name == ".":
		return nil
	case !filepath.IsLocal(name):
		return errors.New("the path leads outside the folder")
	case isLink && x.RefuseLinks:
		return errors.New("links are not allowed")
	case header.Typeflag == tar.TypeDir:
		return x.root.MkdirAll(name, 0o755)
	}
	if err := x.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		if path.IsAbs(header.Linkname) || !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)) {
			return errors.New("the link leads outside the folder")
		}
		x.links = append(x.links, name)
		return x.root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		x.links = append(x.links, name)
		return x.root.Link(header.Linkname, name)
	case tar.TypeReg:
		file, err := x.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|header.FileInfo().Mode()&0o111)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, x.tar)
		return errors.Join(err, file.Close())
	}
	return errors.New("only files, folders and links are allowed")
}

// checkLinks catches links that lead outside only by way of each other.
func (x *extraction) checkLinks() error {
	for _, name := range x.links {
		if _, err := x.root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the link %q in the archive leads outside the folder, or in a circle", name)
		}
	}
	return nil
}
