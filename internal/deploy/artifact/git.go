package artifact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/spec"
)

// A checkout is a scratch clone.
type checkout struct {
	dir     string
	env     []string
	sources Sources
}

// clone packs one commit of a repository, with its submodules, as a folder would be packed.
func (c *Cache) clone(ctx context.Context, a spec.Artifact, source Source, to io.Writer) (commit string, err error) {
	if c.Sources.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, c.Sources.Timeout)
		defer cancel()
	}
	dir, err := os.MkdirTemp(c.Dir, ".fetching-")
	if err != nil {
		return "", err
	}
	defer filelock.RemoveAll(dir)
	repository := checkout{dir: dir, sources: c.Sources}
	repository.env, err = c.gitEnvironment(ctx, source)
	if err != nil {
		return "", err
	}
	commit, err = repository.checkOut(ctx, strings.TrimPrefix(a.Source, "git+"), cmp.Or(a.Commit, a.Revision, "HEAD"))
	if err != nil {
		return "", err
	}
	if err := undoUmask(dir); err != nil {
		return "", err
	}
	return commit, readLocal(dir, to)
}

// gitEnvironment carries git's settings, since a login may not stand in an argument. Those that
// shape a work tree are fixed, so that every worker packs the same bytes.
func (c *Cache) gitEnvironment(ctx context.Context, source Source) ([]string, error) {
	settings := [][2]string{{"core.autocrlf", "false"}, {"core.eol", "lf"}, {"core.symlinks", "true"}, {"core.hooksPath", os.DevNull}}
	header, err := c.login(ctx, source)
	if err != nil {
		return nil, err
	}
	scope := "http." + strings.TrimPrefix(source.Prefix, "git+")
	for name := range header {
		if !strings.HasSuffix(scope, "/") && !strings.HasSuffix(scope, ".git") {
			settings = append(settings, [2]string{scope + ".git.extraHeader", name + ": " + header.Get(name)})
		}
		// git would send the header wherever it is redirected.
		settings = append(settings, [2]string{scope + ".extraHeader", name + ": " + header.Get(name)}, [2]string{"http.followRedirects", "false"})
	}
	if source.CAFile != "" {
		settings = append(settings, [2]string{"http.sslCAInfo", c.World.Abs(source.CAFile)})
	}
	// Inside a git hook, these name the repository that called it.
	env := slices.DeleteFunc(slices.Clone(c.World.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"}, name)
	})
	given, _ := strconv.Atoi(c.World.Getenv("GIT_CONFIG_COUNT"))
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", given+i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", given+i, setting[1]))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", given+len(settings)), "GIT_TERMINAL_PROMPT=0"), nil
}

func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = c.dir
	command.Env = c.env
	command.Stderr = &complaint
	command.WaitDelay = time.Second
	out, err := command.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return strings.TrimSpace(string(out)), err
}

func (c checkout) checkOut(ctx context.Context, address, revision string) (commit string, err error) {
	for _, args := range [][]string{{"init", "--quiet"}, {"remote", "add", "--", "origin", address}} {
		if _, err := c.git(ctx, args...); err != nil {
			return "", err
		}
	}
	wanted := "FETCH_HEAD"
	if _, err := c.git(ctx, "fetch", "--quiet", "--depth=1", "--", "origin", revision); err != nil {
		// A server need not hand out a commit by its name, and none does by a short one.
		wanted = revision
		if _, err := c.git(ctx, "fetch", "--quiet", "--tags", "origin"); err != nil {
			return "", fmt.Errorf("%w: %w", ErrPassing, err)
		}
	}
	commit, err = c.git(ctx, "rev-parse", "--verify", "--quiet", wanted+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s has no revision %s", address, revision)
	}
	if _, err := c.git(ctx, "checkout", "--quiet", "--detach", commit); err != nil {
		return "", err
	}
	return commit, c.addSubmodules(ctx)
}

// addSubmodules goes one level at a time, so that each address is held to the sources before it is asked.
func (c checkout) addSubmodules(ctx context.Context) error {
	if _, err := os.Lstat(filepath.Join(c.dir, ".gitmodules")); err != nil {
		return nil //nolint:nilerr // it has none
	}
	if _, err := c.git(ctx, "submodule", "--quiet", "init"); err != nil {
		return err
	}
	settings, _ := c.git(ctx, "config", "--local", "--null", "--get-regexp", `^submodule\..*\.url$`) // it fails if there are none
	for setting := range strings.SplitSeq(settings, "\x00") {
		if _, address, ok := strings.Cut(setting, "\n"); ok {
			if _, err := c.sources.find(address); err != nil {
				return fmt.Errorf("a submodule: %w", err)
			}
		}
	}
	if _, err := c.git(ctx, "submodule", "update", "--quiet"); err != nil {
		return fmt.Errorf("%w: %w", ErrPassing, err)
	}
	paths, err := c.git(ctx, "submodule", "--quiet", "foreach", `printf '%s\0' "$sm_path"`)
	for path := range strings.SplitSeq(paths, "\x00") {
		if path != "" && err == nil {
			err = checkout{filepath.Join(c.dir, path), c.env, c.sources}.addSubmodules(ctx)
		}
	}
	return err
}

// undoUmask gives files the two modes that git knows.
func undoUmask(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Chmod(path, packedMode(info.Mode()|0o004))
	})
}
