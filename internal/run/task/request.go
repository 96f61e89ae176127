package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"fixpoint/internal/action"
	"fixpoint/internal/core/change"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
)

// An outstanding request has been sent, and its reply not yet taken.
type outstanding struct {
	Call
	finish func(result *value.Dict) (*value.Dict, error)
	wait   waiter
	// travels says that it has been sent to an agent, when the run had had so many disturbances.
	travels      bool
	disturbances uint64
}

type waiter func(context.Context) (*wire.Reply, error)

// send sends an action's request. Only the task's last request can be asynchronous.
func (it *item) send(ctx context.Context, outcome action.Outcome, last bool) (*outstanding, error) {
	session, err := it.session()
	if err != nil {
		return nil, err
	}
	request := outcome.Request
	sent := &outstanding{Call: Call{Request: request}, finish: outcome.Finish}
	if outcome.OnController {
		local := remote.Target{Name: "localhost", Connection: "local"}
		session = it.pool(local).Session(local, remote.Become{})
		sent.Way = OnController
	}
	if err := it.complete(request, last); err != nil {
		return nil, err
	}
	err = it.before(ctx, &sent.Call)
	if err == nil && outcome.OnController && request.Async != nil {
		return nil, fmt.Errorf("async is not supported for %s, unless it is delegated", request.Module)
	}
	if len(request.Journal) > 0 { // the agent learns of changes, which hosts that share it will not be sent again
		it.runner.disturb()
	}
	var pending *remote.Pending
	if err == nil {
		if reply := it.earlyReply(ctx, session, request); reply != nil {
			sent.wait = func(context.Context) (*wire.Reply, error) { return reply, nil }
			return sent, nil
		}
		sent.disturbances = it.runner.ahead.disturbances.Load()
		pending, err = session.Send(ctx, request)
	}
	if _, noAgent := errors.AsType[*remote.NoAgentError](err); noAgent {
		sent.wait, err = it.standIn(session, request, err)
	} else if err == nil {
		sent.wait = pending.Wait
		sent.travels = sent.Way == ThroughAgent
	}
	if err != nil {
		return nil, err
	}
	return sent, nil
}

// complete fills in what the task's keywords and the run say about a request.
func (it *item) complete(request *wire.Request, last bool) error {
	p := it.runner.project
	if changesInJSON(request.Args) {
		request.Args, _ = throughJSON(request.Args).(*value.Dict)
	}
	request.Mode = it.step.Mode
	request.Diff = it.diff
	request.MaxDiffSize = p.Config.MaxDiffSize
	request.NoLog = it.NoLog
	request.Env = it.env
	request.ExpandEnv = len(it.env) > 0 && it.step.Become.ExpandsVariables()
	request.Verbosity = p.Config.Verbosity
	request.Record = it.runner.Record
	request.Harmless = it.step.Harmless
	request.Rejected = p.Config.RejectedModules
	if p.Config.IsSet("DEFAULT_SELINUX_SPECIAL_FS") {
		request.LabelledByMount = p.Config.List("DEFAULT_SELINUX_SPECIAL_FS")
	}
	if target := it.step.Target; target != nil && target.RemoteTmp+target.TempDirs != "" {
		request.ScratchFolders = strings.Split(strings.TrimSpace(target.RemoteTmp+"\n"+target.TempDirs), "\n")
	}
	request.NeedsOutput = it.job.Task.Register() != ""
	if request.Script == nil {
		it.actAsProcess(request)
	} else if it.step.Socket != "" {
		request.Args.Set("_ansible_socket", it.step.Socket)
	}
	// A secret could be split between two pieces of output, where it would not be recognised.
	if it.runner.LiveOutput && !it.NoLog && p.Secrets.Values().Empty() {
		request.Output = func(chunk []byte) {
			p.Emit(event.Output{Task: it.job.Info, Host: it.job.Host.Name, Text: string(chunk)})
		}
	}
	switch {
	case request.Module == "async_status":
		request.Args = request.Args.Copy()
		request.Args.Set("_async_dir", it.settings().asyncDir())
	case it.step.Async && last:
		request.Async = &wire.Async{Seconds: it.Number(playbook.Async, 0), Dir: it.settings().asyncDir()}
		request.Env = map[string]string{}
		maps.Copy(request.Env, it.env)
		request.Env["ANSIBLE_ASYNC_DIR"] = request.Async.Dir
	}
	return it.err
}

func (it *item) before(ctx context.Context, call *Call) error {
	if it.unseen {
		return nil
	}
	it.step.SawCheckMode = it.sawCheckMode() // its action may have rendered a template
	for _, layer := range it.runner.Layers {
		if err := layer.Before(ctx, &it.step, call); err != nil {
			return err
		}
	}
	it.step.Called = true
	return nil
}

// after shows a reply to every layer, even if an earlier one ends the item.
func (it *item) after(ctx context.Context, call *Call, reply *wire.Reply) (err error) {
	if it.unseen {
		return nil
	}
	for _, layer := range it.runner.Layers {
		err = cmp.Or(err, layer.After(ctx, &it.step, call, reply))
	}
	return err
}

// receive waits for a request's result.
func (it *item) receive(ctx context.Context, sent *outstanding) (*value.Dict, error) {
	reply, err := sent.wait(ctx)
	if err != nil || !reply.Quiet || it.delegate != nil {
		it.runner.disturb()
	}
	if err != nil {
		return nil, err
	}
	it.learnFromReply(reply)
	it.endsWindow = reply.EndsWindow
	it.ending.problem = reply.Problem
	it.step.Changes = append(it.step.Changes, reply.Changes...)
	if err := it.after(ctx, &sent.Call, reply); err != nil {
		return nil, err
	}
	result := reply.Result
	if reply.Fallback != "" {
		result, err = it.fallBack(ctx, reply.Fallback, sent.Request)
		if err != nil {
			return nil, err
		}
	}
	if !it.keepsPython() {
		pyworker.DropDiscovered(result)
	}
	it.addInvocation(sent.Request, result)
	if sent.Request.Async != nil && !result.Is("failed") {
		result, err = it.poll(ctx, result, sent.Request.Async.Seconds)
		if err != nil {
			return nil, err
		}
	}
	if sent.finish != nil {
		return sent.finish(result)
	}
	return result, nil
}

// invocation returns the arguments that a native module ran with, or nil.
func invocation(request *wire.Request) *value.Dict {
	if request == nil || request.Script != nil || request.Async != nil {
		return nil
	}
	name, args := request.Module, request.Args
	if name == "shell" { // in Ansible it is the command module
		name = "command"
		args = args.Copy()
		args.Set("_uses_shell", true)
	}
	declaration, native := catalog.Find(name)
	if !native {
		return nil
	}
	return value.NewDict("module_args", declaration.Spec().Invocation(args))
}

func (it *item) addInvocation(request *wire.Request, result *value.Dict) {
	it.ending.request = request
	if !it.showsInvocation() || result.Has("invocation") {
		return
	}
	described := invocation(request)
	if described == nil {
		return
	}
	result.Set("invocation", described)
	for _, key := range []string{"stdout_lines", "stderr_lines"} { // Ansible adds these later
		if lines, had := result.Delete(key); had {
			result.Set(key, lines)
		}
	}
}

// showsInvocation is true for a registered loop, -vvv and callbacks, so that nothing else pays for it.
func (it *item) showsInvocation() bool {
	p := it.runner.project
	return it.LoopVars != nil && it.job.Task.Register() != "" || p.Config.Verbosity >= 3 || p.Observed()
}

// request runs a module and waits for it.
func (it *item) request(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	sent, err := it.send(ctx, action.Outcome{Request: request}, false)
	if err != nil {
		return nil, err
	}
	return it.receive(ctx, sent)
}

// exec runs a command through the machine's shell, with no agent.
func (it *item) exec(ctx context.Context, command string) (remote.ExecResult, error) {
	session, err := it.session()
	if err != nil {
		return remote.ExecResult{}, err
	}
	call := &Call{Way: BareShell, Request: &wire.Request{Mode: it.step.Mode}}
	if err := it.before(ctx, call); err != nil {
		return remote.ExecResult{}, err
	}
	it.step.Changes = append(it.step.Changes, change.Change{Kind: change.Effect, Name: command})
	result, err := session.Exec(ctx, command)
	it.runner.disturb()
	if err != nil {
		return result, err
	}
	return result, it.after(ctx, call, &wire.Reply{Result: value.NewDict("rc", result.Status)})
}
