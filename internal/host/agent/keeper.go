package agent

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/agent/observe"
	"fixpoint/internal/host/agent/view"
)

// A keeper holds what outlasts a request: a rehearsal's view, and what was last seen of the host.
type keeper struct {
	mu       sync.Mutex
	view     *view.View
	observer *observe.Observer
}

func (k *keeper) handle(ctx context.Context, request *wire.Request) *wire.Reply {
	switch {
	case request.View != nil:
		return k.build(*request.View)
	case request.Observe != nil:
		return k.look(ctx, *request.Observe)
	}
	k.mu.Lock()
	built := k.view
	k.mu.Unlock()
	if built == nil {
		return wire.Failure(errors.New("there is no view to enter"))
	}
	return built.Enter(ctx, request)
}

func (k *keeper) build(limits wire.View) *wire.Reply {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.view != nil {
		return wire.Failure(errors.New("this agent has a view already"))
	}
	built, err := view.Build(limits)
	if err != nil {
		return wire.Failure(err)
	}
	k.view = built
	k.observer = observe.New(observe.Tree{Root: built.Root(), Origin: "/", Written: built.Written, Init: built.Init()})
	return &wire.Reply{Result: value.NewDict()}
}

func (k *keeper) look(ctx context.Context, options wire.Observe) *wire.Reply {
	k.mu.Lock()
	if k.observer == nil {
		debug.SetGCPercent(50) // each walk makes its index of the host anew
		k.observer = observe.New(observe.Tree{Root: "/"})
	}
	observer := k.observer
	k.mu.Unlock()
	seen, err := observer.Look(ctx, options)
	if err != nil {
		return wire.Failure(err)
	}
	result := value.NewDict("noise", value.ListOf(seen.Noise), "more", seen.More, "root", os.Geteuid() == 0)
	result.Update(value.NewDict("contacts", value.ListOf(seen.Contacts), "unwalked", value.ListOf(seen.Unwalked)))
	return &wire.Reply{Changes: seen.Changes, Result: result}
}

func (k *keeper) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.view != nil {
		k.view.Close()
	}
}
