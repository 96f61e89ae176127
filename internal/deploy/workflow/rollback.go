package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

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
// host was put back, and is healthy again.
func (f *flow) rollBack(work *store.Work, stages []rollout.Stage) halt {
	job, batches := work.Job, map[string]rollout.Batch{}
	for _, batch := range rollout.Batches(stages...) {
		batches[batch.Name] = batch
	}
	u := step(f, "plan the rollback of "+job.ID, func(ctx context.Context) (undoing, error) { return f.planUndoing(ctx, job, stages) })
	request := runner.Request{Owner: f.id}
	switch {
	case len(u.Batches) == 0:
		return failure("no host was touched, so there is nothing to roll back")
	case job.Params["rollback_playbook"] != "":
		request.Job = job
		request.Undo = true
		request.Previous = u.Previous
	case u.Previous == nil:
		return failure("not rolled back: there is no previous version, and no rollback_playbook")
	default:
		request.Job = u.Previous.Again(job)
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
	} else if f.patched("check the rollback of " + job.ID) {
		h := f.check("check the rollback of "+job.ID, func(ctx context.Context) (halt, error) { return f.checkRollback(ctx, job, u, stages) })
		if h.stops() {
			outcome = halt{h.Status, outcome.Detail + ", but " + h.Detail}
		}
	}
	step(f, "audit the rollback of "+job.ID, func(ctx context.Context) (bool, error) {
		return true, f.store.Update(ctx, job.ID, func(t *store.Tx, d *store.Deployment) error {
			if d.Rollback != "" {
				return nil
			}
			d.Rollback = outcome.Detail
			d.RollbackStatus = outcome.Status
			if d.Status == store.Succeeded && outcome.Status == store.RolledBack {
				d.Status = store.RolledBack
				d.Detail = outcome.Detail + ", with the release " + f.id
			} else if d.Status == store.Succeeded { // its hosts no longer all have it
				d.Status = store.Failed
				d.Detail = outcome.Detail + ", with the release " + f.id
			}
			act := store.Act{Actor: d.SubmittedBy, Action: "automatic-rollback", Outcome: string(outcome.Status), Reason: outcome.Detail}
			return t.Audit(ctx, d, act)
		})
	})
	return outcome
}

// checkRollback holds the stages that were put back to their health gate, and to the post-test of
// the version that they now have, or else to the one that was failed.
func (f *flow) checkRollback(ctx context.Context, job *spec.Job, u undoing, stages []rollout.Stage) (halt, error) {
	guarded, stop := f.guard(ctx)
	defer stop()
	probes := job.PostTest
	if u.Previous != nil && len(u.Previous.PostTest) > 0 {
		probes = u.Previous.PostTest
	}
	idle, err := f.store.Idle(ctx, job.ID)
	if err != nil {
		return halt{}, err
	}
	undone, err := f.store.Batches(ctx, job.ID, true)
	if err != nil {
		return halt{}, err
	}
	for _, name := range u.Batches {
		// A rollback_playbook is written for this version, so it knows which hosts need it.
		if b := undone[name]; b != nil && b.Result != nil && job.Params["rollback_playbook"] == "" {
			if left := slices.DeleteFunc(b.Result.Idle, func(host string) bool { return slices.Contains(idle, host) }); len(left) > 0 {
				return failure("that version runs no task on %s", strings.Join(left, ", ")), nil
			}
		}
	}
	since := time.Now()
	var targets []spec.Target
	for _, stage := range stages {
		batches := slices.DeleteFunc(rollout.Batches(stage), func(b rollout.Batch) bool { return !slices.Contains(u.Batches, b.Name) })
		targets = append(targets, rollout.Targets(batches)...)
		if err == nil && len(batches) > 0 {
			stage.Passes = []rollout.Pass{{Batches: batches}}
			err = f.recovery(guarded, job, stage, since)
		}
	}
	if err == nil {
		err = f.postTest(guarded, probes, without(targets, idle))
	}
	switch {
	case err == nil:
		return halt{}, nil
	case guarded.Err() != nil:
		return f.whyInterrupted(ctx, context.Cause(guarded))
	}
	return failure("%v", err), nil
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
