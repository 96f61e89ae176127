package remote

import (
	"context"
	"time"

	"fixpoint/internal/core/wire"
)

// RoundTrip is the least time that the machine has been seen to take to answer, or 0 if it has not been seen to.
func (s *Session) RoundTrip() time.Duration { return time.Duration(s.machine.roundTrip.Load()) }

func (m *machine) noteRoundTrip(took time.Duration) {
	if known := m.roundTrip.Load(); known == 0 || int64(took) < known {
		m.roundTrip.Store(int64(took))
	}
}

// Tell sends a request whose reply nobody needs. Closing the pool gives it a moment to arrive.
func (s *Session) Tell(ctx context.Context, request *wire.Request) {
	pending, err := s.Send(ctx, request)
	if err == nil {
		pool := s.machine.pool
		pool.told.Go(func() { _, _ = pending.Wait(pool.ctx) })
	}
}

func (p *Pool) awaitTold() {
	const limit = 2 * time.Second
	timer := time.AfterFunc(limit, func() { p.cancel(errClosed) })
	defer timer.Stop()
	p.told.Wait()
}
