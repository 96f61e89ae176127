package pyworker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"fixpoint/internal/core/wire"
)

// tellProcess prints the interpreter's path and its variables, each after a zero byte.
const tellProcess = `import os, sys; sys.stdout.write("\0".join(["", sys.executable] + ["=".join(pair) for pair in os.environ.items()]))`

// Wrappers gives native modules the Python and the variables that Ansible's get where the host's
// Python is a script, such as a shim of pyenv. The zero value is ready.
//
// A shim takes longer than most tasks, so what it did last is kept while its inputs stay the same.
type Wrappers struct {
	last sync.Map // by path, to wrapping
}

type wrapping struct {
	inputs string
	python string // "" if the wrapper failed, which a native module can do without
	env    map[string]string
}

// Apply changes a request whose Python is a wrapper. It reports false if that would have to run for an early request.
func (w *Wrappers) Apply(ctx context.Context, request *wire.Request) bool {
	wrapper, err := lookPath(request.Python, request.Env)
	if err != nil || !isScript(wrapper) {
		return true
	}
	found, known := w.recall(wrapper, request)
	if !known && request.Early != 0 {
		return false
	} else if !known {
		found = w.learn(ctx, wrapper, request)
	}
	if found.python != "" {
		request.Python = found.python
		request.Env = found.env
	}
	return true
}

// Discover returns the first of a request's Pythons that is there, or "". A shim may be there and not run.
func (w *Wrappers) Discover(ctx context.Context, request *wire.Request) string {
	for _, name := range request.Pythons {
		path := name
		if !strings.Contains(name, "/") {
			path = findIn(cmp.Or(request.LoginPath, os.Getenv("PATH")), name)
		}
		if _, err := exec.LookPath(path); err != nil || !filepath.IsAbs(path) {
			continue
		}
		if !isScript(path) {
			return path
		}
		found, known := w.recall(path, request)
		if !known {
			found = w.learn(ctx, path, request)
		}
		if found.python != "" {
			return path
		}
	}
	return ""
}

func (w *Wrappers) recall(wrapper string, request *wire.Request) (wrapping, bool) {
	last, _ := w.last.Load(wrapper)
	found, ok := last.(wrapping)
	return found, ok && found.inputs == inputsOf(wrapper, request.Env)
}

func (w *Wrappers) learn(ctx context.Context, wrapper string, request *wire.Request) wrapping {
	inputs := inputsOf(wrapper, request.Env)
	found := observe(ctx, wrapper, request.Env)
	found.inputs = inputs
	holdsSecret := request.NoLog && len(request.Env) > 0
	if !holdsSecret && ctx.Err() == nil {
		w.last.Store(wrapper, found)
	}
	return found
}

// inputsOf describes a task's variables, a wrapper, and the files where version managers note their
// choice: those above the wrapper's folder, and the hidden ones of the working folder and the home.
func inputsOf(wrapper string, env map[string]string) string {
	paths := []string{wrapper}
	for _, pattern := range []string{filepath.Dir(wrapper) + "/../*", ".*", os.Getenv("HOME") + "/.*"} {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%q", env)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime())
		}
	}
	return text.String()
}

func observe(ctx context.Context, wrapper string, env map[string]string) wrapping {
	command := exec.CommandContext(ctx, wrapper, "-S", "-c", tellProcess)
	command.Env = environ(env)
	output, err := command.Output()
	told := strings.Split(string(output), "\x00")
	if err != nil || len(told) < 2 {
		return wrapping{}
	}
	found := wrapping{python: told[1], env: map[string]string{}}
	maps.Copy(found.env, env)
	for _, variable := range told[2:] {
		name, text, _ := strings.Cut(variable, "=")
		if _, given := env[name]; given || text != os.Getenv(name) {
			found.env[name] = text
		}
	}
	return found
}
