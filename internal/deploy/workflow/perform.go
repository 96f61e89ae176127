package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/deploy/drain"
	"fixpoint/internal/deploy/health"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

// perform takes a batch out of its pool, runs and tests it, and puts it back. One that fails stays out.
func (f *flow) perform(ctx context.Context, b *store.Batch, request runner.Request) (result runner.Result) {
	job := request.Job
	if job.Pool == nil || job.DryRun {
		return f.runAndTest(ctx, b, request)
	}
	pool, err := drain.New(ctx, f.settings, job, request.Targets)
	if err == nil {
		err = pool.Drain(ctx)
	}
	if err != nil {
		return runner.Result{Error: "it cannot be drained: " + err.Error()}
	}
	note := func(what string) {
		if len(pool.Members) > 0 {
			f.note(ctx, b, what, what+" "+strings.Join(pool.Members, ", "), nil)
		}
	}
	note("drained")
	stop := pool.Hold(ctx)
	result = f.runAndTest(ctx, b, request)
	stop()
	result.Warnings = append(result.Warnings, pool.Warnings...)
	untouched := !result.Touched && b.Starts == 1 && !b.Undo
	if result.Error == "" {
		err = pool.Restore(ctx)
		if err == nil {
			note("restored")
			return result
		}
		result.Error = "it cannot be put back in service: " + err.Error()
	} else if untouched && pool.Undo(ctx) == nil {
		return result
	}
	if len(pool.Members) > 0 {
		result.Drained = pool.Members
		result.Error += "; still drained: " + strings.Join(pool.Members, ", ")
	}
	return result
}

// note logs an event of a batch that is under way.
func (f *flow) note(ctx context.Context, b *store.Batch, what, text string, result *runner.Result) {
	e := store.Event{Deployment: b.Deployment, Kind: kindOf(b, what), Text: title(b) + ": " + text, Batch: b.Name, Worker: f.ID, Result: result}
	if err := f.logEvent(ctx, "", e); err != nil {
		f.log.Warn(e.Text)
	}
}

// runAndTest leaves the test of a rollback for its end, since an address may lead to hosts that are yet to be put back.
func (f *flow) runAndTest(ctx context.Context, b *store.Batch, request runner.Request) runner.Result {
	result := f.attempt(ctx, b, request)
	if result.Error == "" && !request.Job.DryRun && !b.Undo {
		if err := f.postTest(ctx, request.Job.PostTest, without(request.Targets, result.Idle)); err != nil {
			result.Error = err.Error()
		}
	}
	return result
}

func without(targets []spec.Target, names []string) []spec.Target {
	left := map[string]bool{}
	for _, name := range names {
		left[name] = true
	}
	return slices.DeleteFunc(slices.Clone(targets), func(target spec.Target) bool { return left[target.ID()] })
}

func (f *flow) postTest(ctx context.Context, probes []spec.Probe, targets []spec.Target) error {
	if len(probes) == 0 {
		return nil
	}
	checker, err := health.New(f.settings, f.id)
	if err != nil {
		return err
	}
	for attempt := 0; ; attempt++ {
		err := checker.Probe(ctx, probes, targets)
		if err == nil {
			return nil
		} else if attempt >= f.settings.Retries.Deploy || clock.Sleep(ctx, f.settings.RetryDelay(attempt)) != nil {
			return fmt.Errorf("the post-test failed: %w", err)
		}
	}
}

// attempt runs a batch, and again after failures that may pass.
func (f *flow) attempt(ctx context.Context, b *store.Batch, request runner.Request) runner.Result {
	request.Memory = f.store.Memory(request.Job)
	request.Earlier = f.store.Earlier(f.id)
	touched := false
	for attempt := 0; ; attempt++ {
		result := f.runner.Run(ctx, request)
		touched = touched || result.Touched
		result.Touched = touched
		if result.Error == "" || result.Permanent || attempt >= f.settings.Retries.Deploy || ctx.Err() != nil {
			return result
		}
		delay := f.settings.RetryDelay(attempt)
		f.note(ctx, b, "retry", fmt.Sprintf("%s; trying again in %s", result.Error, delay), &result)
		if clock.Sleep(ctx, delay) != nil {
			return result
		}
	}
}

const logInterval = 200 * time.Millisecond

// A taskLog stores a batch's lines a few times a second, so that no task waits for the database.
type taskLog struct {
	batch *store.Batch

	mu    sync.Mutex
	lines []store.LogLine
}

func (l *taskLog) add(line runner.Line) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, store.LogLine{Deployment: l.batch.Deployment, Batch: l.batch.Name, Undo: l.batch.Undo, Line: line})
}

// keep stores lines until stop is called, which returns those that are left.
func (l *taskLog) keep(ctx context.Context, state *store.Store) (stop func() []store.LogLine) {
	// A write that is cut off may have been committed, and its lines would then be stored twice.
	writing, endWriting := context.WithCancel(ctx)
	waiting, endWaiting := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() {
		for clock.Sleep(waiting, logInterval) == nil {
			l.mu.Lock()
			lines := l.lines
			l.mu.Unlock()
			if len(lines) > 0 && state.Write(writing, func(t *store.Tx) error { return t.AppendLog(writing, lines) }) == nil {
				l.mu.Lock()
				l.lines = l.lines[len(lines):]
				l.mu.Unlock()
			}
		}
	})
	return func() []store.LogLine {
		endWaiting()
		done.Wait()
		endWriting()
		return l.lines
	}
}
