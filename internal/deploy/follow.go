package deploy

import (
	"context"
	"errors"
	"time"

	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

// A Source tells of deployments: the state itself, or a server.
type Source interface {
	Get(ctx context.Context, id string) (*store.Deployment, error)
	Events(ctx context.Context, id string, after int) ([]*store.Event, error)
	Log(ctx context.Context, id string, after int) (*LogPage, error)
	// WhyIdle says why a deployment that has been quiet for a while does not go on, if that is known.
	WhyIdle(ctx context.Context, d *store.Deployment) string
}

// Get implements Source.
func (s *Service) Get(ctx context.Context, id string) (*store.Deployment, error) {
	return s.Store.Get(ctx, id)
}

// Events implements Source.
func (s *Service) Events(ctx context.Context, id string, after int) ([]*store.Event, error) {
	return s.Store.Events(ctx, id, after)
}

// A Follower is told how a deployment goes.
type Follower interface {
	Event(*store.Event)
	// Stalled says why nothing is happening. It is called again only once the reason has changed.
	Stalled(reason string)
}

// Follow passes on a deployment's events, from the first, until it has ended.
func Follow(ctx context.Context, source Source, id string, follower Follower) (*store.Deployment, error) {
	seen, stalled, quiet := 0, "", time.Duration(0)
	for {
		d, err := source.Get(ctx, id) // before the events, so that the last of them are there
		var events []*store.Event
		if err == nil {
			events, err = source.Events(ctx, id, seen)
		}
		if _, refused := errors.AsType[*Refusal](err); refused {
			return nil, err
		} else if err != nil {
			events = nil
		}
		for _, e := range events {
			follower.Event(e)
			seen, quiet = e.Seq, 0
		}
		if err == nil && d.Ended() {
			return d, nil
		}
		if reason := whyStalled(ctx, source, d, err, quiet); reason != stalled && ctx.Err() == nil {
			stalled = reason
			if reason != "" {
				follower.Stalled(reason)
			}
		}
		pause := min(pollInterval+quiet/50, time.Second)
		if err := clock.Sleep(ctx, pause); err != nil {
			return nil, err
		}
		quiet += pause
	}
}

func whyStalled(ctx context.Context, source Source, d *store.Deployment, err error, quiet time.Duration) string {
	if err != nil {
		return "The deploy state is out of reach. The work is paused until it is back."
	} else if quiet < 2*time.Second {
		return ""
	}
	return source.WhyIdle(ctx, d)
}

// WhyIdle implements Source.
func (s *Service) WhyIdle(ctx context.Context, d *store.Deployment) string {
	switch workers, err := s.Store.Workers(ctx); {
	case err != nil:
	case len(workers) == 0:
		return "No worker is running. Start one with: fixpoint worker"
	case len(workers) == 1 && !s.Settings.IsShared() && (d.Status == store.Waiting || d.Status == store.Queued):
		return "Nothing is running what this deploy waits for. Resume that with fixpoint deploy or fixpoint worker, or cancel it."
	}
	return ""
}
