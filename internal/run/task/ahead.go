package task

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fixpoint/internal/core/value"
	"fixpoint/internal/core/wire"
	"fixpoint/internal/host/pyworker"
	"fixpoint/internal/remote"
)

// Most tasks of most runs change nothing, and a native module can find that out by only reading. So behind
// a request go those of the next tasks, as they render now, for the agent to answer early and in order.
//
// When a task's turn comes it is rendered as ever. An early reply stands in for sending its request only if
//
//   - the request is the same, and is to the same agent;
//   - the reply is quiet, and no older than a moment;
//   - every request of that host since has had an early reply too, so that they were read in the tasks' order;
//   - nothing that is not quiet has ended on any host or on the controller since it was sent.
//
// Otherwise the request is sent, the rest of the series is dropped, and a new one goes behind it. So a wrong
// guess costs the round trip that it would have cost anyway.

// A LookAhead says when tasks are sent early.
type LookAhead int

// The choices. It pays only where a round trip takes longer than rendering a task twice.
const (
	Never LookAhead = iota
	WhenFar
	Always
)

const (
	farRoundTrip = 5 * time.Millisecond
	moment       = time.Second
	// A series reaches a few times as far as the last was of use, and at least half as far as that did.
	firstReach, leastReach, mostReach = 256, 4, 1024
)

// foresight is what a run knows ahead.
type foresight struct {
	disturbances atomic.Uint64
	lastSeries   atomic.Uint64
	hosts        sync.Map // by name, to *outlook
}

// disturb discards all that has been read ahead.
func (r *Runner) disturb() { r.ahead.disturbances.Add(1) }

// Disturbances counts the times that a task may have changed something, or has let time pass.
func (r *Runner) Disturbances() uint64 { return r.ahead.disturbances.Load() }

// An outlook is one host's. Only that host's job uses it.
type outlook struct {
	session      *remote.Session
	disturbances uint64 // as they stood when the series was sent
	series       []*early
	reach, used  int // of this series
	// guesses are the early requests of tasks that register a result. Even where a reply comes too
	// early to be used, it serves to render later series.
	guesses map[wire.Fingerprint]*early
}

// An early request is on its way, or has been answered.
type early struct {
	fingerprint wire.Fingerprint
	python      string // the host's, if it was known
	discovers   bool   // and reports it
	pending     *remote.Pending

	done    chan struct{}
	reply   *wire.Reply // nil unless it is quiet
	arrived time.Time
}

func (it *item) outlook() *outlook {
	hosts := &it.runner.ahead.hosts
	known, ok := hosts.Load(it.job.Host.Name)
	if !ok {
		known, _ = hosts.LoadOrStore(it.job.Host.Name, &outlook{reach: 2 * firstReach, guesses: map[wire.Fingerprint]*early{}})
	}
	return known.(*outlook)
}

// earlyReply returns the reply that a request has had ahead of its turn, or nil if it must be sent.
func (it *item) earlyReply(ctx context.Context, session *remote.Session, request *wire.Request) *wire.Reply {
	if it.runner.LookAhead == Never {
		return nil
	}
	o := it.outlook()
	if len(o.series) == 0 {
		return nil
	}
	found := o.take(ctx, session, request)
	if found == nil || time.Since(found.arrived) > moment || o.disturbances != it.runner.ahead.disturbances.Load() {
		o.series = nil
		return nil
	}
	o.used++
	delete(o.guesses, found.fingerprint)
	if request.Log != nil {
		session.Tell(ctx, &wire.Request{Module: request.Module, Args: request.Args, Mode: request.Mode, Log: request.Log, LogOnly: true})
	}
	if !request.ReportPython {
		pyworker.DropDiscovered(found.reply.Result)
	}
	return found.reply
}

// take waits for the early reply to a request, and passes over those of tasks that have not run after all.
func (o *outlook) take(ctx context.Context, session *remote.Session, request *wire.Request) *early {
	fingerprint, ok := request.Fingerprint()
	at := slices.IndexFunc(o.series, func(e *early) bool { return e.fingerprint == fingerprint })
	if !ok || at < 0 || session != o.session || !o.series[at].hasPythonOf(request) {
		return nil
	}
	found := o.series[at]
	var givenUp <-chan time.Time
	if at > 0 { // one that is passed over may never end
		givenUp = time.After(moment)
	}
	select {
	case <-found.done:
	case <-givenUp:
		return nil
	case <-ctx.Done():
		return nil
	}
	o.series = o.series[at+1:]
	if found.reply == nil {
		return nil
	}
	return found
}

// begin starts a new series, and returns how many tasks and items it may look at.
func (o *outlook) begin(session *remote.Session, disturbances uint64) (reach int) {
	if len(o.guesses) > mostReach { // those that were never of use
		clear(o.guesses)
	}
	o.reach = min(max(leastReach+6*o.used, o.reach/2), mostReach)
	o.session, o.disturbances = session, disturbances
	o.series = nil
	o.used = 0
	return o.reach
}

func (e *early) hasPythonOf(request *wire.Request) bool {
	if request.ReportPython {
		return e.discovers
	}
	return e.python == "" || e.python == request.Python
}

// result is what the task would register, or nil if that is not known yet.
func (e *early) result() *value.Dict {
	select {
	case <-e.done:
	default:
		return nil
	}
	if e.reply == nil {
		return nil
	}
	result := e.reply.Result.Copy()
	result.Set("failed", false)
	return result
}

// collect waits for the series' replies in the background.
func collect(ctx context.Context, series []*early) {
	for _, e := range series {
		if reply, err := e.pending.Wait(ctx); err == nil && reply.Quiet {
			e.reply = reply
		}
		e.arrived = time.Now()
		close(e.done)
	}
}
