package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// Unproven returns why a rule's earlier environments keep a job out, or "".
func Unproven(ctx context.Context, state store.Reader, job *spec.Job, rule *governance.Rule) (string, error) {
	if job.Repeats != "" {
		return "", nil // it has succeeded in this very place, and its proof may have been pruned
	}
	for _, environment := range cmp.Or(rule, &governance.Rule{}).Requires {
		history, err := state.History(ctx, job.Application, environment)
		if err != nil {
			return "", err
		}
		a := job.Artifact
		if environment != job.Environment && !slices.ContainsFunc(history, func(d *store.Deployment) bool {
			return d.Status == store.Succeeded && d.Artifact.Same(a)
		}) {
			return fmt.Sprintf("the rule %s requires that %s %s, with the same sha256, has succeeded in %s", rule.Name, a.Name, a.Label(), environment), nil
		}
	}
	return "", nil
}

// admit takes a deployment up to its start, and returns the rule that governs it.
func (f *flow) admit(work *store.Work) (*governance.Rule, halt) {
	job := work.Job
	if at := job.Schedule.Time(); !at.IsZero() {
		if h := f.awaitTime(at); h.stops() {
			return nil, h
		}
	}
	if h := f.await("after", func(ctx context.Context, d *store.Deployment) (verdict, error) { return f.predecessors(ctx, d, job) }); h.stops() {
		return nil, h
	}
	var rule *governance.Rule
	if !job.DryRun {
		// The worker's own rules come first, so that leaving them out of one's settings gains nothing.
		rule = step(f, "rule", func(context.Context) (*governance.Rule, error) {
			return cmp.Or(f.currentPolicy().RuleFor(job.Application, job.Environment), work.Rule), nil
		})
		h := f.check("requires", func(ctx context.Context) (halt, error) {
			why, err := Unproven(ctx, f.store.Reader, job, rule)
			if why != "" {
				return failure("%s", why), nil
			}
			return halt{}, err
		})
		if !h.stops() && rule.NeedsApprovalFirst(job.Rollout != nil && len(job.Rollout.ApprovalsBetween) > 0) {
			h = f.awaitApproval("", rule)
		}
		if !h.stops() {
			h = f.awaitTurn(job)
		}
		if !h.stops() && rule.HoldsToPlan() {
			h = f.recheck("")
		}
		if h.stops() {
			return nil, h
		}
	}
	return rule, f.check("start", func(ctx context.Context) (halt, error) {
		work, h, err := f.lay(ctx)
		if h.stops() || err != nil {
			return h, err
		}
		err = f.store.Update(ctx, f.id, func(t *store.Tx, d *store.Deployment) (err error) {
			h = interruption(d)
			if !h.stops() && d.StartedAt.IsZero() {
				h, err = f.start(ctx, t, d, work)
			}
			return err
		})
		return h, err
	})
}

func (f *flow) awaitTime(at time.Time) halt {
	return f.await("schedule", func(context.Context, *store.Deployment) (verdict, error) {
		if time.Now().Before(at) {
			return wait(store.Scheduled, "scheduled for %s", at.Format(time.RFC3339)), nil
		}
		return verdict{}, nil
	})
}

// overtaken halts a deployment whose place has had a later one while it waited, unless it was meant to follow that.
func overtaken(ctx context.Context, state store.Reader, d *store.Deployment, job *spec.Job) (halt, error) {
	if job.DryRun || job.ReplaceNewer {
		return halt{}, nil
	}
	newer, err := state.Overtaker(ctx, d)
	if newer == nil || slices.Contains(job.After, newer.ID) {
		return halt{}, err
	}
	return halt{store.Skipped, fmt.Sprintf("it was overtaken: %s, which was submitted later, has put %s there. To replace that, submit this again with a new id",
		newer.ID, newer.Artifact.Label())}, nil
}

func (f *flow) predecessors(ctx context.Context, d *store.Deployment, job *spec.Job) (verdict, error) {
	var v verdict
	for _, id := range slices.Backward(job.After) {
		other, err := f.store.Get(ctx, id)
		switch {
		case errors.Is(err, store.ErrNotFound):
			ended, err := f.store.Pruned(ctx, id)
			if err != nil || ended != "" && ended != store.Succeeded {
				return verdict{halt: halt{store.Skipped, fmt.Sprintf("it comes after %s, which did not succeed (%s)", id, ended)}}, err
			} else if ended == "" {
				v = wait(store.Waiting, "waiting for %s, which has not been submitted", id)
			}
		case err != nil:
			return v, err
		case !other.Ended():
			v = wait(store.Waiting, "waiting for %s", id)
		case other.Status != store.Succeeded, other.DryRun && !d.DryRun:
			return verdict{halt: halt{store.Skipped, fmt.Sprintf("it comes after %s, which did not succeed (%s)", id, other.Status)}}, nil
		}
	}
	if v.waitAs != "" && min(time.Since(d.SubmittedAt), time.Since(job.Schedule.Time())) > job.AfterTimeout {
		return verdict{halt: failure("gave up after %s of %s", job.AfterTimeout, v.reason)}, nil
	}
	return v, nil
}

// queuedBefore returns an earlier deployment to the same place that waits for nothing, and has yet to
// get in line. Workers take them up in any order, and the later one would overtake it.
func queuedBefore(ctx context.Context, state store.Reader, id string, job *spec.Job) (string, error) {
	underway, err := state.Underway(ctx, job.Application, job.Environment)
	at := slices.IndexFunc(underway, func(d *store.Deployment) bool { return d.ID == id })
	if inLine, failure := state.IsInLine(ctx, id); inLine || failure != nil {
		return "", failure
	}
	for _, d := range underway[:max(at, 0)] {
		if d.Status == store.Queued && !d.DryRun {
			return d.ID, nil
		}
	}
	return "", err
}

func (f *flow) awaitTurn(job *spec.Job) halt {
	return f.await("turn "+job.ID, func(ctx context.Context, _ *store.Deployment) (v verdict, err error) {
		err = f.store.Write(ctx, func(t *store.Tx) error {
			if d, err := t.Get(ctx, f.id); err != nil || d.Ended() {
				return err // a deployment that has ended would hold its place in the queue for ever
			}
			if earlier, err := queuedBefore(ctx, t.Reader, f.id, job); earlier != "" || err != nil {
				v = wait(store.Queued, "waiting for %s, which is ahead in %s/%s", earlier, job.Application, job.Environment)
				return err
			}
			first, err := t.TakeTurn(ctx, f.id, job.Application, job.Environment)
			if first != f.id {
				v = wait(store.Waiting, "waiting for %s, which is ahead in %s/%s", first, job.Application, job.Environment)
			}
			return err
		})
		return v, err
	})
}

// start lets a deployment begin, unless something has come in its way, and fixes what it would go back to.
func (f *flow) start(ctx context.Context, t *store.Tx, d *store.Deployment, work *store.Work) (halt, error) {
	job := work.Job
	if h, err := releaseHasStopped(ctx, t.Reader, d); h.stops() || err != nil {
		return h, err
	}
	policy, err := t.WithFreezes(ctx, f.currentPolicy())
	if err != nil {
		return halt{}, err
	}
	freeze := policy.Frozen(job.Application, job.Environment, nil, job.FreezeOverride != "", time.Now())
	if freeze != nil && !job.DryRun {
		return failure("%s has begun", freeze), nil
	}
	if h, err := overtaken(ctx, t.Reader, d, job); h.stops() || err != nil {
		return h, err
	}
	previous, err := t.Current(ctx, job.Application, job.Environment, job.Artifact.Name)
	if err != nil {
		return halt{}, err
	} else if previous != nil {
		d.Previous = previous.ID
	}
	text := fmt.Sprintf("%s %s to %s/%s: %d host(s), %d stage(s), %d batch(es)", job.Artifact.Name, job.Artifact.Label(),
		job.Application, job.Environment, len(job.Targets), len(work.Stages), len(rollout.Batches(work.Stages...)))
	d.Status = store.Running
	d.Detail = ""
	d.StartedAt = time.Now().UTC()
	if err := t.Start(ctx, d, work); err != nil {
		return halt{}, err
	}
	if err := t.Audit(ctx, d, store.Act{Actor: d.SubmittedBy, Action: "start", Outcome: "success"}); err != nil {
		return halt{}, err
	}
	return halt{}, t.Log(ctx, "start", store.Event{Deployment: f.id, Kind: "start", Text: text})
}
