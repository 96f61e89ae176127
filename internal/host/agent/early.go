package agent

import (
	"context"
	"io"
	"sync/atomic"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/host/system"
)

// answerEarly runs a request ahead of its turn. Once one is not quiet, what follows it in its series would see the wrong host.
func (a *Agent) answerEarly(ctx context.Context, request *wire.Request) *wire.Reply {
	if a.endedSeries.Load() != request.Early {
		if reply := a.quietReply(ctx, request); reply != nil {
			return reply
		}
	}
	a.endedSeries.Store(request.Early)
	return &wire.Reply{Result: value.NewDict()}
}

// quietReply returns nil for a request that must wait for its turn.
func (a *Agent) quietReply(ctx context.Context, request *wire.Request) *wire.Reply {
	var needsContent atomic.Bool
	for i := range request.Files {
		request.Files[i].Open = func() (io.ReadCloser, error) {
			needsContent.Store(true)
			return nil, system.ErrNotYet
		}
	}
	discovered := a.choosePython(ctx, request)
	wrapping, known := a.Scripts.Wrappers.Of(ctx, request)
	if !known || wrapping.Deep {
		return nil
	}
	wrapping.Apply(request)
	reply := a.Native(ctx, request)
	if !reply.Quiet || needsContent.Load() {
		return nil
	}
	pyworker.AddDiscovered(reply.Result, discovered)
	return reply
}
