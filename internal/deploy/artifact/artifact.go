// Package artifact packs, fetches and unpacks versioned projects.
package artifact

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	maxBytes        = 512 << 20 // packed, and unpacked
	maxEntries      = 20_000
	downloadTimeout = 30 * time.Minute
)

// ErrPassing marks a failed download that may work on another try.
var ErrPassing = errors.New("download failed")

var errTooLarge = fmt.Errorf("an artifact may have up to %d MiB", maxBytes>>20)

// A Cache is a folder of artifacts named by their hash. It lets a deploy go back to a version
// whose source has since been replaced.
type Cache string

func (c Cache) path(sum string) string { return filepath.Join(string(c), sum+".tgz") }

// Fetch copies an address, a file or a packed folder into the cache, and returns its hash. It must
// be wanted, unless that is empty.
func (c Cache) Fetch(ctx context.Context, source, wanted string) (sum string, err error) {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(c), ".fetching-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	err = read(ctx, source, &limited{Writer: io.MultiWriter(file, hash)})
	err = errors.Join(err, file.Close())
	if err != nil {
		return "", err
	}
	sum = hex.EncodeToString(hash.Sum(nil))
	if wanted != "" && sum != wanted {
		return "", fmt.Errorf("wrong checksum: %s has the sha256 %s, not %s", source, sum, wanted)
	}
	return sum, os.Rename(file.Name(), c.path(sum))
}

// Forget removes an artifact that was refused.
func (c Cache) Forget(sum string) { os.Remove(c.path(sum)) }

// Unpack extracts the artifact with the hash sum into dir, fetching it unless it is cached and whole.
func (c Cache) Unpack(ctx context.Context, source, sum, dir string) error {
	hash := sha256.New()
	if read(ctx, c.path(sum), hash) != nil || hex.EncodeToString(hash.Sum(nil)) != sum {
		if _, err := c.Fetch(ctx, source, sum); err != nil {
			return err
		}
	}
	file, err := os.Open(c.path(sum))
	if err != nil {
		return err
	}
	defer file.Close()
	return unpack(file, dir)
}

// Root returns the folder that playbook is in relation to: dir, or the only folder in it.
func Root(dir, playbook string) (string, error) {
	roots := []string{dir}
	if entries, _ := os.ReadDir(dir); len(entries) == 1 {
		roots = append(roots, filepath.Join(dir, entries[0].Name()))
	}
	for _, root := range roots {
		if info, err := os.Stat(filepath.Join(root, playbook)); err == nil && info.Mode().IsRegular() {
			return root, nil
		}
	}
	return "", fmt.Errorf("the artifact has no playbook %s", playbook)
}

type limited struct {
	io.Writer
	written int
}

func (l *limited) Write(data []byte) (int, error) {
	l.written += len(data)
	if l.written > maxBytes {
		return 0, errTooLarge
	}
	return l.Writer.Write(data)
}

func read(ctx context.Context, source string, to io.Writer) error {
	if strings.Contains(source, "://") {
		return download(ctx, source, to)
	}
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		folder, err := ReadFolder(source, "", nil)
		if err != nil {
			return err
		}
		return folder.Pack(to)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is no file or folder", source)
	case info.Size() > maxBytes:
		return errTooLarge
	}
	return copyFile(to, source)
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

func download(ctx context.Context, address string, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // or a .tgz served as gzip-encoded would arrive unpacked
	response, err := (&http.Client{Timeout: downloadTimeout}).Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrPassing, err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status >= 500 || status == http.StatusTooManyRequests:
		return fmt.Errorf("%w: %s answered %d", ErrPassing, address, status)
	case status != http.StatusOK:
		return fmt.Errorf("%s answered %d", address, status)
	case response.ContentLength > maxBytes:
		return errTooLarge
	}
	_, err = io.Copy(to, response.Body)
	if err != nil && !errors.Is(err, errTooLarge) {
		return fmt.Errorf("%w: %w", ErrPassing, err)
	}
	return err
}
