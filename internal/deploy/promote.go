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

// Promote submits the artifact that is live in one place, or a version that has succeeded there, to
// another environment, pinned to its hash.
func (s *Service) Promote(ctx context.Context, from Place, to, version string, options Options) (Submitted, error) {
	if !spec.IsName(to) || to == from.Environment {
		return Submitted{}, refuse("%q is not the name of another environment", to)
	}
	proof, history, err := s.current(ctx, from)
	if err != nil {
		return Submitted{}, err
	}
	if version != "" {
		i := slices.IndexFunc(history, func(d *store.Deployment) bool { return succeeded(d) && isNamed(d, version) })
		if i < 0 {
			return Submitted{}, refuse("%s/%s has had no successful deploy of %s", from.Application, from.Environment, version)
		}
		proof = history[i]
	}
	return s.DeployAgain(ctx, proof, to, options)
}

// DeployAgain submits the artifact of a deployment that has succeeded to an environment of its application.
func (s *Service) DeployAgain(ctx context.Context, proof *store.Deployment, to string, options Options) (Submitted, error) {
	if !succeeded(proof) || proof.DryRun || proof.Members != nil || !spec.IsName(to) {
		return Submitted{}, refuse("%s is no deploy that has succeeded, or %q is no environment", proof.ID, to)
	}
	proven, err := s.job(ctx, proof.ID)
	if err != nil {
		return Submitted{}, err
	}
	var last *spec.Job
	history, err := s.history(ctx, Place{Application: proof.Application, Environment: to, Artifact: proof.Artifact.Name})
	if err == nil {
		last, err = s.job(ctx, history[0].ID)
	}
	if err != nil && !errors.Is(err, errNothingDeployed) {
		return Submitted{}, err
	}
	var mistakes strict.Mistakes
	job, carried := s.loader(&mistakes).Promoted(proven, to, last)
	sub := &submission{jobs: []*spec.Job{job}, promotes: proof.ID, pinned: true}
	if len(carried) > 0 {
		sub.warn(job, fmt.Sprintf("These params of the descriptor of %s go with it: %s", proof.ID, strings.Join(carried, ", ")))
	}
	return s.submit(ctx, sub, options, &mistakes)
}
