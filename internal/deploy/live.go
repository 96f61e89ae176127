package deploy

import (
	"context"
	"slices"
	"time"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// Live is what the state says runs in a place. Reconcile asks the hosts.
type Live struct {
	Application string     `json:"application"`
	Environment string     `json:"environment"`
	Artifact    string     `json:"artifact"`
	Parts       []LivePart `json:"parts"` // the newest first; one, unless a deploy has reached only some hosts
}

// A LivePart is the hosts that one deployment was the last to reach.
type LivePart struct {
	Deployment string        `json:"deployment"`
	Status     store.Status  `json:"status"`
	Artifact   spec.Artifact `json:"artifact"`
	Since      time.Time     `json:"since"`
	Hosts      []string      `json:"hosts"`
	// Uncertain says that their batch failed or has not ended, so they may have any part of it.
	Uncertain bool `json:"uncertain,omitempty"`
}

// Live returns what runs where. The empty fields of filter match all.
func (s *Service) Live(ctx context.Context, filter Place) ([]Live, error) {
	places, err := s.Store.Places(ctx)
	all := []Live{}
	for i := 0; i < len(places) && err == nil; i++ {
		place := places[i]
		fits := func(wanted, name string) bool { return wanted == "" || wanted == name }
		if !fits(filter.Application, place.Application) || !fits(filter.Environment, place.Environment) || !fits(filter.Artifact, place.Artifact) {
			continue
		}
		live := Live{Application: place.Application, Environment: place.Environment, Artifact: place.Artifact}
		live.Parts, err = s.liveParts(ctx, place)
		if len(live.Parts) > 0 {
			all = append(all, live)
		}
	}
	return all, err
}

func (s *Service) liveParts(ctx context.Context, place Place) (parts []LivePart, err error) {
	recent, err := s.Store.SinceSuccess(ctx, place)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, d := range recent {
		have, mayHave, err := s.reached(ctx, d)
		if err != nil {
			return nil, err
		}
		for i, hosts := range [][]string{mayHave, have} {
			hosts = slices.DeleteFunc(hosts, func(host string) bool { return seen[host] })
			for _, host := range hosts {
				seen[host] = true
			}
			if len(hosts) > 0 {
				parts = append(parts, LivePart{Deployment: d.ID, Status: d.Status, Artifact: d.Artifact, Since: d.StartedAt, Hosts: hosts, Uncertain: i == 0})
			}
		}
	}
	return parts, nil
}

// reached returns the hosts that have got a deployment and still have it, and those that may.
func (s *Service) reached(ctx context.Context, d *store.Deployment) (have, mayHave []string, err error) {
	work, err := s.Store.Work(ctx, d.ID)
	if err != nil {
		return nil, nil, err
	}
	done, err := s.Store.Batches(ctx, d.ID, false)
	if err != nil {
		return nil, nil, err
	}
	undone, err := s.Store.Batches(ctx, d.ID, true)
	for _, batch := range rollout.Batches(work.Stages...) {
		forwards, hosts := done[batch.Name], spec.Hosts(batch.Targets)
		switch status := batchStatus(batch, forwards, undone[batch.Name]); {
		case forwards == nil || !forwards.Touched() || status == "rolled-back" || status == "idle":
		case status == "succeeded" && undone[batch.Name] == nil:
			have = append(have, slices.DeleteFunc(hosts, func(host string) bool { return slices.Contains(forwards.Result.Idle, host) })...)
		default:
			mayHave = append(mayHave, hosts...)
		}
	}
	return have, mayHave, err
}
