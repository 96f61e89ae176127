package agentbin

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// build compiles the agent into the user's cache, once. Whoever ran `go run` or `go install` has Go.
// The source comes from inside the program, since its clone may be gone or at another commit.
func build(arch string, environ []string, warn func(string)) (*Agent, error) {
	path, err := cachePath(arch)
	if err == nil {
		if agent, err := fromFile(path); err == nil {
			return agent, nil
		}
		slow := time.AfterFunc(5*time.Second, func() {
			warn("building the agent for " + arch + "; the first time takes up to a minute")
		})
		defer slow.Stop()
		err = compile(path, arch, environ)
	}
	if err != nil {
		return nil, fmt.Errorf("this fixpoint has no agent for %s inside and cannot build one (%w): "+
			"put Go on PATH, or install fixpoint with `make install`", arch, err)
	}
	return fromFile(path)
}

// cachePath names an agent by all that goes into it.
func cachePath(arch string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	err = fs.WalkDir(source(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(source(), name)
		fmt.Fprintf(sum, "%s %d %s", name, len(content), content)
		return err
	})
	return filepath.Join(cache, "fixpoint", fmt.Sprintf("agent-%s-%s-%x", arch, runtime.Version(), sum.Sum(nil)[:8])), err
}

func compile(path, arch string, environ []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	forgetOld(filepath.Dir(path))
	dir, err := os.MkdirTemp(filepath.Dir(path), "agent-source-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, source()); err != nil {
		return err
	}
	command := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", "agent", "./cmd/fixpoint-agent")
	command.Dir = dir
	command.Env = append(slices.Clone(environ), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "GOWORK=off")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w %s", err, output)
	}
	return os.Rename(filepath.Join(dir, "agent"), path)
}

// forgetOld keeps the agents of past versions from piling up.
func forgetOld(dir string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "agent-*"))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			os.RemoveAll(path)
		}
	}
}
