package deploy

import (
	"context"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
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
