package artifact

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"fixpoint/internal/lib/untar"
)

// unpack extracts an archive into dir, which other users must not be able to reach.
func unpack(archive *os.File, dir string) error {
	if err := untar.Extract(archive, dir, untar.Options{MaxBytes: MaxBytes, MaxEntries: maxEntries}); err != nil {
		return fmt.Errorf("the artifact is refused: %w", err)
	}
	return keepPrivate(archive, dir)
}

// keepPrivate gives private entries their mode back, since extraction makes everything readable
// and a copy with `mode: preserve` would carry that to the hosts.
func keepPrivate(archive io.ReaderAt, dir string) error {
	var stream io.Reader = io.NewSectionReader(archive, 0, MaxBytes)
	if unzipped, err := gzip.NewReader(io.NewSectionReader(archive, 0, MaxBytes)); err == nil {
		stream = unzipped
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeXGlobalHeader || header.Typeflag == tar.TypeSymlink || !isPrivate(mode) {
			continue
		}
		if err := root.Chmod(path.Clean(header.Name), packedMode(mode)); err != nil {
			return err
		}
	}
}
