package runner

import (
	"context"
	"errors"

	"fixpoint/internal/core/event"
	"fixpoint/internal/plan"
	"fixpoint/internal/run"
	"fixpoint/internal/run/redact"
)

// SavePlan makes the plan that a batch can be held to. The request is for a job with Plan set.
// firstDone is called once later batches can read what this one would register.
func (r *Runner) SavePlan(ctx context.Context, request Request, firstDone func()) (saved *plan.Saved, err error) {
	result := r.within(ctx, request, func(ctx context.Context, s *session) (err error) {
		play := s.planRunner(ctx)
		saved, _, err = plan.Save(ctx, s.spec, &plan.Collector{}, event.Sinks{}, func(spec run.Spec, sink event.Sink) (int, error) {
			defer firstDone()
			return play(spec, sink)
		})
		if saved != nil {
			saved.Inputs = plan.Inputs{} // the artifact is pinned, and Recheck sees what any other input does
			saved.Summary = redact.Copy(saved.Summary, s.mask)
		}
		return err
	})
	if result.Error != "" {
		return nil, errors.New(result.Error)
	}
	return saved, nil
}

// Recheck returns an error if a batch's hosts are no longer as its plan found them. It changes nothing.
func (r *Runner) Recheck(ctx context.Context, request Request, saved *plan.Saved) error {
	result := r.within(ctx, request, func(ctx context.Context, s *session) error { return saved.Recheck(s.spec, s.planRunner(ctx)) })
	if result.Error != "" {
		return errors.New(result.Error)
	}
	return nil
}

// planRunner makes each plan in a world of its own, as the real run will be. So a text that holds
// the run's folder, or a dynamic secret, is found to vary.
func (s *session) planRunner(ctx context.Context) plan.Runner {
	return func(spec run.Spec, sink event.Sink) (int, error) {
		inner := &session{Runner: s.Runner, Request: s.Request, params: s.params, result: &Result{}, hidden: s.hidden, record: spec.Record, also: sink}
		if spec.Record.Again {
			inner.Scope += " again"
		}
		return 0, inner.guard(ctx, func(ctx context.Context, inner *session) error {
			s.innerRoots = append(s.innerRoots, inner.root)
			err := inner.converge(ctx, inner.playbook(inner.book()))
			for _, host := range inner.result.Hosts {
				if host.Failure != "" {
					err = errors.Join(err, errors.New(host.Host+": "+host.Failure))
				}
			}
			return err
		})
	}
}
