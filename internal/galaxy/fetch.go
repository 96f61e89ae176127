package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"fixpoint/internal/lib/untar"
)

// unpack extracts an archive from a URL or a file into dir, checking its SHA-256 if one is given.
func (in *Installer) unpack(ctx context.Context, from *server, address, sum, dir string) error {
	if path := strings.TrimPrefix(address, "file://"); !strings.Contains(path, "://") {
		file, err := os.Open(in.Config.Abs(path))
		if err != nil {
			return err
		}
		defer file.Close()
		return extract(file, sum, dir)
	}
	if from == nil {
		from = in.newServer("", "", "")
	}
	return from.get(ctx, address, func(body io.Reader) error {
		if err := os.RemoveAll(dir); err != nil { // an earlier try may have broken off
			return err
		}
		return extract(body, sum, dir)
	})
}

func extract(body io.Reader, sum, dir string) error {
	hash := sha256.New()
	content := io.TeeReader(body, hash)
	if err := untar.Extract(content, dir, untar.Options{}); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, io.LimitReader(content, maxAnswerSize)); err != nil {
		return err
	}
	if sum != "" && !strings.EqualFold(sum, hex.EncodeToString(hash.Sum(nil))) {
		return errors.New("the download does not have the checksum that the server gave")
	}
	return nil
}

// checkout puts one version of a git repository in dir, through the same extractor as an archive.
func (in *Installer) checkout(ctx context.Context, repository, version, dir string) error {
	version = cmp.Or(version, "HEAD")
	if strings.HasPrefix(version, "-") {
		return fmt.Errorf("%q is no version", version)
	}
	clone, tarball := dir+".clone", dir+".tar"
	for _, args := range [][]string{
		{"clone", "--quiet", "--", repository, clone},
		{"-C", clone, "checkout", "--quiet", version},
		{"-C", clone, "archive", "--output", tarball, "HEAD"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		in.Config.Prepare(git)
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git failed (%w): %s", err, strings.TrimSpace(string(out)))
		}
	}
	if err := in.unpack(ctx, nil, tarball, "", dir); err != nil || !in.KeepGit {
		return err
	}
	return os.Rename(filepath.Join(clone, ".git"), filepath.Join(dir, ".git"))
}
