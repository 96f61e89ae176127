package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

func (w *Worker) deployWorkflow(ctx dbos.Context, id string) (bool, error) {
	f := &flow{Worker: w, ctx: ctx, id: id}
	if work := f.loadWork(id); work != nil && work.Job == nil {
		f.release()
	} else if work != nil {
		f.deploy(work)
	}
	return true, f.end()
}

func (f *flow) deploy(work *store.Work) {
	rule, h := f.admit(work)
	work = f.loadWork(f.id)
	if h.stops() || work == nil {
		f.finish(h, nil)
		return
	}
	job, stages := work.Job, work.Stages
	from, reached := 0, 0 // stages[from:reached] is what rollback-wave undoes
	for reached < len(stages) && !h.stops() {
		stage := stages[reached]
		from, reached = reached, reached+1
		h = f.stage(work, from)
		if !h.stops() && stage.Approval && !job.DryRun {
			h = f.awaitApproval(stage.Wave, rule)
			if !h.stops() && rule.HoldsToPlan() {
				h = f.recheck(stage.Wave)
			}
			if h.stops() {
				from = slices.IndexFunc(stages, func(other rollout.Stage) bool { return other.Wave == stage.Wave })
			}
		}
	}
	var exports map[string]string
	if !h.stops() {
		exports, h = f.conclude(work)
	}
	if job.OnFailure == spec.RollBackAll {
		from = 0
	}
	switch {
	case !h.stops():
		h.Status = store.Succeeded
	case h.Status != store.Cancelled && job.OnFailure != spec.Stop && !job.DryRun:
		outcome := f.rollBack(work, stages[from:reached])
		h.Detail += "; " + outcome.Detail
		allPutBack := outcome.Status == store.RolledBack && from == 0
		if outcome.Status == store.Cancelled || allPutBack {
			h.Status = outcome.Status
		}
	}
	f.finish(h, exports)
}

func (f *flow) stage(work *store.Work, index int) halt {
	job, stage := work.Job, work.Stages[index]
	h := f.await("stage "+stage.Name, func(ctx context.Context, _ *store.Deployment) (verdict, error) {
		policy, err := f.store.WithFreezes(ctx, f.currentPolicy())
		if err != nil {
			return verdict{}, err
		}
		freeze := policy.Frozen(job.Application, job.Environment, stage.Regions(), job.FreezeOverride != "", time.Now())
		if freeze != nil && !job.DryRun {
			return wait(store.Frozen, "%s holds back the stage %s", freeze, stage.Name), nil
		}
		text := fmt.Sprintf("stage %d of %d: %s", index+1, len(work.Stages), stage.Name)
		return verdict{}, f.announce(ctx, "stage "+stage.Name, store.Running, "stage", text)
	})
	switch {
	case h.stops():
	case len(stage.Passes) == 1:
		h = f.pass(work, index, 0)
	default:
		h = f.spread(work, index)
	}
	if h.stops() || job.DryRun || job.Rollout == nil {
		return h
	}
	if stage.Bake == 0 && job.Rollout.Health.IsEmpty() {
		return h
	}
	return f.gate(job, stage)
}

// A passOrder is the input of a pass that runs as a workflow of its own.
type passOrder struct {
	Deployment string `json:"deployment"`
	Stage      int    `json:"stage"`
	Pass       int    `json:"pass"`
}

func (w *Worker) passWorkflow(ctx dbos.Context, order passOrder) (h halt, err error) {
	f := &flow{Worker: w, ctx: ctx, id: order.Deployment}
	if work := f.loadWork(f.id); work != nil {
		h = f.pass(work, order.Stage, order.Pass)
	}
	return h, f.end()
}

// spread deals a stage's passes out to the workers, and waits for them all.
func (f *flow) spread(work *store.Work, index int) halt {
	passes := work.Stages[index].Passes
	ids := step(f, "deal "+work.Stages[index].Name, func(ctx context.Context) (ids []string, err error) {
		workers := []string{f.ID}
		if f.settings.IsShared() {
			alive, err := f.store.Workers(ctx)
			if err != nil {
				return nil, err
			}
			workers = append(slices.DeleteFunc(alive, func(id string) bool { return id == f.ID }), f.ID)
		}
		for i := range passes {
			ids = append(ids, fmt.Sprintf("%s/%d/%d", f.id, index, i))
			_, err := dbos.Enqueue[halt](dbos.From(f.dbos, detached{ctx}), queuePrefix+workers[i%len(workers)], "pass", passOrder{f.id, index, i},
				dbos.WithEnqueueWorkflowID(ids[i]), dbos.WithEnqueueApplicationVersion(stepsVersion))
			// An interrupted try of this step may have dealt the pass to another worker. If that one is dead, scan takes it over.
			if err != nil && !errors.Is(err, dbos.ErrUnexpectedWorkflow) {
				return nil, err
			}
		}
		return ids, nil
	})
	return f.check("gather "+work.Stages[index].Name, func(ctx context.Context) (h halt, err error) {
		for _, id := range ids {
			ended, err := f.outcomeOf(ctx, id)
			if err != nil {
				return h, err
			}
			// A pass is skipped because another has failed, and that failure is the one to report.
			explainsSkip := h.Status == store.Skipped && ended.stops()
			if !h.stops() || explainsSkip {
				h = ended
			}
		}
		return h, nil
	})
}

// detached ends with a step, but does not tell DBOS that it is inside one.
type detached struct{ context.Context }

func (detached) Value(any) any { return nil }

func (f *flow) outcomeOf(ctx context.Context, workflow string) (halt, error) {
	handle, err := dbos.RetrieveWorkflow[halt](dbos.From(f.dbos, detached{ctx}), workflow)
	if err != nil {
		return halt{}, err
	}
	h, err := handle.GetResult(dbos.WithHandlePollingInterval(pollInterval / 2))
	if err != nil {
		if flow, _ := handle.GetStatus(); flow.Status == dbos.WorkflowStatusError || flow.Status == dbos.WorkflowStatusCancelled {
			return failure("internal error: %v", err), nil
		}
	}
	return h, err
}

// conclude makes sure that something was deployed, runs the post-test on the whole, and gathers the exports.
func (f *flow) conclude(work *store.Work) (map[string]string, halt) {
	job := work.Job
	h := f.check("post-test", func(ctx context.Context) (halt, error) {
		idle, err := f.store.Idle(ctx, f.id)
		deployed := without(job.Targets, idle)
		switch {
		case err != nil:
			return halt{}, err
		case len(deployed) == 0:
			return failure("the playbook ran no task on any target, so nothing is deployed. " +
				"Give the targets the groups that its plays name, or name the project's inventory"), nil
		case job.DryRun:
			return halt{}, nil
		}
		if err := f.postTest(ctx, job.PostTest, deployed); err != nil {
			return failure("%v", err), ctx.Err()
		}
		if len(idle) > 0 {
			return halt{Detail: fmt.Sprintf("no task ran on %d of its %d targets", len(idle), len(job.Targets))}, nil
		}
		return halt{}, nil
	})
	if h.stops() || job.DryRun || len(job.Exports) == 0 {
		return nil, h
	}
	type gathered struct {
		Exports map[string]string `json:"exports"`
		Halt    halt              `json:"halt"`
	}
	result := step(f, "exports", func(ctx context.Context) (g gathered, err error) {
		done, err := f.store.Batches(ctx, f.id, false)
		if err != nil {
			return g, err
		}
		var outputs []map[string]chain.Output
		for _, batch := range rollout.Batches(work.Stages...) {
			if done[batch.Name] == nil || done[batch.Name].Result == nil {
				return gathered{Halt: failure("the result of %s is missing from the state", batch.Name)}, nil
			}
			outputs = append(outputs, done[batch.Name].Result.Outputs)
		}
		g.Exports, err = chain.Exports(job, outputs)
		if err != nil {
			return gathered{Halt: failure("%v", err)}, nil
		}
		return g, nil
	})
	return result.Exports, cmp.Or(result.Halt, h)
}
