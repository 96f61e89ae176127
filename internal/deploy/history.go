package deploy

import (
	"context"
	"fmt"
	"slices"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// A Place is an application in an environment and, if it has several, one of its artifacts.
type Place = store.Place

// history returns the deployments of one artifact in a place, the last first.
func (s *Service) history(ctx context.Context, place Place) ([]*store.Deployment, error) {
	history, err := s.Store.History(ctx, place.Application, place.Environment)
	if err != nil {
		return nil, err
	}
	history = slices.DeleteFunc(history, func(d *store.Deployment) bool { return place.Artifact != "" && d.Artifact.Name != place.Artifact })
	if len(history) == 0 {
		return nil, fmt.Errorf("%w to %s/%s %s", errNothingDeployed, place.Application, place.Environment, place.Artifact)
	}
	for _, d := range history {
		if d.Artifact.Name != history[0].Artifact.Name {
			return nil, refuse("%s/%s has several artifacts, such as %s and %s: name one with --artifact",
				place.Application, place.Environment, history[0].Artifact.Name, d.Artifact.Name)
		}
	}
	return history, nil
}

var errNothingDeployed = error(refuse("nothing has been deployed"))

func succeeded(d *store.Deployment) bool { return d.Status == store.Succeeded }

// current returns the last deployment that succeeded in a place, and the place's history.
func (s *Service) current(ctx context.Context, place Place) (*store.Deployment, []*store.Deployment, error) {
	history, err := s.history(ctx, place)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(history, succeeded); i >= 0 {
		return history[i], history, nil
	}
	return nil, nil, refuse("no deploy to %s/%s has succeeded", place.Application, place.Environment)
}

// lineage returns the successes of a history that one can go back through, the last first. A
// rollback is none itself: it takes away those that came after the one that it repeats.
func lineage(history []*store.Deployment) (line []*store.Deployment) {
	for _, d := range slices.Backward(history) {
		if !succeeded(d) {
			continue
		}
		repeated := slices.IndexFunc(line, func(earlier *store.Deployment) bool {
			return d.Reverts != "" && earlier.Artifact.Same(d.Artifact)
		})
		if repeated >= 0 {
			line = line[repeated:]
		} else {
			line = slices.Insert(line, 0, d)
		}
	}
	return line
}

func (s *Service) loader(m *strict.Mistakes) *spec.Loader {
	return &spec.Loader{WorkDir: s.Settings.WorkDir, Environments: s.Settings.Environments, Mistakes: m}
}

func (s *Service) job(ctx context.Context, id string) (*spec.Job, error) {
	work, err := s.Store.Work(ctx, id)
	if err != nil {
		return nil, err
	}
	return work.Job, nil
}

// again returns the job that would deploy an earlier deployment's artifact and params now. newest
// is the latest deployment to its place, whose descriptor counts where the environment is silent.
func (s *Service) again(ctx context.Context, earlier, newest *store.Deployment, m *strict.Mistakes) (*spec.Job, error) {
	then, err := s.job(ctx, earlier.ID)
	if err != nil {
		return nil, err
	}
	last, err := s.job(ctx, newest.ID)
	if err != nil {
		return nil, err
	}
	today := s.loader(m).Today(last)
	if today.Inventory != nil && last.Inventory != nil {
		today.Inventory.HostsFrom = last.Inventory.HostsFrom
	}
	job := then.Again(today)
	if len(then.PostTest) > 0 { // a later version's test may ask for what this one lacks
		job.PostTest = then.PostTest
	}
	return job, nil
}
