package deploy

import (
	"context"
	"fmt"
	"slices"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/workflow"
)

// A Place is an application in an environment and, if it has several, one of its artifacts.
type Place struct{ Application, Environment, Artifact string }

// history returns the deployments of one artifact in a place, the last first.
func (s *Service) history(ctx context.Context, place Place) ([]*store.Deployment, error) {
	history, err := s.Store.History(ctx, place.Application, place.Environment)
	if err != nil {
		return nil, err
	}
	history = slices.DeleteFunc(history, func(d *store.Deployment) bool { return place.Artifact != "" && d.Artifact.Name != place.Artifact })
	if len(history) == 0 {
		return nil, fmt.Errorf("nothing has been deployed to %s/%s %s", place.Application, place.Environment, place.Artifact)
	}
	for _, d := range history {
		if d.Artifact.Name != history[0].Artifact.Name {
			return nil, fmt.Errorf("%s/%s has several artifacts, such as %s and %s: name one with --artifact",
				place.Application, place.Environment, history[0].Artifact.Name, d.Artifact.Name)
		}
	}
	return history, nil
}

// Rollback submits the last successful version that differs from what the hosts last got, with its
// params of that time, to today's targets.
func (s *Service) Rollback(ctx context.Context, place Place, options Options) (id string, err error) {
	history, err := s.history(ctx, place)
	if err != nil {
		return "", err
	}
	if !history[0].Ended() {
		return "", fmt.Errorf("%s has not ended: wait for it, or cancel it first", history[0].ID)
	}
	var last *store.Deployment
	for _, d := range history {
		if last == nil {
			last, err = s.ifOnHosts(ctx, d)
			if err != nil {
				return "", err
			}
			continue
		}
		differs := d.Artifact.Version != last.Artifact.Version || d.Artifact.SHA256 != last.Artifact.SHA256
		if d.Status == store.Succeeded && differs {
			return s.redeploy(ctx, d, last, options)
		}
	}
	return "", fmt.Errorf("%s/%s has no earlier successful version to go back to", place.Application, place.Environment)
}

// ifOnHosts returns d if it has left anything on a host, and else nil.
func (s *Service) ifOnHosts(ctx context.Context, d *store.Deployment) (*store.Deployment, error) {
	batches, err := s.Store.Batches(ctx, d.ID, false)
	for _, batch := range batches {
		if batch.Touched() && d.Status != store.RolledBack {
			return d, nil
		}
	}
	return nil, err
}

func (s *Service) redeploy(ctx context.Context, earlier, last *store.Deployment, options Options) (string, error) {
	then, err := s.Store.Work(ctx, earlier.ID)
	if err != nil {
		return "", err
	}
	now, err := s.Store.Work(ctx, last.ID)
	if err != nil {
		return "", err
	}
	job := then.Job
	job.ID = newID(job, "rollback-")
	job.Targets = now.Job.Targets
	job.Rollout = now.Job.Rollout
	// If the rollback fails, it must not itself be rolled back to the version that is being left.
	job.OnFailure = spec.Stop
	job.After = nil
	job.Imports = nil
	job.FreezeOverride = ""
	sub := &submission{jobs: []*spec.Job{job}, reverts: last.ID}
	if err := sub.name(options); err != nil {
		return "", err
	}
	runs, err := runner.New(s.Settings, workflow.NewID())
	if err != nil {
		return "", err
	}
	defer runs.Close()
	if err := runs.Holds(ctx, job); err != nil && !s.Settings.IsShared() { // workers have caches of their own
		return "", fmt.Errorf("going back to %s: %w", job.Artifact.Label(), err)
	}
	_, err = s.add(ctx, sub)
	return sub.id, err
}
