package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

// A release's members are deployments of their own, which wait for each other. The release only
// watches them, and undoes them if it must.

func membersOf(ctx context.Context, state store.Reader, release *store.Deployment) ([]*store.Deployment, error) {
	members := make([]*store.Deployment, len(release.Members))
	for i, id := range release.Members {
		var err error
		members[i], err = state.Get(ctx, id)
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// isFailure reports whether a member has ended badly. A dry run is skipped when its imports cannot be known.
func isFailure(member *store.Deployment) bool {
	if member.DryRun && member.Status == store.Skipped {
		return false
	}
	return member.Ended() && member.Status != store.Succeeded
}

// releaseHasStopped returns a halt for a member that may no longer start.
func releaseHasStopped(ctx context.Context, state store.Reader, d *store.Deployment) (halt, error) {
	if d.Release == "" || !d.StartedAt.IsZero() {
		return halt{}, nil
	}
	release, err := state.Get(ctx, d.Release)
	if err != nil || release.OnFailure == spec.Continue {
		return halt{}, err
	}
	members, err := membersOf(ctx, state, release)
	if i := slices.IndexFunc(members, isFailure); i >= 0 {
		return halt{store.Skipped, fmt.Sprintf("the release stopped, since %s did not succeed", members[i].ID)}, nil
	}
	return halt{}, err
}

func (f *flow) release() {
	h := f.check("members", f.awaitMembers)
	if h.Status == store.Failed {
		undone := step(f, "successes", f.successesToUndo)
		complete := len(undone) > 0
		for _, id := range slices.Backward(undone) {
			outcome := f.undoMember(id)
			h.Detail += fmt.Sprintf("; %s: %s", id, outcome.Detail)
			complete = complete && outcome.Status == store.RolledBack
			if outcome.Status == store.Cancelled {
				h.Status = store.Cancelled
				break
			}
		}
		if complete {
			h.Status = store.RolledBack
		}
	}
	f.finish(h, nil)
}

// awaitMembers waits even when the release is cancelled, since its members are cancelled with it.
func (f *flow) awaitMembers(ctx context.Context) (halt, error) {
	if err := f.announce(ctx, "start", store.Running, "start", "the release has started"); err != nil {
		return halt{}, err
	}
	for {
		release, err := f.store.Get(ctx, f.id)
		if err != nil {
			return halt{}, err
		}
		members, err := membersOf(ctx, f.store.Reader, release)
		if err != nil {
			return halt{}, err
		}
		isAwaited := func(member *store.Deployment) bool {
			// A member that was submitted on its own is not cancelled with the release.
			leftBehind := release.CancelledBy != "" && member.Release != f.id
			return !member.Ended() && !leftBehind
		}
		if !slices.ContainsFunc(members, isAwaited) {
			return sumUp(release, members), nil
		}
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return halt{}, err
		}
	}
}

func sumUp(release *store.Deployment, members []*store.Deployment) halt {
	if h := interruption(release); h.stops() {
		return h
	}
	var others []string
	for _, member := range members {
		if member.Status != store.Succeeded {
			others = append(others, fmt.Sprintf("%s %s", member.ID, member.Status))
		}
	}
	if slices.ContainsFunc(members, isFailure) {
		return failure("%s", strings.Join(others, ", "))
	}
	return halt{store.Succeeded, strings.Join(others, ", ")}
}

func (f *flow) successesToUndo(ctx context.Context) (ids []string, err error) {
	release, err := f.store.Get(ctx, f.id)
	if err != nil || release.OnFailure != spec.RollBack || release.DryRun {
		return nil, err
	}
	members, err := membersOf(ctx, f.store.Reader, release)
	for _, member := range members {
		if member.Status == store.Succeeded && member.Release == f.id {
			ids = append(ids, member.ID)
		}
	}
	return ids, err
}

func (f *flow) undoMember(id string) halt {
	work := f.loadWork(id)
	if work == nil {
		return failure("%v", f.err)
	}
	job := work.Job
	h := f.awaitTurn(job)
	if !h.stops() {
		h = f.check("still current "+id, func(ctx context.Context) (halt, error) {
			current, err := f.store.Current(ctx, job.Application, job.Environment, job.Artifact.Name)
			if current != nil && current.ID != id {
				return failure("not rolled back, since %s has replaced it", current.ID), nil
			}
			return halt{}, err
		})
	}
	if !h.stops() {
		h = f.rollBack(work, work.Stages)
	}
	step(f, "end the turn of "+id, func(ctx context.Context) (bool, error) {
		return true, f.store.Write(ctx, func(t *store.Tx) error { return t.EndTurn(ctx, f.id) })
	})
	return h
}
