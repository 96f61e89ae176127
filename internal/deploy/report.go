package deploy

import (
	"context"
	"time"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

// A Report is all that is known of a deployment.
type Report struct {
	*store.Deployment
	Batches []BatchReport  `json:"batches,omitempty"`
	Deploys []*Report      `json:"deploys,omitempty"` // the members of a release
	Events  []*store.Event `json:"events,omitempty"`  // with those of the members
}

// A BatchReport is where one batch stands.
type BatchReport struct {
	Wave   string   `json:"wave"`
	Stage  string   `json:"stage"`
	Name   string   `json:"name"`
	Hosts  []string `json:"hosts"`
	Status string   `json:"status"` // pending, started, succeeded, idle, failed, rolled-back or rollback-failed
}

// Report describes a deployment.
func (s *Service) Report(ctx context.Context, id string) (*Report, error) {
	report, err := s.describe(ctx, id)
	if err == nil {
		report.Events, err = s.Store.Events(ctx, id, 0)
	}
	return report, err
}

func (s *Service) describe(ctx context.Context, id string) (*Report, error) {
	d, err := s.Store.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	report := &Report{Deployment: d, Deploys: make([]*Report, len(d.Members))}
	for i, member := range d.Members {
		report.Deploys[i], err = s.describe(ctx, member)
		if err != nil {
			return nil, err
		}
	}
	work, err := s.Store.Work(ctx, id)
	if err != nil {
		return nil, err
	}
	done, err := s.Store.Batches(ctx, id, false)
	if err != nil {
		return nil, err
	}
	undone, err := s.Store.Batches(ctx, id, true)
	for _, stage := range work.Stages {
		for _, batch := range rollout.Batches(stage) {
			report.Batches = append(report.Batches, BatchReport{Wave: stage.Wave, Stage: stage.Name, Name: batch.Name,
				Hosts: spec.Hosts(batch.Targets), Status: batchStatus(batch, done[batch.Name], undone[batch.Name])})
		}
	}
	return report, err
}

func batchStatus(batch rollout.Batch, done, undone *store.Batch) string {
	switch {
	case undone != nil && undone.Result != nil && undone.Result.Error == "":
		return "rolled-back"
	case undone != nil && undone.Result != nil:
		return "rollback-failed"
	case done == nil:
		return "pending"
	case done.Result == nil:
		return "started"
	case done.Result.Error != "":
		return "failed"
	case len(done.Result.Idle) == len(batch.Targets):
		return "idle"
	}
	return "succeeded"
}

// A Follower is told how a deployment goes.
type Follower interface {
	Event(*store.Event)
	// Stalled says why nothing is happening. It is called again only once the reason has changed.
	Stalled(reason string)
}

// Follow passes on a deployment's events, from the first, until it has ended.
func (s *Service) Follow(ctx context.Context, id string, follower Follower) (*store.Deployment, error) {
	seen, stalled, quiet := 0, "", time.Duration(0)
	for {
		d, err := s.Store.Get(ctx, id) // before the events, so that the last of them are there
		var events []*store.Event
		if err == nil {
			events, err = s.Store.Events(ctx, id, seen)
		}
		if err != nil {
			events = nil
		}
		for _, e := range events {
			follower.Event(e)
			seen, quiet = e.Seq, 0
		}
		if err == nil && d.Ended() {
			return d, nil
		}
		if reason := s.whyStalled(ctx, d, err, quiet); reason != stalled && ctx.Err() == nil {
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

func (s *Service) whyStalled(ctx context.Context, d *store.Deployment, err error, quiet time.Duration) string {
	if err != nil {
		return "The deploy state is out of reach. The work is paused until it is back."
	} else if quiet < 2*time.Second {
		return ""
	}
	switch workers, err := s.Store.Workers(ctx); {
	case err != nil:
	case len(workers) == 0:
		return "No worker is running. Start one with: fixpoint worker"
	case len(workers) == 1 && !s.Settings.IsShared() && (d.Status == store.Waiting || d.Status == store.Queued):
		return "Nothing is running what this deploy waits for. Resume that with fixpoint deploy or fixpoint worker, or cancel it."
	}
	return ""
}
