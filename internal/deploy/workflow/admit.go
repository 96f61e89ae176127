package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// Unproven returns why a rule's earlier environments keep a job out, or "".
func Unproven(ctx context.Context, state store.Reader, job *spec.Job, rule *governance.Rule) (string, error) {
	for _, environment := range cmp.Or(rule, &governance.Rule{}).Requires {
		history, err := state.History(ctx, job.Application, environment)
		if err != nil {
			return "", err
		}
		a := job.Artifact
		if environment != job.Environment && !slices.ContainsFunc(history, func(d *store.Deployment) bool {
			return d.Status == store.Succeeded && d.Artifact.Name == a.Name && d.Artifact.Version == a.Version && d.Artifact.SHA256 == a.SHA256
		}) {
			return fmt.Sprintf("the rule %s requires that %s %s, with the same sha256, has succeeded in %s", rule.Name, a.Name, a.Label(), environment), nil
		}
	}
	return "", nil
}

// admit takes a deployment up to its start, and returns the rule that governs it.
func (f *flow) admit(work *store.Work) (*governance.Rule, halt) {
	job := work.Job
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
		if h.stops() {
			return nil, h
		}
	}
	return rule, f.check("start", func(ctx context.Context) (h halt, err error) {
		err = f.store.Update(ctx, f.id, func(t *store.Tx, d *store.Deployment) (err error) {
			h = interruption(d)
			if !h.stops() && d.StartedAt.IsZero() {
				h, err = f.start(ctx, t, d)
			}
			return err
		})
		return h, err
	})
}

func (f *flow) predecessors(ctx context.Context, d *store.Deployment, job *spec.Job) (verdict, error) {
	var v verdict
	for _, id := range slices.Backward(job.After) {
		other, err := f.store.Get(ctx, id)
		switch {
		case errors.Is(err, store.ErrNotFound):
			v = wait(store.Waiting, "waiting for %s, which has not been submitted", id)
		case err != nil:
			return v, err
		case !other.Ended():
			v = wait(store.Waiting, "waiting for %s", id)
		case other.Status != store.Succeeded, other.DryRun && !d.DryRun:
			return verdict{halt: halt{store.Skipped, fmt.Sprintf("it comes after %s, which did not succeed (%s)", id, other.Status)}}, nil
		}
	}
	if v.waitAs != "" && time.Since(d.SubmittedAt) > job.AfterTimeout {
		return verdict{halt: failure("gave up after %s of %s", job.AfterTimeout, v.reason)}, nil
	}
	return v, nil
}

func (f *flow) awaitTurn(job *spec.Job) halt {
	return f.await("turn "+job.ID, func(ctx context.Context, _ *store.Deployment) (v verdict, err error) {
		err = f.store.Write(ctx, func(t *store.Tx) error {
			if d, err := t.Get(ctx, f.id); err != nil || d.Ended() {
				return err // a deployment that has ended would hold its place in the queue for ever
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

// awaitApproval pauses after a wave or, without one, before the start.
func (f *flow) awaitApproval(wave string, rule *governance.Rule) halt {
	where := "before the start"
	if wave != "" {
		where = "after the wave " + wave
	}
	isOurs := func(gate *store.Gate) bool { return gate.After == wave }
	return f.await("approval "+wave, func(ctx context.Context, _ *store.Deployment) (v verdict, err error) {
		err = f.store.Update(ctx, f.id, func(_ *store.Tx, d *store.Deployment) error {
			if !slices.ContainsFunc(d.Gates, isOurs) {
				d.Gates = append(d.Gates, &store.Gate{Approvals: rule.Gate(), After: wave, Expires: time.Now().UTC().Add(rule.Gate().Timeout)})
			}
			switch gate := d.Gates[slices.IndexFunc(d.Gates, isOurs)]; {
			case gate.IsOpen(time.Now()):
				v = wait(store.AwaitingApproval, "needs %d more approval(s) %s: fixpoint approve %s", gate.Required-len(gate.ApprovedBy), where, f.id)
			case gate.RejectedBy != "":
				v.halt = halt{store.Rejected, fmt.Sprintf("rejected by %s %s", gate.RejectedBy, where)}
			case len(gate.ApprovedBy) < gate.Required:
				v.halt = halt{store.Rejected, fmt.Sprintf("not approved within %s %s", gate.Timeout, where)}
			}
			return nil
		})
		return v, err
	})
}

// start fixes what the deployment will do: its imports, its stages, and what it would go back to.
func (f *flow) start(ctx context.Context, t *store.Tx, d *store.Deployment) (halt, error) {
	work, err := t.Work(ctx, f.id)
	if err != nil {
		return halt{}, err
	}
	job := work.Job
	if h, err := releaseHasStopped(ctx, t.Reader, d); h.stops() || err != nil {
		return h, err
	}
	freeze := f.currentPolicy().Frozen(job.Application, job.Environment, nil, job.FreezeOverride != "", time.Now())
	if freeze != nil && !job.DryRun {
		return failure("%s has begun", freeze), nil
	}
	sources, h, err := importSources(ctx, t.Reader, job)
	if h.stops() || err != nil {
		return h, err
	}
	var mistakes strict.Mistakes
	chain.Apply(job, sources, &mistakes)
	if mistakes.Err() == nil {
		work.Stages = rollout.Lay(job, &mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return failure("%v", err), nil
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
