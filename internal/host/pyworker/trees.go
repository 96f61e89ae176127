package pyworker

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"fixpoint/internal/core/wire"
)

const (
	// The folder's name holds the version of its layout: files by hash, and trees of links to them.
	storeName = "modules-1"
	keepFor   = 30 * 24 * time.Hour
	atOnce    = 128
)

// Unpack returns the folder that holds a request's files, fetching those that the host lacks.
// Python keeps its compiled files there too.
func (r *Runner) Unpack(request *wire.Request) (string, error) {
	cache := r.Cache
	if cache == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		cache = filepath.Join(home, "fixpoint")
	}
	store := filepath.Join(cache, storeName)
	tree := filepath.Join(store, "tree-"+request.Script.Tree)
	if _, err := os.Stat(tree); err == nil {
		if _, seen := r.touched.LoadOrStore(tree, true); !seen {
			_ = os.Chtimes(tree, time.Time{}, time.Now()) // at worst it is fetched again
		}
		return tree, nil
	}
	if err := os.MkdirAll(store, 0o700); err != nil {
		return "", err
	}
	prune(store)
	staged, err := os.MkdirTemp(store, "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staged)
	var group errgroup.Group
	group.SetLimit(atOnce) // asking for all together costs one round trip
	for _, file := range request.Files {
		group.Go(func() error { return place(file, filepath.Join(store, file.SHA1), filepath.Join(staged, file.Name)) })
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	if err := os.Rename(staged, tree); err != nil && !os.IsExist(err) { // another task may have won
		return "", err
	}
	return tree, nil
}

func place(file wire.File, stored, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(stored); err == nil && info.Size() == file.Size && os.Link(stored, path) == nil {
		return nil
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	if err := cmp.Or(fetch(file, target), target.Close()); err != nil {
		return err
	}
	_ = os.Link(path, stored) // only saves sending it again
	return nil
}

func fetch(file wire.File, target io.Writer) error {
	if file.Size == 0 {
		return nil
	}
	content, err := file.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	sum := sha1.New()
	if _, err := io.Copy(io.MultiWriter(target, sum), content); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sum.Sum(nil)) != file.SHA1 {
		return fmt.Errorf("%s changed while it was being sent", file.Name)
	}
	return nil
}

func prune(store string) {
	entries, _ := os.ReadDir(store)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			// A tree must vanish whole, or half of it could be taken for all.
			expired := filepath.Join(store, "old-"+entry.Name())
			if os.Rename(filepath.Join(store, entry.Name()), expired) == nil {
				os.RemoveAll(expired)
			}
		}
	}
}
