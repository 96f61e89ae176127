package workflow

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

var errLeaseLost = errors.New("the worker could not renew its lease, so it stopped its batch")

func (f *flow) pass(work *store.Work, stageIndex, passIndex int) halt {
	stage := work.Stages[stageIndex]
	for _, batch := range stage.Passes[passIndex].Batches {
		request := runner.Request{Owner: f.id, Job: work.Job, Targets: batch.Targets, Verify: stage.Verify}
		if h := f.batch(store.Batch{Deployment: f.id, Name: batch.Name}, request); h.stops() {
			return h
		}
	}
	return halt{}
}

func title(b *store.Batch) string {
	if b.Undo {
		return "rollback of batch " + b.Name
	}
	return "batch " + b.Name
}

func outcome(b *store.Batch) halt {
	if b.Result.Error != "" {
		return failure("%s: %s", title(b), b.Result.Error)
	}
	return halt{}
}

// batch is the step that runs a batch, unless it has finished before, and never while anyone else does.
func (f *flow) batch(b store.Batch, request runner.Request) halt {
	b.Owner = f.id
	return f.check(title(&b)+" of "+b.Deployment, func(ctx context.Context) (halt, error) {
		// Two executions of a workflow can meet in one process, when it takes over its own work.
		key := b.Deployment + " " + title(&b)
		for _, busy := f.running.LoadOrStore(key, true); busy; _, busy = f.running.LoadOrStore(key, true) {
			if err := clock.Sleep(ctx, pollInterval); err != nil {
				return halt{}, err
			}
		}
		defer f.running.Delete(key)
		if !b.Undo {
			var err error
			request.Held, err = f.store.Plan(ctx, b.Deployment, b.Name)
			if err != nil {
				return halt{}, err
			}
		}
		for {
			claimed, h, err := f.claim(ctx, b, request)
			switch {
			case err != nil:
				return h, err
			case claimed != nil && claimed.Result != nil:
				return outcome(claimed), nil
			case claimed != nil:
				return f.runClaimed(ctx, claimed, request)
			case h.stops():
				return h, nil
			}
			if err := clock.Sleep(ctx, pollInterval); err != nil {
				return halt{}, err
			}
		}
	})
}

// claim returns the batch if it has finished or is now ours. Otherwise there is a halt, or it is
// someone else's for now.
func (f *flow) claim(ctx context.Context, b store.Batch, request runner.Request) (claimed *store.Batch, h halt, err error) {
	err = f.store.Write(ctx, func(t *store.Tx) error {
		known, err := t.Batch(ctx, b.Deployment, b.Name, b.Undo)
		finished := known != nil && known.Result != nil
		if err != nil || finished {
			claimed = known
			return err
		}
		if known != nil && known.Worker != f.ID && !known.Stopped {
			if alive, err := t.IsAlive(ctx, known.Worker); alive || err != nil || !f.lease.mayTakeOver() {
				return err
			}
		}
		owner, err := t.Get(ctx, f.id)
		if err != nil {
			return err
		}
		h = interruption(owner)
		if h.stops() || !f.lease.isHeld() {
			return nil
		}
		text := title(&b) + ": " + strings.Join(spec.Hosts(request.Targets), ", ")
		if known != nil {
			b.Starts = known.Starts
			text += " (again: it was interrupted)"
		} else {
			failed, err := t.HasFailedBatch(ctx, b.Deployment)
			if err != nil {
				return err
			}
			if failed && !b.Undo {
				h = halt{store.Skipped, "another pass has failed"}
				return nil
			}
		}
		b.Worker = f.ID
		b.Starts++
		claimed = &b
		if err := t.SaveBatch(ctx, claimed); err != nil {
			return err
		}
		return t.Log(ctx, "", store.Event{Deployment: b.Deployment, Kind: kindOf(claimed, "started"), Text: text, Batch: b.Name, Worker: f.ID})
	})
	return claimed, h, err
}

func kindOf(b *store.Batch, what string) string {
	if b.Undo {
		return "rollback-" + what
	}
	return "batch-" + what
}

func (f *flow) runClaimed(ctx context.Context, b *store.Batch, request runner.Request) (halt, error) {
	guarded, stop := f.guard(ctx)
	log := &taskLog{batch: b}
	request.Log = log.add
	stopLog := log.keep(guarded, f.store)
	result := f.perform(guarded, b, request)
	lines := stopLog()
	interrupted := result.Error != "" && guarded.Err() != nil
	stop()
	b.Stopped = interrupted
	if !interrupted {
		b.Result = &result
	}
	// Saving the result is tried again while the database is away, and for a moment after the worker is told to stop.
	saving, cancel := lingering(ctx)
	defer cancel()
	_, err := persist(saving, f.Worker, func(ctx context.Context) (bool, error) {
		return true, f.store.Write(ctx, func(t *store.Tx) error { return f.record(ctx, t, b, lines) })
	})
	switch {
	case err != nil:
		return halt{}, err
	case !interrupted:
		return outcome(b), nil
	case ctx.Err() != nil || errors.Is(context.Cause(guarded), errLeaseLost):
		return halt{}, context.Cause(guarded)
	}
	owner, err := f.store.Get(ctx, f.id)
	if err != nil {
		return halt{}, err
	}
	return interruption(owner), nil
}

// lingering returns a context that ends a moment after ctx.
func lingering(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

func (f *flow) record(ctx context.Context, t *store.Tx, b *store.Batch, lines []store.LogLine) error {
	known, err := t.Batch(ctx, b.Deployment, b.Name, b.Undo)
	if err != nil {
		return err
	}
	if known.Result != nil || known.Worker != f.ID {
		return nil // saved by a try whose answer was lost, or taken over meanwhile
	}
	if err := t.AppendLog(ctx, lines); err != nil {
		return err
	}
	if err := t.SaveBatch(ctx, b); err != nil || b.Stopped {
		return err
	}
	if err := t.Warn(ctx, b.Deployment, b.Result.Warnings); err != nil {
		return err
	}
	e := store.Event{
		Deployment: b.Deployment, Kind: kindOf(b, "succeeded"), Text: title(b) + " succeeded",
		Batch: b.Name, Worker: f.ID, Result: b.Result,
	}
	if b.Result.Error != "" {
		e.Kind = kindOf(b, "failed")
		e.Text = outcome(b).Detail
	}
	return t.Log(ctx, "", e)
}

// guard returns a context that also ends when the deployment is cancelled or the lease is lost.
// The two are watched apart, since asking a lost database may hang.
func (f *flow) guard(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for clock.Sleep(ctx, pollInterval/2) == nil {
			if !f.lease.isHeld() {
				cancel(errLeaseLost)
			}
		}
	})
	watchers.Go(func() {
		for clock.Sleep(ctx, scanInterval) == nil {
			if d, err := f.store.Get(ctx, f.id); err == nil && interruption(d).stops() {
				cancel(nil)
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		watchers.Wait()
	}
}
