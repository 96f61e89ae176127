package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/callback"
	"fixpoint/internal/deploy/confine"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/workflow"
	"fixpoint/internal/plan"
)

const maxDriftedResources = 50 // of one host

// CheckDueDrift plans each place whose last check is older than the interval. Of several servers, one does.
func (s *Service) CheckDueDrift(ctx context.Context) error {
	places, err := s.Store.Places(ctx)
	for _, place := range places {
		_, failure := s.checkDrift(ctx, place, s.Settings.Server.Drift.Interval)
		if _, refused := errors.AsType[*Refusal](failure); !refused {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// CheckDrift plans what is live in a place against its hosts, and stores what differs.
func (s *Service) CheckDrift(ctx context.Context, place Place) (*store.Drift, error) {
	return s.checkDrift(ctx, place, 0)
}

func (s *Service) checkDrift(ctx context.Context, place Place, interval time.Duration) (*store.Drift, error) {
	drift, err := s.claimDrift(ctx, place, interval)
	if err != nil {
		return nil, err
	}
	current, history, err := s.current(ctx, place)
	if err != nil {
		return nil, err
	}
	result, targets := s.planLive(ctx, current, history[0])
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if drift.Deployment != current.ID {
		drift.Hosts = nil
	}
	drift.Deployment = current.ID
	isNew := judgeDrift(drift, result, targets)
	drift.Untold = (drift.Untold || isNew) && drift.Drifted() > 0
	err = s.Store.Write(ctx, func(t *store.Tx) error {
		// What a deploy has changed meanwhile is no drift.
		if since, err := t.SinceSuccess(ctx, place); err != nil || len(since) == 0 || since[0].ID != history[0].ID {
			return cmp.Or(err, error(refuse("a deploy has started in %s/%s meanwhile", place.Application, place.Environment)))
		}
		if isNew {
			act := store.Act{Actor: s.Actor, Action: "drift", Outcome: Drifted, Reason: fmt.Sprintf("%d host(s)", drift.Drifted())}
			if err := t.Audit(ctx, current, act); err != nil {
				return err
			}
		}
		return t.SaveDrift(ctx, drift)
	})
	if err != nil || !drift.Untold {
		return drift, err
	}
	if err := callback.TellOfDrift(ctx, s.Settings, drift); err != nil {
		return drift, fmt.Errorf("the drift webhook, which is tried again at the next check: %w", err)
	}
	drift.Untold = false
	return drift, s.Store.Write(ctx, func(t *store.Tx) error { return t.SaveDrift(ctx, drift) })
}

// claimDrift notes that a check begins, and returns what the last one found.
func (s *Service) claimDrift(ctx context.Context, place Place, interval time.Duration) (drift *store.Drift, err error) {
	claim := func(state store.Reader) error {
		recent, err := state.SinceSuccess(ctx, place)
		if err != nil {
			return err
		}
		drift, err = state.Drift(ctx, place)
		drift = cmp.Or(drift, &store.Drift{Place: place, Hosts: []store.DriftedHost{}})
		switch {
		case err != nil:
			return err
		case !slices.ContainsFunc(recent, succeeded):
			return refuse("no deploy to %s/%s has succeeded", place.Application, place.Environment)
		case !recent[0].Ended():
			return refuse("%s is running there", recent[0].ID)
		case min(time.Since(drift.Begun), time.Since(recent[0].FinishedAt)) < interval:
			return refuse("no check is due")
		}
		return nil
	}
	if err := claim(s.Store.Reader); err != nil { // most are not due, and need no write
		return nil, err
	}
	err = s.Store.Write(ctx, func(t *store.Tx) error {
		if err := claim(t.Reader); err != nil {
			return err
		}
		drift.Begun = time.Now().UTC()
		return t.SaveDrift(ctx, drift)
	})
	return drift, err
}

func (s *Service) planLive(ctx context.Context, current, newest *store.Deployment) (runner.Result, []string) {
	runs, err := confine.NewRunner(s.Settings, workflow.NewID())
	if err != nil {
		return runner.Result{Error: err.Error()}, nil
	}
	defer runs.Close()
	job, targets, err := s.expected(ctx, runs, current, newest)
	if err != nil {
		return runner.Result{Error: err.Error()}, nil
	}
	job.Plan = true
	return runs.Run(ctx, runner.Request{Owner: job.ID, Scope: "drift", Job: job, Targets: targets, Memory: s.Store.Memory(job)}), spec.Hosts(targets)
}

// judgeDrift replaces drift's hosts, and reports whether any has a difference that it did not have before.
func judgeDrift(drift *store.Drift, result runner.Result, targets []string) (isNew bool) {
	drift.Checked, drift.Problem, drift.InSync = time.Now().UTC(), result.Error, 0
	before := map[string]store.DriftedHost{}
	for _, host := range drift.Hosts {
		before[host.Host] = host
	}
	if len(targets) == 0 { // nothing was asked, so what was known still stands
		return false
	}
	planned := map[string]*plan.Host{}
	for _, host := range cmp.Or(result.Plan, &plan.Plan{}).Hosts {
		planned[host.Name] = host
	}
	drift.Hosts = []store.DriftedHost{}
	for _, name := range targets {
		host, old := driftOf(name, planned[name], result), before[name]
		if len(host.Resources) == 0 && host.Unknown != "" {
			host.Resources = old.Resources
		}
		if len(host.Resources) > 0 {
			host.Since = cmp.Or(old.Since, drift.Checked)
		}
		isNew = isNew || slices.ContainsFunc(host.Resources, func(now plan.Resource) bool {
			return !slices.ContainsFunc(old.Resources, func(then plan.Resource) bool { return then.Kind == now.Kind && then.Name == now.Name })
		})
		if len(host.Resources) > 0 || host.Unknown != "" {
			drift.Hosts = append(drift.Hosts, host)
		} else {
			drift.InSync++
		}
	}
	return isNew
}

// driftOf leaves out what every run does, such as a command. A host is in sync only if it was seen to be.
func driftOf(name string, planned *plan.Host, result runner.Result) store.DriftedHost {
	host := store.DriftedHost{Host: name}
	if i := slices.IndexFunc(result.Hosts, func(h runner.Host) bool { return h.Name == name }); i >= 0 {
		host.Unknown = result.Hosts[i].Failure
	}
	host.Unknown = cmp.Or(host.Unknown, result.Error)
	if planned == nil {
		host.Unknown = cmp.Or(host.Unknown, "the playbook runs no task on it")
		return host
	}
	for _, resource := range planned.Resources {
		if resource.Action != plan.Run && len(host.Resources) < maxDriftedResources {
			host.Resources = append(host.Resources, resource)
		}
	}
	if i := slices.IndexFunc(planned.Tasks, func(task plan.Task) bool { return task.DependsOn != "" }); i >= 0 {
		host.Unknown = cmp.Or(host.Unknown, fmt.Sprintf("the plan cannot tell what %q would do", planned.Tasks[i].Name))
	}
	return host
}
