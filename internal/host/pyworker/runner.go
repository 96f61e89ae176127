// Package pyworker runs, on the host, the modules that are not native: Python on AnsibleModule in a
// fork of a warm interpreter, and any other program that prints JSON.
package pyworker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/lib/shlex"
)

// JSONArgsMark is replaced by the arguments in a module of the style JSONArgs.
const JSONArgsMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"

// A Runner runs scripts. The zero value is ready, and it is safe for concurrent use.
type Runner struct {
	// Cache is a private folder that outlasts the agent; by default one in the user's cache.
	Cache string
	// KeepErrors makes a module's standard error the stderr of its result, as for an async job.
	KeepErrors bool
	Wrappers   Wrappers

	mu      sync.Mutex
	parents map[string]*parent
	touched sync.Map // trees in use
}

// Run runs a request that has a Script. Whatever goes wrong is a failed result.
func (r *Runner) Run(ctx context.Context, request *wire.Request) *wire.Reply {
	script := request.Script
	if request.Mode == wire.Plan && script.Style != wire.Python {
		return unforeseeable(request, value.NewDict("changed", false, "skipped", true, "msg", "the module cannot say what it would do"))
	}
	result, err := r.run(ctx, request)
	if err != nil {
		return wire.Failure(err)
	}
	return Reply(request, result)
}

// Reply adds to a script's result the little that is known of its changes.
func Reply(request *wire.Request, result *value.Dict) *wire.Reply {
	if request.Mode == wire.Plan && result.Is("skipped") {
		return unforeseeable(request, result)
	}
	reply := &wire.Reply{Result: result}
	// AnsibleModule has no other sign of this than the start of its message.
	if result.Is("failed") && strings.HasPrefix(result.Text("msg"), "Unsupported parameters") {
		reply.Problem = wire.UnknownArguments
	}
	recorded := request.Record || request.Mode == wire.Plan
	if recorded && result.Is("changed") {
		reply.Changes = []change.Change{{Kind: change.Effect, Name: request.Module}}
	}
	return reply
}

func unforeseeable(request *wire.Request, result *value.Dict) *wire.Reply {
	return &wire.Reply{Result: result, Unknown: &wire.Unknown{}, Changes: []change.Change{{Kind: change.Effect, Name: request.Module}}}
}

func (r *Runner) run(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	script := request.Script
	interpreter, discovered := slices.Clone(script.Interpreter), ""
	if len(interpreter) == 0 && script.Style != wire.Binary {
		discovered = r.Wrappers.Discover(ctx, request)
		if discovered == "" {
			return nil, fmt.Errorf("the module %s needs Python on the host, and none was found: "+
				"install python3 or set ansible_python_interpreter", request.Module)
		}
		interpreter = []string{discovered}
	}
	if len(interpreter) > 0 {
		path, err := lookPath(interpreter[0], request.Env)
		if err != nil {
			result := wire.Failure(fmt.Errorf("The module interpreter '%s' was not found.", interpreter[0])).Result //nolint:staticcheck // Ansible's words
			result.Set("rc", 127)
			return result, nil
		}
		interpreter[0] = path
	}
	tree, err := r.Unpack(request)
	if err != nil {
		return nil, fmt.Errorf("cannot store the module on the host: %w", err)
	}
	var outcome Outcome
	if script.Style == wire.Python {
		outcome, err = r.fork(ctx, request, interpreter, tree)
	} else {
		outcome, err = runProgram(ctx, request, interpreter, tree)
	}
	outcome.Discovered = discovered
	result := outcome.Result()
	if r.KeepErrors && outcome.Stderr != "" {
		result.Set("stderr", outcome.Stderr)
		catalog.AddLines(result)
	}
	return result, err
}

func lookPath(name string, env map[string]string) (string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(os.Getenv("HOME"), rest)
	}
	if search, ok := env["PATH"]; ok && !strings.Contains(name, "/") {
		name = cmp.Or(findIn(search, name), name)
	}
	return exec.LookPath(name)
}

// arguments returns the user's arguments and those that tell a module how it is being run.
func arguments(request *wire.Request) *value.Dict {
	args := request.Args.Copy()
	args.Update(value.NewDict("_ansible_check_mode", request.Mode != wire.Live, "_ansible_no_log", request.NoLog || args.Is("_ansible_no_log"),
		"_ansible_diff", request.Diff, "_ansible_verbosity", request.Verbosity))
	return args
}

func environ(env map[string]string) []string {
	all := os.Environ()
	for name, text := range env {
		all = append(all, name+"="+text)
	}
	return all
}

// runProgram runs a module that takes its arguments from a file, or from its own text.
func runProgram(ctx context.Context, request *wire.Request, interpreter []string, tree string) (Outcome, error) {
	// Arguments may be secret, so they go in a private folder that is removed afterwards.
	scratch, err := os.MkdirTemp(filepath.Dir(tree), "task-")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(scratch)
	program, file := filepath.Join(tree, request.Script.Main), filepath.Join(scratch, "args")
	argv := append(interpreter, program, file) //nolint:gocritic // the slice is ours
	text, err := value.JSONStyle{ASCII: true}.Encode(arguments(request))
	if err != nil {
		return Outcome{}, err
	}
	content := []byte(text)
	switch request.Script.Style {
	case wire.KeyValue:
		content = nil
		for name, argument := range arguments(request).Named() {
			content = fmt.Appendf(content, "%s=%s ", name, shlex.Quote(value.Str(argument)))
		}
	case wire.JSONArgs:
		code, err := os.ReadFile(program)
		if err != nil {
			return Outcome{}, err
		}
		content = bytes.ReplaceAll(code, []byte(JSONArgsMark), content)
		file = filepath.Join(scratch, request.Script.Main)
		argv = append(argv[:len(argv)-2], file)
	case wire.Python, wire.WantJSON, wire.Binary:
	}
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return Outcome{}, err
	}
	return capture(ctx, func(stdout, stderr *os.File) (*child, error) {
		command := exec.Command(argv[0], argv[1:]...)
		command.Env = environ(request.Env)
		command.Stdout = stdout
		command.Stderr = stderr
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := command.Start(); err != nil {
			return nil, err
		}
		return &child{pid: command.Process.Pid, wait: func() (int, error) {
			err := command.Wait()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return cmp.Or(exit.ExitCode(), 1), nil
			}
			return 0, err
		}}, nil
	})
}
