package workflow

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"fixpoint/internal/deploy/health"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/lib/clock"
)

const defaultHealthInterval = 30 * time.Second

func (f *flow) readHealth(ctx context.Context, job *spec.Job, stage rollout.Stage) error {
	checker, err := health.New(f.settings, f.id)
	if err != nil {
		return err
	}
	reading := store.Reading{Time: time.Now().UTC(), Stage: stage.Name, Values: map[string]float64{}}
	checker.Values = reading.Values
	err = checker.Read(ctx, job, stage)
	if err != nil {
		reading.Problem = err.Error()
	}
	// The verdict does not depend on the chart.
	if failure := f.store.Write(ctx, func(t *store.Tx) error { return t.AddReading(ctx, f.id, reading) }); failure != nil && ctx.Err() == nil {
		f.log.Warn("a health reading was not stored", "error", failure)
	}
	return err
}

// recovery returns why a stage that was put back is not healthy. Metrics and alerts lag, so it has
// its bake time to become so, and as many tries as a batch.
func (f *flow) recovery(ctx context.Context, job *spec.Job, stage rollout.Stage, since time.Time) error {
	if job.Rollout == nil || job.Rollout.Health.IsEmpty() {
		return nil
	}
	for attempt := 0; ; attempt++ {
		err := f.readHealth(ctx, job, stage)
		left := time.Until(since.Add(stage.Bake))
		if err == nil {
			return nil
		} else if left <= 0 && attempt >= f.settings.Retries.Deploy {
			return fmt.Errorf("the health gate of %s still fails: %w", stage.Name, err)
		}
		pause := f.settings.RetryDelay(attempt)
		if left > 0 {
			pause = min(left, cmp.Or(job.Rollout.Health.Interval, defaultHealthInterval))
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// gate waits out a stage's bake time, reading its health at intervals and at the end.
func (f *flow) gate(job *spec.Job, stage rollout.Stage) halt {
	checks := job.Rollout.Health
	end := step(f, "bake "+stage.Name, func(context.Context) (time.Time, error) { return time.Now().Add(stage.Bake), nil })
	var next time.Time
	failures := 0
	return f.await("gate "+stage.Name, func(ctx context.Context, _ *store.Deployment) (verdict, error) {
		now := time.Now()
		baking := wait(store.Running, "baking %s for %s", stage.Name, stage.Bake)
		last := !now.Before(end)
		readingIsDue := !checks.IsEmpty() && !now.Before(next)
		if !last && !readingIsDue {
			return baking, nil
		}
		if checks.IsEmpty() {
			return verdict{}, nil
		}
		next = now.Add(cmp.Or(checks.Interval, defaultHealthInterval))
		switch err := f.readHealth(ctx, job, stage); {
		case ctx.Err() != nil:
			return baking, ctx.Err()
		case err == nil && last:
			return verdict{}, f.logEvent(ctx, "healthy "+stage.Name, store.Event{Deployment: f.id, Kind: "healthy", Text: stage.Name + " is healthy"})
		case err == nil:
			failures = 0
			return baking, nil
		case last || failures+1 >= checks.FailuresToStop:
			return verdict{halt: failure("the health gate of %s failed: %v", stage.Name, err)}, nil
		default:
			failures++
			text := fmt.Sprintf("%s is not healthy: %v", stage.Name, err)
			return baking, f.logEvent(ctx, "", store.Event{Deployment: f.id, Kind: "warning", Text: text})
		}
	})
}
