package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"fixpoint/internal/core/argspec"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module"
	"fixpoint/internal/host/system"
	"fixpoint/internal/lib/pyre"
)

// A Runner runs modules on this machine. An agent has one, which holds its caches and the
// pending changes of a plan.
type Runner struct {
	cache system.Cache

	planning sync.Mutex // requests of a plan take turns, as each builds on the last
	plan     *system.Overlay
}

// NewRunner returns a Runner with nothing pending.
func NewRunner() *Runner { return &Runner{plan: system.NewOverlay()} }

// Close removes what a plan has kept on disk.
func (r *Runner) Close() {
	r.planning.Lock()
	defer r.planning.Unlock()
	r.plan.Close()
}

// Run runs one request. It is safe for concurrent use. Whatever goes wrong is a failed result.
func (r *Runner) Run(ctx context.Context, request *wire.Request) *wire.Reply {
	declaration, ok := Find(request.Module)
	if !ok {
		message := fmt.Sprintf("there is no native module %q", request.Module)
		return &wire.Reply{Result: value.NewDict("changed", false, "failed", true, "msg", message)}
	}
	secrets := declaration.Spec().Secrets(request.Args)
	options := system.Options{Cache: &r.cache, Env: request.Env, Record: request.Record, Output: request.Output, NeedsOutput: request.NeedsOutput}
	options.Hold = request.Hold
	if request.NoLog || len(secrets) > 0 {
		options.Output = nil
	}
	switch request.Mode {
	case wire.Check:
		options.Pending = system.NewOverlay()
		options.CheckMode = true
	case wire.Plan:
		r.planning.Lock()
		defer r.planning.Unlock()
		options.Pending = r.plan
		options.Record = true
		r.catchUp(ctx, request.Journal)
		if request.Forget || request.Early != 0 {
			defer r.plan.Trial()()
		}
	case wire.Live:
		if request.Early != 0 {
			options.Pending = system.NewOverlay()
			defer options.Pending.Close()
		}
	}
	if request.Early != 0 {
		ctx, options.Disturbed = context.WithCancel(ctx)
		defer options.Disturbed()
	}
	options.ScratchFolders = request.ScratchFolders
	options.LabelledByMount = request.LabelledByMount
	options.Python = request.Python
	sys := system.New(ctx, options)
	defer sys.Close()
	call := &module.Call{
		System: sys, WantsDiff: request.Diff, MaxDiffSize: request.MaxDiffSize, Verbosity: request.Verbosity,
		Download: request.Download, Files: request.Files, Find: Find, Rejected: request.Rejected, Harmless: request.Harmless,
	}
	var doubted doubts
	if request.Mode == wire.Plan {
		doubted = doubtsAbout(call, request.Args)
	}
	result, plain, err := runGuarded(declaration, call, withEnvironment(declaration, call, withOwnHome(declaration, call, request.Args)))
	reply := &wire.Reply{Secrets: call.Secrets, Intents: sys.Intents()}
	if err != nil {
		describeFailure(reply, result, err, declaration)
	} else if diff := call.Diff(); diff != nil && !result.Has("diff") {
		result.Set("diff", diff)
	}
	if !result.Has("changed") {
		result.Set("changed", err == nil && sys.Changed())
	}
	if request.Mode == wire.Plan && err != nil {
		reply.Unknown = doubted.ofFailure(err, options.Pending)
	} else if request.Mode == wire.Plan {
		reply.Unknown = doubted.ofSuccess(call, declaration, result)
	}
	if warnings := sys.Warnings(); len(warnings) > 0 {
		result.Set("warnings", value.ListOf(warnings))
	}
	view := sys
	if request.Mode == wire.Check { // Ansible reports the file as it still is
		view = system.New(ctx, system.Options{Cache: &r.cache})
	}
	if !plain {
		describePath(view, result)
	}
	seesAll := !declaration.Opaque || declaration.Command
	reply.Quiet = err == nil && seesAll && sys.Quiet() && !result.Is("changed") && !result.Is("failed")
	if options.Record {
		reply.Changes = recordOf(sys)
	}
	if refused := sys.Refused(); refused != nil { // whatever the module has made of the error
		reply.Problem = wire.OutsidePlan
		reply.Fallback = ""
		reply.Changes = append(reply.Changes, *refused)
	}
	if options.Record && request.NoLog {
		reply.Files = filesNamed(sys, request.Args, result)
	}
	secrets = slices.DeleteFunc(append(secrets, call.Secrets...), func(text string) bool { return text == "" })
	reply.Result = secret.HideArguments(result, secrets)
	AddLines(reply.Result)
	return reply
}

// catchUp applies the entries of a plan's journal. Only the host knows which paths they mention by way of a home.
func (r *Runner) catchUp(ctx context.Context, journal []change.Change) {
	if len(journal) == 0 {
		return
	}
	sys := system.New(ctx, system.Options{Cache: &r.cache, Pending: r.plan})
	defer sys.Close()
	for _, entry := range journal {
		entry.Mentions = slices.Clone(entry.Mentions)
		for i, name := range entry.Mentions {
			entry.Mentions[i] = filepath.Clean(sys.ExpandUser(name))
		}
		r.plan.Apply(entry)
	}
}

// recordOf returns a request's changes, without the content that an earlier change of a plan has already told.
func recordOf(sys *system.System) []change.Change {
	for _, c := range sys.Changes() {
		if c.Kind == change.File && c.File.Before.IsPending() && sys.Simulated() && !sys.CheckMode() && c.File.Before.Size > repeatedContent {
			c.File.Before.DropContent()
		}
	}
	return sys.Changes()
}

// repeatedContent is the size up to which a pending file's content is sent again, as the before of its next edit.
const repeatedContent = 16 << 10

// withOwnHome expands ~ in the path that Ansible's action does, which knows nothing of the task's environment.
func withOwnHome(declaration module.Declaration, call *module.Call, args *value.Dict) *value.Dict {
	option := declaration.ActionPath
	path := args.Text(option)
	if option == "" || !call.SetsEnv("HOME") || !strings.HasPrefix(path+"/", "~/") {
		return args
	}
	user, _ := call.UserByID(call.Identity().EffectiveUID)
	if user.Home == "" {
		return args
	}
	args = args.Copy()
	args.Set(option, strings.TrimSuffix(user.Home, "/")+path[1:])
	return args
}

// withEnvironment returns args with the default that the module's environment gives to unsafe_writes.
func withEnvironment(declaration module.Declaration, call *module.Call, args *value.Dict) *value.Dict {
	const option = "unsafe_writes"
	setting, isSet := call.LookupEnv("ANSIBLE_UNSAFE_WRITES")
	if _, takesIt := declaration.Spec().Option(option); !takesIt || !isSet || args.Has(option) {
		return args
	}
	args = args.Copy()
	args.Set(option, setting)
	return args
}

func runGuarded(declaration module.Declaration, call *module.Call, args *value.Dict) (result *value.Dict, plain bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result = value.NewDict("exception", string(debug.Stack()))
			err = fmt.Errorf("the module %s crashed: %v", declaration.Name, cause)
		}
	}()
	returned, err := declaration.Run(call, args)
	if wrapped, ok := returned.(module.Plain); ok {
		return argspec.Result(wrapped.Result), true, err
	}
	return argspec.Result(returned), false, err
}

func describeFailure(reply *wire.Reply, result *value.Dict, err error, declaration module.Declaration) {
	if refused, ok := errors.AsType[*system.AttributeError](err); ok && !result.Has("path") {
		result.Set("path", refused.Path)
	}
	result.Delete("msg") // in Ansible it comes last
	result.Set("failed", true)
	result.Set("msg", err.Error())
	if unsupported, ok := errors.AsType[*argspec.UnsupportedError](err); ok {
		result.Set("msg", unsupported.For(declaration.Name))
		reply.Problem = wire.UnknownArguments
	}
	if errors.Is(err, fs.ErrNotExist) {
		reply.Problem = wire.Missing
	}
	if errors.Is(err, system.ErrOutputCut) {
		reply.Problem = wire.OutputCut
	}
	if exit, ok := errors.AsType[*system.ExitError](err); ok && !result.Has("rc") {
		result.Update(value.NewDict("rc", exit.Code, "stdout", exit.Stdout, "stderr", exit.Stderr))
	}
	if errors.Is(err, pyre.ErrNamedCharacter) {
		reply.Fallback = declaration.FQCN
	}
	if fallback, ok := errors.AsType[module.FallbackError](err); ok {
		reply.Fallback = cmp.Or(fallback.Module, declaration.FQCN) // shared code does not know which module it serves
	}
}
