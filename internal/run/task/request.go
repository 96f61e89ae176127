package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/action"
	"fixpoint/internal/core/event"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/internal/lib/clock"
	"fixpoint/internal/project/playbook"
	"fixpoint/internal/remote"
)

// An outstanding request has been sent, and its reply not yet taken.
type outstanding struct {
	action.Outcome
	wait  func(context.Context) (*wire.Reply, error)
	agent uint64 // in a plan, the one that holds its changes
}

// send fills in what the task's keywords say about a request, and sends it. Only the task's last
// request can be asynchronous.
func (it *Item) send(ctx context.Context, outcome action.Outcome, last bool) (*outstanding, error) {
	session, err := it.session()
	if err != nil {
		return nil, err
	}
	request, cfg := outcome.Request, it.x.project.Config
	request.Mode, request.Diff, request.NoLog, request.Env = it.mode, it.diff, it.NoLog, it.env
	request.Verbosity, request.Record = cfg.Verbosity, it.x.Record
	request.NeedsOutput = it.job.Task.Register() != ""
	if setting := it.job.Task.Keyword(playbook.ChangedWhen); setting != nil {
		request.Harmless = setting.Value == false
	}
	if request.Module == "async_status" {
		request.Args = request.Args.Copy()
		request.Args.Set("_async_dir", it.asyncDir())
	} else if seconds := it.Number(playbook.Async, 0); seconds > 0 && last && it.mode != wire.Plan {
		if it.mode == wire.Check {
			return nil, errors.New("check mode and async cannot be used on the same task")
		}
		request.Async = &wire.Async{Seconds: seconds, Dir: it.asyncDir()}
	}
	if it.x.LiveOutput && !it.NoLog && (!it.x.MaskVault || it.x.secretReplacer() == nil) {
		request.Output = func(chunk []byte) {
			it.x.project.Emit(event.Output{Task: it.job.Info, Host: it.job.Host.Name, Text: string(chunk)})
		}
	}
	if it.err != nil {
		return nil, it.err
	}
	if it.x.Rehearse && outcome.OnController {
		return nil, errOnController
	}
	request.Downloads = it.x.Rehearse && mayDownload(request.Module)
	if it.x.watches() && (request.Script != nil || it.mode == wire.Live && isOpaque(request.Module)) {
		it.beginWatch(ctx)
	}
	var agent uint64
	if local := (remote.Target{Name: "localhost", Connection: "local"}); !outcome.OnController {
		agent, err = it.addPending(ctx, request)
	} else if session = it.x.pool(local, it.job.Play.Dir).Session(local, remote.Become{}); request.Async != nil {
		err = fmt.Errorf("async is not supported for %s, unless it is delegated", request.Module)
	}
	var pending *remote.Pending
	if err == nil {
		pending, err = session.Send(ctx, request)
	}
	if _, noAgent := errors.AsType[*remote.NoAgentError](err); noAgent {
		return it.withoutAgent(session, outcome, err)
	} else if err != nil {
		return nil, err
	}
	return &outstanding{Outcome: outcome, wait: pending.Wait, agent: agent}, nil
}

func (it *Item) asyncDir() string {
	return it.hostText(it.x.project.Config.Connection.AsyncDir, "ansible_async_dir")
}

// receive waits for a request's result.
func (it *Item) receive(ctx context.Context, sent *outstanding) (*value.Dict, error) {
	reply, err := sent.wait(ctx)
	if err != nil {
		return nil, err
	}
	it.changes = append(it.changes, reply.Changes...)
	it.noteActivity(reply)
	result := reply.Result
	if name := reply.Fallback; name != "" {
		result, err = it.fallBack(ctx, name, sent.Request)
		if err != nil {
			return nil, err
		}
	}
	it.keepDiscoveryHome(result)
	it.addInvocation(sent.Request, result)
	if reply.HeldBack != "" {
		return nil, heldBack(reply.HeldBack)
	}
	if it.x.Rehearse {
		if err := it.rehearsed(ctx, sent.Request, result); err != nil {
			return nil, err
		}
	}
	if it.x.Plan {
		if err := it.foresee(sent, reply, result); err != nil {
			return nil, err
		}
	}
	if sent.Request.Async != nil && !result.Is("failed") {
		result, err = it.poll(ctx, result, sent.Request.Async.Seconds)
		if err != nil {
			return nil, err
		}
	}
	if sent.Finish != nil {
		return sent.Finish(result)
	}
	return result, nil
}

// addInvocation gives the result of a loop's item the arguments that its module ran with. Ansible
// keeps them in a registered loop alone, so nothing else pays for them.
func (it *Item) addInvocation(request *wire.Request, result *value.Dict) {
	if it.LoopVars == nil || it.job.Task.Register() == "" || request.Script != nil || request.Async != nil || result.Has("invocation") {
		return
	}
	if declaration, native := catalog.Find(request.Module); native {
		result.Set("invocation", value.NewDict("module_args", declaration.Spec().Invocation(request.Args)))
	}
}

// request runs a module and waits for it.
func (it *Item) request(ctx context.Context, request *wire.Request) (*value.Dict, error) {
	sent, err := it.send(ctx, action.Outcome{Request: request}, false)
	if err != nil {
		return nil, err
	}
	return it.receive(ctx, sent)
}

// poll waits for a job, unless poll is 0. It asks early and often at first, so that a short job
// does not cost a whole interval.
func (it *Item) poll(ctx context.Context, started *value.Dict, seconds int) (*value.Dict, error) {
	interval := time.Duration(it.Number(playbook.Poll, it.x.project.Config.PollInterval)) * time.Second
	if interval <= 0 {
		return started, nil
	}
	job := started.Text("ansible_job_id")
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, interval) {
		if err := clock.Sleep(ctx, min(wait, max(time.Until(deadline), 0))); err != nil {
			return nil, err
		}
		status, err := it.request(ctx, &wire.Request{Module: "async_status", Args: value.NewDict("jid", job)})
		_, unreachable := errors.AsType[*remote.UnreachableError](err)
		progress := event.AsyncStatus{Host: it.job.Host.Name, Job: job, Finished: true, Failed: status.Is("failed")}
		switch late := !time.Now().Before(deadline); {
		case err != nil && (late || !unreachable): // the job itself may be restarting the network
			return nil, err
		case status.Is("finished") || status.Is("failed"):
			it.job.Emit(progress)
			_, err := it.request(ctx, &wire.Request{Module: "async_status", Args: value.NewDict("jid", job, "mode", "cleanup")})
			return status, err
		case late:
			progress.Failed = true
			it.job.Emit(progress)
			return value.NewDict("failed", true, "msg", fmt.Sprintf("async task did not complete within the requested time - %ds", seconds), "async_result", status), nil
		case wait == interval && err == nil:
			progress.Finished = false
			it.job.Emit(progress)
		}
	}
}
