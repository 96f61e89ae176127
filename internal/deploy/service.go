// Package deploy is what the deploy commands do: it checks and submits deployments, takes decisions
// on them, and reports. The package workflow carries them out.
package deploy

import (
	"context"

	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// A Service acts on the state as one actor.
type Service struct {
	Settings *settings.Settings
	Store    *store.Store
	Actor    string
	Groups   []string
	// Vet, if set, is asked about each job before anything is fetched or said of it. It may confine the job.
	Vet func(ctx context.Context, job *spec.Job, together []*spec.Job) error
}

// Open connects to the state. Close the service when done.
func Open(ctx context.Context, s *settings.Settings) (*Service, error) {
	state, err := store.Open(ctx, s)
	if err != nil {
		return nil, err
	}
	actor, err := state.Actor(ctx)
	if err != nil {
		state.Close()
		return nil, err
	}
	s.Uploads = state.ReadUpload
	return &Service{Settings: s, Store: state, Actor: actor}, nil
}

// Close closes the connections to the state.
func (s *Service) Close() { s.Store.Close() }
