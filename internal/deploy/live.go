package deploy

import (
	"context"
	"errors"
	"maps"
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
		if !filter.Matches(place) {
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
	add := func(d *store.Deployment, hosts []string, uncertain bool) {
		if len(hosts) > 0 {
			parts = append(parts, LivePart{Deployment: d.ID, Status: d.Status, Artifact: d.Artifact, Since: d.StartedAt, Hosts: hosts, Uncertain: uncertain})
		}
	}
	seen := map[string]bool{}
	claim := func(hosts []string) []string {
		hosts = slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return seen[host] })
		for _, host := range hosts {
			seen[host] = true
		}
		return hosts
	}
	restored := map[string][]string{} // by the deployment that they were put back to
	for _, d := range recent {
		r, err := s.reached(ctx, d)
		if err != nil {
			return nil, err
		}
		add(d, claim(r.mayHave), true)
		hosts := append(claim(r.have), restored[d.ID]...)
		delete(restored, d.ID)
		inBatchOrder := except(r.have, except(r.have, hosts))
		add(d, append(inBatchOrder, except(hosts, r.have)...), false)
		if d.Previous != "" && len(r.putBack) > 0 {
			restored[d.Previous] = append(restored[d.Previous], claim(r.putBack)...)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(restored)) { // from before the last success
		if d, err := s.Store.Get(ctx, id); err == nil {
			add(d, restored[id], false)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return parts, nil
}

// A reach is the hosts that have got a deployment and still have it, those that may, and those that were put back.
type reach struct{ have, mayHave, putBack []string }

func (s *Service) reached(ctx context.Context, d *store.Deployment) (r reach, err error) {
	work, err := s.Store.Work(ctx, d.ID)
	if err != nil {
		return r, err
	}
	done, err := s.Store.Batches(ctx, d.ID, false)
	if err != nil {
		return r, err
	}
	undone, err := s.Store.Batches(ctx, d.ID, true)
	for _, batch := range rollout.Batches(work.Stages...) {
		forwards, backwards, hosts := done[batch.Name], undone[batch.Name], spec.Hosts(batch.Targets)
		switch status := batchStatus(batch, forwards, backwards); {
		case forwards == nil || !forwards.Touched() || status == "idle":
		case status == "rolled-back":
			r.putBack = append(r.putBack, except(hosts, backwards.Result.Idle)...)
			left := backwards.Result.Idle
			if work.Job.Params["rollback_playbook"] != "" { // which knows the hosts that need it
				left = backwards.Result.Unreached
			}
			if forwards.Result != nil {
				left = except(left, forwards.Result.Idle)
			}
			r.mayHave = append(r.mayHave, left...)
		case status == "succeeded" && backwards == nil:
			r.have = append(r.have, except(hosts, forwards.Result.Idle)...)
		default:
			r.mayHave = append(r.mayHave, hosts...)
		}
	}
	return r, err
}

// except returns the hosts that are not among others.
func except(hosts, others []string) []string {
	left := make(map[string]bool, len(others))
	for _, host := range others {
		left[host] = true
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return left[host] })
}
