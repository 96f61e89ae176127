package deploy

import (
	"context"
	"fmt"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// Retry submits a failed deployment again, to the same targets. The batches that have succeeded, and
// were not rolled back, count as done. Approvals, freezes and health gates apply anew.
func (s *Service) Retry(ctx context.Context, id string, options Options) (Submitted, error) {
	d, err := s.Store.Get(ctx, id)
	if err != nil {
		return Submitted{}, err
	}
	if d.Status != store.Failed && d.Status != store.RolledBack || d.DryRun || d.Members != nil || d.StartedAt.IsZero() {
		return Submitted{}, refuse("only a single deploy that has started and failed can be retried, unlike %s: submit it again", id)
	}
	history, err := s.history(ctx, d.Place())
	if err != nil {
		return Submitted{}, err
	} else if history[0].ID != id {
		return Submitted{}, refuse("%s has run there since %s, so none of its batches counts as done", history[0].ID, id)
	}
	underway, err := s.Store.Underway(ctx, d.Application, d.Environment)
	if err != nil {
		return Submitted{}, err
	}
	for _, other := range underway {
		if other.Retries == id {
			return Submitted{ID: other.ID}, nil
		}
	}
	work, err := s.Store.Work(ctx, id)
	if err != nil {
		return Submitted{}, err
	}
	job := work.Job
	job.ID, job.After, job.Schedule, job.FreezeOverride = newID(job, "retry-"), nil, spec.Schedule{}, ""
	sub := &submission{jobs: []*spec.Job{job}, pinned: true, reverts: d.Reverts, retries: id, stages: work.Stages}
	return s.submit(ctx, sub, Options{FreezeOverride: options.FreezeOverride}, &strict.Mistakes{})
}

// carryOver gives a retry the batches that it need not run.
func carryOver(ctx context.Context, t *store.Tx, retry *store.Deployment) error {
	done, err := t.Batches(ctx, retry.Retries, false)
	if err != nil {
		return err
	}
	undone, err := t.Batches(ctx, retry.Retries, true)
	if err != nil {
		return err
	}
	kept := 0
	for name, batch := range done {
		if batch.Result == nil || batch.Result.Error != "" || undone[name] != nil {
			continue
		}
		kept++
		batch.Deployment, batch.Owner = retry.ID, retry.ID
		if err := t.SaveBatch(ctx, batch); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("a retry of %s, of which %d batch(es) are done", retry.Retries, kept)
	return t.Log(ctx, "", store.Event{Deployment: retry.ID, Kind: "retry", Text: text})
}

// Realize submits what a dry run has tried: the same artifact and params, to today's targets.
func (s *Service) Realize(ctx context.Context, id string, options Options) (Submitted, error) {
	d, err := s.Store.Get(ctx, id)
	if err != nil {
		return Submitted{}, err
	} else if !d.DryRun || d.Members != nil || d.Release != "" {
		return Submitted{}, refuse("%s is no dry run of a single deploy", id)
	}
	tried, err := s.job(ctx, id)
	if err != nil {
		return Submitted{}, err
	} else if tried.Waits {
		return Submitted{}, refuse("the descriptor of %s has after or schedule, which a dry run leaves out: submit the descriptor itself", id)
	}
	var mistakes strict.Mistakes
	job := s.loader(&mistakes).Today(tried)
	if tried.Repeats != "" {
		job = tried.Again(job)
		job.ID, job.Repeats, job.OnFailure = "", tried.Repeats, spec.Stop
	}
	return s.submit(ctx, &submission{jobs: []*spec.Job{job}, pinned: true, promotes: d.Promotes, reverts: d.Reverts}, options, &mistakes)
}
