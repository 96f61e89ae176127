package workflow

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/plan"
)

// Under `plan: required`, each batch that is still to come has a saved plan, made for the approval.
// Once that is given they are all checked again, and each batch's run is then held to its own.

const plansAtOnce = 8

// planned is what a plan of one batch would register, over what the batches before it would or have.
type planned struct {
	before runner.Earlier
	hosts  sync.Map
}

func (p *planned) Learnt(ctx context.Context, host string) (*runner.Learnt, error) {
	if learnt, ok := p.hosts.Load(host); ok {
		return learnt.(*runner.Learnt), nil
	}
	return p.before.Learnt(ctx, host)
}

func (p *planned) SaveLearnt(_ context.Context, all []runner.Learnt) error {
	for _, learnt := range all {
		p.hosts.LoadOrStore(learnt.Host, &learnt)
	}
	return nil
}

// planRequest is for a plan of some targets. It shares no facts or secrets with the real run, which may come days later.
func (f *flow) planRequest(job spec.Job, targets []spec.Target, scope string, before runner.Earlier) runner.Request {
	job.DryRun = true
	job.Plan = true
	return runner.Request{Owner: f.id, Scope: scope, Job: &job, Targets: targets, Memory: f.store.Memory(&job), Earlier: &planned{before: before}}
}

// savePlans returns a plan for each batch, in their order.
func (f *flow) savePlans(ctx context.Context, job *spec.Job, batches []rollout.Batch, wave string) ([]*plan.Saved, error) {
	plans := make([]*plan.Saved, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(plansAtOnce)
	var before runner.Earlier = f.store.Earlier(f.id)
	for i := 0; i < len(batches) && ctx.Err() == nil; i++ {
		request := f.planRequest(*job, batches[i].Targets, "plan "+wave, before)
		before = request.Earlier
		// A plan is made twice, a second apart. The next batch need not wait for that.
		first, firstDone := context.WithCancel(ctx)
		group.Go(func() (err error) {
			defer firstDone()
			plans[i], err = f.runner.SavePlan(ctx, request, firstDone)
			if err != nil {
				return fmt.Errorf("the rule requires a plan, and that of batch %s failed: %w", batches[i].Name, err)
			}
			return nil
		})
		<-first.Done()
	}
	return plans, group.Wait()
}

// recheck is the step that stops a deployment, before any further change, if a host has moved since its plan.
func (f *flow) recheck(wave string) halt {
	return f.check("recheck "+wave, func(ctx context.Context) (halt, error) {
		work, err := f.store.Work(ctx, f.id)
		if err != nil {
			return halt{}, err
		}
		guarded, stop := f.guard(ctx)
		defer stop()
		var before runner.Earlier = f.store.Earlier(f.id)
		for _, batch := range rollout.Batches(stagesAfter(work.Stages, wave)...) {
			saved, err := f.store.Plan(ctx, f.id, batch.Name)
			if err != nil {
				return halt{}, err
			} else if saved == nil {
				return failure("the plan of batch %s is missing from the state", batch.Name), nil
			}
			request := f.planRequest(*work.Job, batch.Targets, "recheck "+wave, before)
			before = request.Earlier
			err = f.runner.Recheck(guarded, request, saved)
			if guarded.Err() != nil {
				return f.whyInterrupted(ctx, context.Cause(guarded))
			} else if err != nil {
				return failure("batch %s: %v", batch.Name, err), nil
			}
		}
		return halt{}, nil
	})
}
