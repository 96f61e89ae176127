package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// Rollback submits an earlier version, with its params of that time, to today's targets with today's
// secrets. to is a version, a hash or a deployment. Without it, each rollback goes one further back.
// One that was interrupted is resumed.
func (s *Service) Rollback(ctx context.Context, place Place, to string, options Options) (Submitted, error) {
	history, err := s.history(ctx, place)
	if err != nil {
		return Submitted{}, err
	}
	underway, err := s.Store.Underway(ctx, place.Application, place.Environment)
	if err != nil {
		return Submitted{}, err
	}
	for _, d := range underway {
		isRollback := d.Reverts != "" && !d.DryRun && d.Artifact.Name == history[0].Artifact.Name
		if isRollback && !options.isDry() && (to == "" || isNamed(d, to) || d.Restores == to) {
			return Submitted{ID: d.ID}, nil
		}
	}
	if !history[0].Ended() {
		return Submitted{}, refuse("%s has not ended: wait for it, or cancel it first", history[0].ID)
	}
	last, err := s.lastOnHosts(ctx, history)
	if err != nil {
		return Submitted{}, err
	}
	earlier, err := wayBack(history, last, to)
	if err != nil {
		return Submitted{}, refuse("%s/%s %v", place.Application, place.Environment, err)
	}
	var mistakes strict.Mistakes
	job, err := s.again(ctx, earlier, history[0], &mistakes)
	if err != nil {
		return Submitted{}, err
	}
	job.ID = newID(job, "rollback-")
	job.Repeats = earlier.ID
	// If the rollback fails, it must not itself be rolled back to the version that is being left.
	job.OnFailure = spec.Stop
	return s.submit(ctx, &submission{jobs: []*spec.Job{job}, reverts: last.ID, pinned: true}, options, &mistakes)
}

// lastOnHosts returns the last deployment that has left anything on a host, or else the last.
func (s *Service) lastOnHosts(ctx context.Context, history []*store.Deployment) (*store.Deployment, error) {
	for _, d := range history {
		batches, err := s.Store.Batches(ctx, d.ID, false)
		if err != nil {
			return nil, err
		}
		for _, batch := range batches {
			if batch.Touched() && d.Status != store.RolledBack {
				return d, nil
			}
		}
	}
	return history[0], nil
}

const shortestHash = 7

func isNamed(d *store.Deployment, name string) bool {
	isHash := len(name) >= shortestHash && (strings.HasPrefix(d.Artifact.SHA256, name) || strings.HasPrefix(d.Artifact.Commit, name))
	return d.Artifact.Version == name || d.ID == name || isHash
}

// wayBack returns the deployment that a rollback from last repeats.
func wayBack(history []*store.Deployment, last *store.Deployment, to string) (*store.Deployment, error) {
	candidates := lineage(history)
	fits := func(d *store.Deployment) bool { return !d.Artifact.Same(last.Artifact) }
	complaint := errors.New("has no earlier successful version to go back to")
	switch {
	case to != "":
		candidates = history
		fits = func(d *store.Deployment) bool { return succeeded(d) && isNamed(d, to) }
		complaint = fmt.Errorf("has had no successful deploy of %s, or it has been pruned", to)
	case last.Reverts != "" && !succeeded(last): // that rollback is still to be done
		candidates = history
		fits = func(d *store.Deployment) bool { return succeeded(d) && d.Artifact.Same(last.Artifact) }
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i], nil
	}
	if to == "" && last.Reverts == "" {
		if i := slices.IndexFunc(candidates, func(d *store.Deployment) bool { return d.ID != last.ID }); i >= 0 {
			return nil, fmt.Errorf("has had no other version: %s deployed the same artifact. To go back to its params, give --to %[1]s", candidates[i].ID)
		}
	}
	return nil, complaint
}
