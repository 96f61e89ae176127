package task

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	// A series reaches a few times as far as the last two were of use.
	firstUse, leastReach, mostReach = 32, 4, 1024
)

// foresight is what a run knows ahead.
type foresight struct {
	disturbances atomic.Uint64
	lastSeries   atomic.Uint64
	hosts        sync.Map // by name, to *outlook
}

// disturb discards all that has been read ahead.
func (r *Runner) disturb() { r.ahead.disturbances.Add(1) }

// An outlook is one host's. Only that host's job uses it.
type outlook struct {
	session      *remote.Session
	disturbances uint64 // as they stood when the series was sent
	series       []*early
	stale        []*early // the part of the last series that was dropped
	cancel       func()
	// guesses are the replies that have come too early to be used. They serve to render the next series.
	guesses map[wire.Fingerprint]*wire.Reply
	used    [2]int // of this series, and of the one before
}

// An early request is on its way, or has been answered.
type early struct {
	fingerprint wire.Fingerprint
	discovers   bool // the host's Python
	pending     *remote.Pending

	done    chan struct{}
	reply   *wire.Reply // nil unless it is quiet
	arrived time.Time
}

func (it *item) outlook() *outlook {
	hosts := &it.runner.ahead.hosts
	known, ok := hosts.Load(it.job.Host.Name)
	if !ok {
		known, _ = hosts.LoadOrStore(it.job.Host.Name, &outlook{used: [2]int{firstUse, firstUse}})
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
		o.drop()
		return nil
	}
	o.used[0]++
	if request.Log != nil {
		session.Tell(ctx, &wire.Request{Module: request.Module, Args: request.Args, Mode: request.Mode, Log: request.Log, LogOnly: true})
	}
	if request.Pythons == nil {
		pyworker.DropDiscovered(found.reply.Result)
	}
	return found.reply
}

// take waits for the early reply to a request, and passes over those of tasks that have not run after all.
func (o *outlook) take(ctx context.Context, session *remote.Session, request *wire.Request) *early {
	fingerprint, ok := request.Fingerprint()
	at := slices.IndexFunc(o.series, func(e *early) bool { return e.fingerprint == fingerprint })
	if !ok || at < 0 || session != o.session || request.Pythons != nil && !o.series[at].discovers {
		return nil
	}
	found := o.series[at]
	select {
	case <-found.done:
	case <-ctx.Done():
		return nil
	}
	o.series = o.series[at+1:]
	if found.reply == nil {
		return nil
	}
	return found
}

// drop gives up the rest of the series. What is still on its way may yet serve as a guess.
func (o *outlook) drop() {
	o.stale = o.series
	o.series = nil
}

// begin starts a new series, and returns how many tasks and items it may look at.
func (o *outlook) begin(session *remote.Session, disturbances uint64) (reach int) {
	o.guesses = map[wire.Fingerprint]*wire.Reply{}
	for _, e := range slices.Concat(o.stale, o.series) {
		select {
		case <-e.done:
			o.guesses[e.fingerprint] = e.reply
		default:
		}
	}
	if o.cancel != nil {
		o.cancel()
	}
	reach = min(leastReach+4*(o.used[0]+o.used[1]), mostReach)
	o.session, o.disturbances = session, disturbances
	o.series, o.stale = nil, nil
	o.used = [2]int{0, o.used[0]}
	return reach
}

// collect waits for the series' replies in the background.
func (o *outlook) collect(ctx context.Context) {
	ctx, o.cancel = context.WithCancel(ctx)
	go func(series []*early) {
		for _, e := range series {
			if reply, err := e.pending.Wait(ctx); err == nil && reply.Quiet {
				e.reply = reply
			}
			e.arrived = time.Now()
			close(e.done)
		}
	}(o.series)
}
