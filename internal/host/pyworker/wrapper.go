package pyworker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/wire"
)

// Wrappers gives native modules the Python and the variables that Ansible's get where the host's
// Python is a script, such as a shim of pyenv. The zero value is ready.
//
// A shim takes longer than most tasks, so what it did last is kept while its inputs stay the same.
type Wrappers struct {
	last sync.Map // by path, to Wrapping
}

// A Wrapping is what a wrapper makes of a process.
type Wrapping struct {
	Path   string
	Python string // "" if the wrapper failed, which a native module can do without
	Env    map[string]string
	// Deep says that it does more than set variables: it changes the user, the umask, a limit or the folder.
	Deep bool
	// ChangesUser says that it runs sudo or the like, through which no warm interpreter can be reached.
	ChangesUser bool

	inputs string
}

// Apply gives a native module's request the wrapper's Python and variables.
func (w Wrapping) Apply(request *wire.Request) {
	if w.Python != "" {
		request.Python = w.Python
		request.Env = w.Env
	}
}

// Of returns what a request's Python does, which is nothing if it is no wrapper. It reports false if
// that would have to run for an early request.
func (w *Wrappers) Of(ctx context.Context, request *wire.Request) (Wrapping, bool) {
	python := request.Python
	if request.Script != nil && len(request.Script.Interpreter) > 0 {
		python = request.Script.Interpreter[0]
	}
	wrapper := python
	if !filepath.IsAbs(python) {
		wrapper, _ = lookPath(python, request.Env)
	}
	if !isScript(wrapper) {
		return Wrapping{}, true
	}
	return w.find(ctx, wrapper, request, request.Early == 0)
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
		if found, _ := w.find(ctx, path, request, true); found.Python != "" {
			return path
		}
	}
	return ""
}

// find returns what a wrapper did last if its inputs are the same, and otherwise runs it, if it may.
func (w *Wrappers) find(ctx context.Context, wrapper string, request *wire.Request, mayRun bool) (_ Wrapping, known bool) {
	inputs := inputsOf(wrapper, request.Env)
	kept, _ := w.last.Load(wrapper)
	if last, ok := kept.(Wrapping); ok && last.inputs == inputs {
		return last, true
	}
	if !mayRun {
		return Wrapping{}, false
	}
	found := observe(ctx, wrapper, request.Env)
	found.inputs = inputs
	holdsSecret := request.NoLog && len(request.Env) > 0
	if !holdsSecret && ctx.Err() == nil {
		w.last.Store(wrapper, found)
	}
	return found, true
}

// inputsOf describes a task's variables, a wrapper, the files that it names, and those where version managers note their
// choice: those above the wrapper's folder, and the hidden ones of the working folder and the home.
func inputsOf(wrapper string, env map[string]string) string {
	script, _ := os.ReadFile(wrapper)
	paths := append(namedPath().FindAllString(string(script), -1), wrapper)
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

var namedPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/[\w./-]+`) })
