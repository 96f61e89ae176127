// Package agent serves modules on a host, for as long as its connection lasts.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"fixpoint/internal/core/change"
	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/agent/view"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/host/system"
)

// idleAfter is how long after its last reply an agent gives its spare memory back to the host.
const idleAfter = time.Second

// An Agent answers the requests of one connection.
type Agent struct {
	// Native runs a native module.
	Native wire.Handler
	// Executable, started with wire.AgentFlag and "job", runs an async job.
	Executable string
	// Scripts runs the other modules.
	Scripts pyworker.Runner

	keeper      keeper
	log         syslog
	endedSeries atomic.Uint64 // of early requests
	inTemporary bool          // see enterTemporaryFolder
	inside      bool          // it runs in a rehearsal's view
}

// Serve greets, then answers requests until the connection or ctx ends. Foreground work is then
// cancelled and waited for.
func (a *Agent) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	start, _ := os.Getwd()
	login := newLogin(start)
	caches := &orphans{disabled: a.inside || os.Getuid() != 0}
	if unix.Access(start, unix.R_OK) != nil {
		a.inTemporary = true
		temporary := enterTemporaryFolder()
		defer os.RemoveAll(temporary)
		login.watch(temporary, false) // what one task leaves there is not for the next
	}
	if _, err := io.WriteString(out, login.greeting().Line()); err != nil {
		return err
	}
	defer a.keeper.close()
	defer a.Scripts.Close()
	idle := time.AfterFunc(idleAfter, debug.FreeOSMemory)
	defer idle.Stop()
	return wire.ServeUntilOutdated(ctx, in, out, func(ctx context.Context, request *wire.Request) *wire.Reply {
		defer idle.Reset(idleAfter)
		caches.sweep()
		reply := a.run(ctx, request)
		reply.Passwords = passwordStamp()
		caches.sweep()
		return reply
	}, login.isOutdated)
}

// ServeOnce answers one request, without a greeting.
func (a *Agent) ServeOnce(ctx context.Context, in io.Reader, out io.Writer) error {
	if unix.Access(".", unix.R_OK) != nil {
		a.inTemporary = true
		defer os.RemoveAll(enterTemporaryFolder())
	}
	defer a.Scripts.Close()
	return wire.ServeOnce(ctx, in, out, a.handle)
}

func (a *Agent) run(ctx context.Context, request *wire.Request) *wire.Reply {
	if a.inside {
		return view.Rehearse(ctx, request, a.handle)
	}
	return a.handle(ctx, request)
}

func (a *Agent) handle(ctx context.Context, request *wire.Request) (reply *wire.Reply) {
	defer func() {
		if problem := recover(); problem != nil {
			reply = wire.Failure(fmt.Errorf("internal error in module %s: %v", request.Module, problem))
			reply.Result.Set("exception", string(debug.Stack()))
		}
	}()
	expandEnv(request)
	if refusal := a.try(ctx, request); refusal != nil {
		return refusal
	}
	switch {
	case request.Early != 0:
		return a.answerEarly(ctx, request)
	case request.LogOnly:
		a.log.invoked(request)
		return &wire.Reply{Result: value.NewDict()}
	case request.View != nil || request.Entry != nil || request.Observe != nil || request.Wake:
		return a.keeper.handle(ctx, request)
	case request.Module == "async_status" && request.Script == nil:
		return jobStatus(request)
	case request.Async != nil:
		wire.Vacate(ctx)
		return a.startJob(request)
	case request.Script != nil:
		if len(request.Journal) > 0 { // a script cannot see pending changes, but later modules must
			a.Native(ctx, &wire.Request{Module: "ping", Mode: request.Mode, Journal: request.Journal})
		}
		if request.Mode == wire.Live {
			wire.Vacate(ctx)
		}
		return a.runScript(ctx, request)
	}
	a.log.invoked(request)
	discovered := a.choosePython(ctx, request)
	wrapping, _ := a.Scripts.Wrappers.Of(ctx, request)
	if wrapping.Deep && request.Mode != wire.Plan { // a plan's pending changes are in this agent
		reply = wrapping.Enter(ctx, *request)
	} else {
		wrapping.Apply(request)
		reply = a.runNative(ctx, request)
	}
	pyworker.AddDiscovered(reply.Result, discovered)
	return reply
}

func (a *Agent) runScript(ctx context.Context, request *wire.Request) *wire.Reply {
	if request.Script.Style == wire.Python {
		a.choosePython(ctx, request)
		if wrapping, _ := a.Scripts.Wrappers.Of(ctx, request); wrapping.ChangesUser {
			return wrapping.Enter(ctx, *request)
		}
	}
	return a.Scripts.Run(ctx, request)
}

// choosePython fills in the request's Python if need be, and returns it if it is to be reported.
func (a *Agent) choosePython(ctx context.Context, request *wire.Request) (discovered string) {
	if request.Pythons != nil {
		request.Python = a.Scripts.Wrappers.Discover(ctx, request)
	}
	if !request.ReportPython {
		return ""
	}
	return request.Python
}

// try runs in check mode a module that a saved plan expects to change nothing, and returns a refusal if it would.
func (a *Agent) try(ctx context.Context, request *wire.Request) *wire.Reply {
	if request.Hold == nil || !request.Hold.Trial || request.Mode != wire.Live {
		return nil
	}
	trial := *request
	trial.Mode = wire.Check
	trial.Hold, trial.Async, trial.Log = nil, nil, nil
	if !a.handle(ctx, &trial).Result.Is("changed") {
		return nil
	}
	refusal := wire.Failure(system.ErrOutsidePlan)
	refusal.Problem = wire.OutsidePlan
	refusal.Changes = []change.Change{{Kind: change.Effect, Name: request.Module, Refused: true}}
	return refusal
}

// runNative runs a module, and again if another request edited a file under it.
func (a *Agent) runNative(ctx context.Context, request *wire.Request) *wire.Reply {
	ctx, edits := system.WithEdits(system.WithOpenFiles(ctx, request.OpenFiles))
	defer edits.Close()
	var earlier []change.Change
	for {
		reply := a.Native(ctx, request)
		if reply == nil || reply.Result == nil {
			return wire.Failure(errors.New("the module returned no result"))
		}
		reply.Changes = append(earlier, reply.Changes...)
		if edits.Changed() {
			reply.Result.Set("changed", true)
		}
		if !edits.Again() {
			return reply
		}
		earlier = reply.Changes
	}
}
