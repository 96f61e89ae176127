package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

// A halt is why a deployment cannot go on. The zero value lets it. Steps return it as their result:
// their errors are kept for the database being out of reach.
type halt struct {
	Status store.Status `json:"status,omitempty"`
	Detail string       `json:"detail,omitempty"`
}

func (h halt) stops() bool { return h.Status != "" }

func failure(format string, args ...any) halt {
	return halt{store.Failed, fmt.Sprintf(format, args...)}
}

// interruption returns the halt of a deployment that was cancelled, or has ended.
func interruption(d *store.Deployment) halt {
	if d.Ended() {
		return halt{d.Status, d.Detail}
	} else if d.CancelledBy != "" {
		return halt{store.Cancelled, "by " + d.CancelledBy}
	}
	return halt{}
}

// A flow is one execution of a workflow. After an error of DBOS, its steps do nothing.
type flow struct {
	*Worker
	ctx dbos.Context
	id  string // of the deployment or release
	err error
}

// step runs work once, and replays its result from then on.
func step[T any](f *flow, name string, work func(context.Context) (T, error)) (result T) {
	if f.err == nil {
		result, f.err = dbos.RunAsStep(f.ctx, func(ctx context.Context) (T, error) { return persist(ctx, f.Worker, work) }, dbos.WithStepName(name))
	}
	return result
}

// patched reports whether a step that an earlier release did not have is to run. It is not in a
// workflow of that release which had already passed this point.
func (f *flow) patched(name string) (isNew bool) {
	if f.err == nil {
		isNew, f.err = dbos.Patch(f.ctx, name)
	}
	return isNew
}

// check is a step that may stop the deployment.
func (f *flow) check(name string, work func(context.Context) (halt, error)) halt {
	if h := step(f, name, work); f.err == nil {
		return h
	}
	return failure("%v", f.err) // only unwinds the workflow: no step is left to record it
}

// persist repeats work until the database is back.
func persist[T any](ctx context.Context, w *Worker, work func(context.Context) (T, error)) (T, error) {
	for attempt := 0; ; attempt++ {
		result, err := work(ctx)
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		if attempt%120 == 0 {
			w.log.Warn("the deploy state is out of reach; the work is paused", "error", err)
		}
		if err := clock.Sleep(ctx, 250*time.Millisecond); err != nil {
			return result, err
		}
	}
}

// end returns a workflow's error. DBOS retries most errors of a lost connection, but would record
// any other as the workflow's outcome, so the workflow is queued again first.
func (f *flow) end() error {
	if f.err == nil || f.ctx.Err() != nil || errors.Is(f.err, dbos.ErrConflictingWorkflowID) || errors.Is(f.err, dbos.ErrWorkflowCancelled) ||
		errors.Is(f.err, &dbos.Error{Code: dbos.ErrorCodeUnexpectedStep}) {
		return f.err
	}
	workflow, _ := dbos.GetWorkflowID(f.ctx) // it fails only outside a workflow
	f.log.Warn("a step was lost; resuming", "workflow", workflow, "error", f.err)
	_, _ = persist(f.ctx, f.Worker, func(ctx context.Context) (bool, error) { // fails only once the worker stops
		return true, errors.Join(clock.Sleep(ctx, time.Second), f.resume(f.dbos, workflow))
	})
	return f.err
}

// A verdict is what a waiting step makes of the state: to go on, to stop, or to wait some more.
type verdict struct {
	halt
	waitAs store.Status
	reason string
}

func wait(status store.Status, format string, args ...any) verdict {
	return verdict{waitAs: status, reason: fmt.Sprintf(format, args...)}
}

// await is a step that asks until the verdict is not to wait, and shows meanwhile what it waits for.
func (f *flow) await(name string, ask func(context.Context, *store.Deployment) (verdict, error)) halt {
	return f.check(name, func(ctx context.Context) (halt, error) {
		for waited := time.Duration(0); ; {
			d, err := f.store.Get(ctx, f.id)
			if err != nil {
				return halt{}, err
			} else if h := interruption(d); h.stops() {
				return h, nil
			}
			if h, err := releaseHasStopped(ctx, f.store.Reader, d); h.stops() || err != nil {
				return h, err
			}
			v, err := ask(ctx, d)
			if err != nil || v.waitAs == "" {
				return v.halt, err
			}
			if d.Status != v.waitAs || d.Detail != v.reason {
				if err := f.announce(ctx, name+v.reason, v.waitAs, string(v.waitAs), v.reason); err != nil {
					return halt{}, err
				}
			}
			pause := min(pollInterval+waited/100, time.Second) // the longer the wait, the less often it polls
			waited += pause
			if clock.Sleep(ctx, pause) != nil {
				return halt{}, ctx.Err()
			}
		}
	})
}

// announce sets the deployment's status, and logs it once under name.
func (f *flow) announce(ctx context.Context, name string, status store.Status, kind, text string) error {
	return f.store.Update(ctx, f.id, func(t *store.Tx, d *store.Deployment) error {
		if d.Ended() {
			return nil
		}
		d.Status = status
		d.Detail = text
		return t.Log(ctx, name, store.Event{Deployment: f.id, Kind: kind, Text: text})
	})
}

func (f *flow) logEvent(ctx context.Context, name string, e store.Event) error {
	return f.store.Write(ctx, func(t *store.Tx) error { return t.Log(ctx, name, e) })
}

// loadWork reads a deployment's work outside a step. It changes once, at the start.
func (f *flow) loadWork(id string) *store.Work {
	if f.err != nil {
		return nil
	}
	var work *store.Work
	work, f.err = persist(f.ctx, f.Worker, func(ctx context.Context) (*store.Work, error) { return f.store.Work(ctx, id) })
	return work
}

// finish ends the deployment.
func (f *flow) finish(h halt, exports map[string]string) {
	step(f, "finish", func(ctx context.Context) (bool, error) {
		return true, f.store.Update(ctx, f.id, func(t *store.Tx, d *store.Deployment) error {
			if !d.Ended() && h.Status == store.Succeeded {
				d.Exports = exports
			}
			return t.Finish(ctx, d, h.Status, h.Detail)
		})
	})
}
