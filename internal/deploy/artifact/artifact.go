// Package artifact packs, fetches and unpacks versioned projects.
package artifact

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/lib/wholefile"
	"fixpoint/internal/load/config"
)

// MaxBytes is the largest size of an artifact, packed and unpacked.
const MaxBytes = 512 << 20

const maxEntries = 20_000

// ErrPassing marks a failed download that may work on another try.
var ErrPassing = errors.New("download failed")

var errTooLarge = fmt.Errorf("an artifact may have up to %d MiB", MaxBytes>>20)

// A Cache is a folder of artifacts named by their hash. It lets a deploy go back to a version
// whose source has since been replaced.
type Cache struct {
	Dir     string
	World   config.World
	Sources Sources
	Vault   *secrets.Session // needed only for sources with a login
	Uploads Uploads
}

// Uploads writes the content of an artifact that was sent to a server.
type Uploads func(ctx context.Context, sum string, to io.Writer) error

// Path is where an artifact is, if it is cached.
func (c *Cache) Path(sum string) string { return filepath.Join(c.Dir, sum+".tgz") }

// Fetch copies an artifact from its source into the cache, and pins it to its hash and commit. If
// it has a hash already, the source must still give that.
func (c *Cache) Fetch(ctx context.Context, a *spec.Artifact) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.Dir, ".fetching-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	commit, err := c.read(ctx, *a, &limited{Writer: io.MultiWriter(file, hash)})
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if a.SHA256 != "" && sum != a.SHA256 {
		return fmt.Errorf("wrong checksum: %s has the sha256 %s, not %s", a.Source, sum, a.SHA256)
	}
	a.SHA256 = sum
	a.Commit = commit
	return os.Rename(file.Name(), c.Path(sum))
}

// Forget removes an artifact that was refused.
func (c *Cache) Forget(sum string) { os.Remove(c.Path(sum)) }

// Ensure fetches a pinned artifact, unless it is cached and whole.
func (c *Cache) Ensure(ctx context.Context, a spec.Artifact) error {
	hash := sha256.New()
	if wholefile.CopyTo(hash, c.Path(a.SHA256)) == nil && hex.EncodeToString(hash.Sum(nil)) == a.SHA256 {
		return nil
	}
	return c.Fetch(ctx, &a)
}

// Unpack extracts a pinned artifact into dir.
func (c *Cache) Unpack(ctx context.Context, a spec.Artifact, dir string) error {
	if err := c.Ensure(ctx, a); err != nil {
		return err
	}
	file, err := os.Open(c.Path(a.SHA256))
	if err != nil {
		return err
	}
	defer file.Close()
	return unpack(file, dir)
}

// Unused returns the paths of the files in the cache that were fetched before a moment and are none of the artifacts in used.
func (c *Cache) Unused(used map[string]bool, before time.Time) (paths []string, err error) {
	entries, err := os.ReadDir(c.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		sum, isArtifact := strings.CutSuffix(entry.Name(), ".tgz")
		isOurs := isArtifact && len(sum) == 2*sha256.Size || strings.HasPrefix(entry.Name(), ".fetching-")
		if info, err := entry.Info(); err == nil && isOurs && !used[sum] && info.ModTime().Before(before) {
			paths = append(paths, filepath.Join(c.Dir, entry.Name()))
		}
	}
	return paths, err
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
	if l.written > MaxBytes {
		return 0, errTooLarge
	}
	return l.Writer.Write(data)
}

func (c *Cache) read(ctx context.Context, a spec.Artifact, to io.Writer) (commit string, err error) {
	if a.Source == spec.Uploaded {
		return "", c.Uploads(ctx, a.SHA256, to)
	}
	source, err := c.Sources.find(a.Source)
	switch {
	case err != nil:
		return "", err
	case a.IsGit():
		return c.clone(ctx, a, source, to)
	case strings.Contains(a.Source, "://"):
		return "", c.download(ctx, a.Source, source, to)
	}
	return "", readLocal(a.Source, to)
}

func readLocal(path string, to io.Writer) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		folder, err := ReadFolder(path, "", nil)
		if err != nil {
			return err
		}
		return folder.Pack(to)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is no file or folder", path)
	case info.Size() > MaxBytes:
		return errTooLarge
	}
	return wholefile.CopyTo(to, path)
}
