package pyworker

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fixpoint/internal/core/wire"
)

// tellProcess prints the interpreter's path, its user, what else it was started with, and its variables, each after a zero byte.
const tellProcess = `import os, resource, sys
limits = [resource.getrlimit(getattr(resource, name)) for name in dir(resource) if name.startswith("RLIMIT_")]
state = repr([os.getegid(), os.umask(0), os.getcwd(), os.nice(0), limits])
told = ["", sys.executable, str(os.geteuid()), state] + ["=".join(pair) for pair in os.environ.items()]
sys.stdout.buffer.write(os.fsencode("\0".join(told)))`

type process struct {
	python, user, state string
	variables           []string
}

// describe returns the zero process for a Python that does not start.
func describe(ctx context.Context, python string, env map[string]string) process {
	command := inPython(ctx, python, env, tellProcess)
	command.WaitDelay = time.Second // a wrapper may leave a daemon that holds its output
	output, _ := command.Output()
	told := strings.Split(string(output), "\x00")
	if len(told) < 4 {
		return process{}
	}
	return process{python: told[1], user: told[2], state: told[3], variables: told[4:]}
}

func inPython(ctx context.Context, python string, env map[string]string, program string, args ...string) *exec.Cmd {
	const notFromWorkingFolder = "import sys; sys.path[:] = filter(None, sys.path)\n"
	command := exec.CommandContext(ctx, python, append([]string{"-S", "-c", notFromWorkingFolder + program}, args...)...)
	command.Env = environ(env)
	return command
}

// observe compares the process that a wrapper starts with one of its Python alone.
func observe(ctx context.Context, wrapper string, env map[string]string) Wrapping {
	wrapped := describe(ctx, wrapper, env)
	if wrapped.python == "" {
		return Wrapping{}
	}
	found := Wrapping{Path: wrapper, Python: wrapped.python, Env: map[string]string{}}
	maps.Copy(found.Env, env)
	kept := map[string]bool{"_": true, "OLDPWD": true, "PS1": true} // any shell may drop these
	for _, variable := range wrapped.variables {
		name, text, _ := strings.Cut(variable, "=")
		kept[name] = true
		if _, given := env[name]; given || text != os.Getenv(name) {
			found.Env[name] = text
		}
	}
	for _, variable := range environ(env) {
		name, _, _ := strings.Cut(variable, "=")
		found.Deep = found.Deep || !kept[name]
	}
	found.ChangesUser = wrapped.user != strconv.Itoa(os.Geteuid())
	found.Deep = found.Deep || found.ChangesUser || describe(ctx, found.Python, found.Env).state != wrapped.state
	return found
}

// Enter has a request answered by an agent of its own, which the wrapper starts in place of Python.
func (w Wrapping) Enter(ctx context.Context, request wire.Request) *wire.Reply {
	env := request.Env
	request.Env, request.Log, request.Pythons = nil, nil, nil
	request.Python = w.Python
	discovers := request.Script != nil && len(request.Script.Interpreter) == 0
	if request.Script != nil {
		script := *request.Script
		script.Interpreter = []string{w.Python}
		request.Script = &script
	}
	input, err := wire.PackOnce(&request)
	if err != nil {
		return wire.Failure(err)
	}
	agent, err := os.Executable()
	if err != nil {
		return wire.Failure(err)
	}
	command := inPython(ctx, w.Path, env, "import os, sys; os.execv(sys.argv[1], sys.argv[1:])", agent, wire.AgentFlag, "once")
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Stdin = bytes.NewReader(input)
	output, _ := command.CombinedOutput()
	reply, err := wire.UnpackOnce(string(output), &request)
	if err != nil {
		return wire.Failure(fmt.Errorf("%w behind %s: %.2000s", err, w.Path, output))
	}
	if discovers {
		AddDiscovered(reply.Result, w.Path)
	}
	return reply
}
