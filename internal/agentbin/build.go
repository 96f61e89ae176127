package agentbin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// build compiles the agent into the user's cache. Whoever ran `go run` or `go install` has Go.
func build(arch string, environ []string, warn func(string)) (*Agent, error) {
	path, err := compile(arch, environ, warn)
	if err != nil {
		return nil, fmt.Errorf("this fixpoint has no agent for %s inside and cannot build one (%w): "+
			"build fixpoint with `make build`, or with CGO_ENABLED=0 for hosts like this machine", arch, err)
	}
	return fromFile(path)
}

func compile(arch string, environ []string, warn func(string)) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	source := filepath.Join(thisFile, "..", "..", "..")
	if _, err := os.Stat(filepath.Join(source, "cmd", "fixpoint-agent")); err != nil || !filepath.IsAbs(source) {
		return "", errors.New("its source is gone")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(source))
	path := filepath.Join(cache, "fixpoint", fmt.Sprintf("agent-%s-%x", arch, sum[:4]))
	slow := time.AfterFunc(5*time.Second, func() {
		warn("building the agent for " + arch + "; the first time takes up to a minute")
	})
	defer slow.Stop()
	command := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/fixpoint-agent")
	command.Dir = source
	command.Env = append(slices.Clone(environ), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
}
