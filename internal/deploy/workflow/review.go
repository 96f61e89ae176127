package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/plan"
)

// awaitApproval pauses after a wave or, without one, before the start.
func (f *flow) awaitApproval(wave string, rule *governance.Rule) halt {
	where := "before the start"
	if wave != "" {
		where = "after the wave " + wave
	}
	return f.await("approval "+wave, func(ctx context.Context, d *store.Deployment) (v verdict, err error) {
		if d.Gate(wave) == nil {
			v.halt, err = f.openGate(ctx, wave, rule)
			if err != nil || v.stops() {
				return v, err
			}
		}
		// A write, so that no approval comes in between the gate's expiry and this verdict.
		err = f.store.Update(ctx, f.id, func(_ *store.Tx, d *store.Deployment) error {
			switch gate := d.Gate(wave); {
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

// openGate fixes the targets and params, makes what the approvers are shown, and only then lets them decide.
func (f *flow) openGate(ctx context.Context, wave string, rule *governance.Rule) (halt, error) {
	if err := f.announce(ctx, "planning "+wave, store.Planning, string(store.Planning), "making the plan for the approvers"); err != nil {
		return halt{}, err
	}
	work, h, err := f.lay(ctx)
	if err != nil || h.stops() {
		return h, err
	}
	guarded, stop := f.guard(ctx)
	batches := rollout.Batches(stagesAfter(work.Stages, wave)...)
	review, err := f.review(guarded, work.Job, batches)
	var plans []*plan.Saved
	var unplanned error
	if err == nil {
		plans, unplanned = f.addPlan(guarded, review, work.Job, batches, wave, rule)
	}
	interrupted := context.Cause(guarded)
	stop()
	if interrupted != nil || err != nil {
		return f.whyInterrupted(ctx, cmp.Or(interrupted, err))
	}
	if unplanned != nil {
		return failure("%v", unplanned), nil
	}
	text, err := json.Marshal(review)
	if err != nil {
		return failure("%v", err), nil
	}
	gate := &store.Gate{Approvals: rule.Gate(), After: wave, Review: fmt.Sprintf("%.8x", sha256.Sum256(text))}
	gate.Expires = time.Now().UTC().Add(gate.Timeout)
	return halt{}, f.store.Update(ctx, f.id, func(t *store.Tx, d *store.Deployment) error {
		if d.Gate(wave) != nil {
			return nil
		}
		d.Gates = append(d.Gates, gate)
		for i, saved := range plans {
			if err := t.SavePlan(ctx, f.id, batches[i].Name, saved); err != nil {
				return err
			}
		}
		return t.Log(ctx, "", store.Event{Deployment: f.id, Kind: "review", Text: "to be approved, as review " + gate.Review, Review: review})
	})
}

// whyInterrupted returns the halt of a deployment that was cancelled, and otherwise cause.
func (f *flow) whyInterrupted(ctx context.Context, cause error) (halt, error) {
	d, err := f.store.Get(ctx, f.id)
	if err == nil && interruption(d).stops() {
		return interruption(d), nil
	}
	return halt{}, cause
}

// stagesAfter returns those that follow a wave, or all.
func stagesAfter(stages []rollout.Stage, wave string) []rollout.Stage {
	for i, stage := range slices.Backward(stages) {
		if stage.Wave == wave {
			return stages[i+1:]
		}
	}
	return stages
}

func (f *flow) review(ctx context.Context, job *spec.Job, batches []rollout.Batch) (*store.Review, error) {
	review := &store.Review{Artifact: job.Artifact, Targets: spec.Hosts(rollout.Targets(batches)), Params: job.Params}
	live, err := f.store.Current(ctx, job.Application, job.Environment, job.Artifact.Name)
	if live != nil {
		review.Live = &store.LiveVersion{Deployment: live.ID, Artifact: live.Artifact}
	}
	return review, err
}

// addPlan gives a review its plan. Only one that the deploy is held to must be whole; it is then returned, batch by batch.
func (f *flow) addPlan(ctx context.Context, review *store.Review, job *spec.Job, batches []rollout.Batch, wave string, rule *governance.Rule) ([]*plan.Saved, error) {
	if !rule.HoldsToPlan() {
		result := f.runner.Run(ctx, f.planRequest(*job, rollout.Targets(batches), "plan "+wave, f.store.Earlier(f.id)))
		review.Plan = result.Plan
		review.PlanError = result.Error
		return nil, nil
	}
	plans, err := f.savePlans(ctx, job, batches, wave)
	if err != nil {
		return nil, err
	}
	var summaries []*plan.Plan
	for _, saved := range plans {
		summaries = append(summaries, saved.Summary)
	}
	review.Plan = plan.Join(summaries)
	review.Binding = true
	return plans, nil
}
