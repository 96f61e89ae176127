package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// An undoing is what a rollback has to do.
type undoing struct {
	Batches  []string  `json:"batches"` // that may have changed their hosts, the last first
	Previous *spec.Job `json:"previous"`
}

// rollBack undoes the stages of a deployment that were reached. It ends as RolledBack only if every
// host was put back.
func (f *flow) rollBack(work *store.Work, stages []rollout.Stage) halt {
	job, batches := work.Job, map[string]rollout.Batch{}
	for _, batch := range rollout.Batches(stages...) {
		batches[batch.Name] = batch
	}
	u := step(f, "plan the rollback of "+job.ID, func(ctx context.Context) (undoing, error) { return f.planUndoing(ctx, job, stages) })
	request := runner.Request{Owner: f.id, Job: u.Previous}
	switch {
	case len(u.Batches) == 0:
		return failure("no host was touched, so there is nothing to roll back")
	case job.Params["rollback_playbook"] != "":
		request.Job = job
		request.Undo = true
		request.Previous = u.Previous
	case u.Previous == nil:
		return failure("not rolled back: there is no previous version, and no rollback_playbook")
	}
	way := "with " + job.Params["rollback_playbook"]
	if !request.Undo {
		way = "to " + u.Previous.Artifact.Label()
	}
	step(f, "announce the rollback of "+job.ID, func(ctx context.Context) (bool, error) {
		return true, f.announce(ctx, "rollback "+job.ID, store.RollingBack, "rollback", fmt.Sprintf("rolling %s back %s", job.ID, way))
	})
	var problems []string
	for _, name := range u.Batches {
		request.Targets = batches[name].Targets
		if h := f.batch(store.Batch{Deployment: job.ID, Name: name, Undo: true}, request); h.Status == store.Cancelled {
			return halt{store.Cancelled, "the rollback was cancelled " + h.Detail}
		} else if h.stops() {
			problems = append(problems, h.Detail) // the other hosts are still worth putting back
		}
	}
	outcome := halt{store.RolledBack, fmt.Sprintf("rolled %d batch(es) back %s", len(u.Batches), way)}
	if len(problems) > 0 {
		outcome = failure("the rollback failed too: %s", strings.Join(problems, "; "))
	}
	step(f, "audit the rollback of "+job.ID, func(ctx context.Context) (bool, error) {
		return true, f.store.Update(ctx, job.ID, func(t *store.Tx, d *store.Deployment) error {
			if d.Rollback != "" {
				return nil
			}
			d.Rollback = outcome.Detail
			if d.Status == store.Succeeded && outcome.Status == store.RolledBack {
				d.Status = store.RolledBack
				d.Detail = outcome.Detail + ", with the release " + f.id
			}
			act := store.Act{Actor: d.SubmittedBy, Action: "automatic-rollback", Outcome: string(outcome.Status), Reason: outcome.Detail}
			return t.Audit(ctx, d, act)
		})
	})
	return outcome
}

func (f *flow) planUndoing(ctx context.Context, job *spec.Job, stages []rollout.Stage) (u undoing, err error) {
	started, err := f.store.Batches(ctx, job.ID, false)
	if err != nil {
		return u, err
	}
	for _, batch := range slices.Backward(rollout.Batches(stages...)) {
		if b := started[batch.Name]; b != nil && b.Touched() {
			u.Batches = append(u.Batches, batch.Name)
		}
	}
	d, err := f.store.Get(ctx, job.ID)
	if err != nil || d.Previous == "" {
		return u, err
	}
	previous, err := f.store.Work(ctx, d.Previous)
	if err == nil {
		u.Previous = previous.Job
	}
	return u, err
}
