package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/lib/clock"
)

// lay fixes what the deployment will do, once: its imports, its targets and its stages.
func (f *flow) lay(ctx context.Context) (work *store.Work, h halt, err error) {
	work, err = f.store.Work(ctx, f.id)
	if err != nil || work.Stages != nil {
		return work, h, err
	}
	job := work.Job
	h, err = applyImports(ctx, f.store.Reader, job)
	if h.stops() || err != nil {
		return nil, h, err
	}
	for attempt := 0; job.Inventory != nil && len(job.Targets) == 0; attempt++ {
		passing, err := f.runner.ReadInventory(ctx, job)
		if err != nil && (!passing || attempt >= f.settings.Retries.Deploy || clock.Sleep(ctx, f.settings.RetryDelay(attempt)) != nil) {
			return nil, failure("%v", err), ctx.Err()
		}
	}
	if err := f.runner.CheckTargets(job); err != nil {
		return nil, failure("%v", err), nil
	}
	var mistakes strict.Mistakes
	work.Stages = rollout.Lay(job, &mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, failure("%v", err), nil
	}
	err = f.store.Write(ctx, func(t *store.Tx) error {
		known, err := t.Work(ctx, f.id)
		if err != nil || known.Stages != nil { // another execution was first
			work = known
			return err
		}
		return t.SaveWork(ctx, f.id, work)
	})
	return work, halt{}, err
}

// ApplyImports turns what a job imports into its targets and params.
func ApplyImports(ctx context.Context, state store.Reader, job *spec.Job) error {
	h, err := applyImports(ctx, state, job)
	if h.stops() {
		return errors.New(h.Detail)
	}
	return err
}

func applyImports(ctx context.Context, state store.Reader, job *spec.Job) (halt, error) {
	sources, h, err := importSources(ctx, state, job)
	if h.stops() || err != nil {
		return h, err
	}
	var mistakes strict.Mistakes
	chain.Apply(job, sources, &mistakes)
	if err := mistakes.Err(); err != nil {
		return failure("%v", err), nil
	}
	return halt{}, nil
}

func importSources(ctx context.Context, state store.Reader, job *spec.Job) (map[string]chain.Source, halt, error) {
	sources := map[string]chain.Source{}
	for name, source := range job.Imports {
		if source.Terraform != "" {
			sources[name] = chain.Terraform(source.Terraform)
			continue
		}
		var from *store.Deployment
		var err error
		if c := source.Current; c != nil {
			from, err = state.Current(ctx, c.Application, cmp.Or(c.Environment, job.Environment), c.Artifact)
		} else {
			from, err = state.Get(ctx, source.Deployment)
		}
		if source.Current == nil && err == nil && from.DryRun {
			// A dry run exports nothing, so the release in service stands in for it.
			from, err = state.Current(ctx, from.Application, from.Environment, from.Artifact.Name)
			if from == nil && err == nil {
				return nil, halt{store.Skipped, fmt.Sprintf("the import %s is only known once its deploy has really run", name)}, nil
			}
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, halt{}, err
		} else if from == nil || from.Status != store.Succeeded {
			return nil, failure("the import %s has no successful deployment to read from", name), nil
		}
		sources[name] = chain.Stored(from.ID, from.Exports)
	}
	return sources, halt{}, nil
}
