// Package confine runs a job whose artifact is not trusted in a process of its own. That process sees the
// system's programs and its own folder, has the job's secrets and no others, and reaches only its targets.
package confine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/plan"
)

// A Runner is a runner.Runner that hands confined jobs to another process.
type Runner struct {
	*runner.Runner
	settings *settings.Settings
}

// NewRunner is runner.New.
func NewRunner(s *settings.Settings, name string) (*Runner, error) {
	inner, err := runner.New(s, name)
	return &Runner{inner, s}, err
}

// Try returns why runs cannot be confined on this machine, or nil.
func (r *Runner) Try(ctx context.Context) error {
	_, err := r.call(ctx, order{}, runner.Request{Job: &spec.Job{Confined: &spec.Confined{}}}, nil)
	return err
}

// Run is that of runner.Runner.
func (r *Runner) Run(ctx context.Context, request runner.Request) runner.Result {
	if request.Job.Confined == nil {
		return r.Runner.Run(ctx, request)
	}
	answer, err := r.call(ctx, order{Work: runPlaybook}, request, nil)
	if err != nil {
		return runner.Result{Error: err.Error(), Permanent: !isPassing(err), Touched: errors.Is(err, errLost)}
	}
	for i := range min(len(answer.Result.Hosts), len(answer.HostNames)) {
		answer.Result.Hosts[i].Name = answer.HostNames[i]
	}
	dropGaps(answer.Result.Plan)
	return answer.Result
}

// dropGaps keeps an answer that a playbook has tampered with from crashing its readers.
func dropGaps(p *plan.Plan) {
	if p != nil {
		p.Hosts = slices.DeleteFunc(p.Hosts, func(host *plan.Host) bool { return host == nil })
	}
}

// SavePlan is that of runner.Runner.
func (r *Runner) SavePlan(ctx context.Context, request runner.Request, firstDone func()) (*plan.Saved, error) {
	if request.Job.Confined == nil {
		return r.Runner.SavePlan(ctx, request, firstDone)
	}
	answer, err := r.call(ctx, order{Work: savePlan}, request, firstDone)
	if err != nil {
		return nil, err
	} else if answer.Saved == nil || answer.Saved.Summary == nil {
		return nil, errLost
	}
	dropGaps(answer.Saved.Summary)
	return answer.Saved, nil
}

// Recheck is that of runner.Runner.
func (r *Runner) Recheck(ctx context.Context, request runner.Request, saved *plan.Saved) error {
	if request.Job.Confined == nil {
		return r.Runner.Recheck(ctx, request, saved)
	}
	_, err := r.call(ctx, order{Work: recheck, Saved: saved}, request, nil)
	return err
}

// ReadMarkers is that of runner.Runner.
func (r *Runner) ReadMarkers(ctx context.Context, request runner.Request) (map[string]runner.Reading, error) {
	if request.Job.Confined == nil {
		return r.Runner.ReadMarkers(ctx, request)
	}
	answer, err := r.call(ctx, order{Work: readMarkers}, request, nil)
	return answer.Markers, err
}

// ReadInventory is that of runner.Runner.
func (r *Runner) ReadInventory(ctx context.Context, job *spec.Job) (passing bool, err error) {
	if job.Confined == nil {
		return r.Runner.ReadInventory(ctx, job)
	}
	answer, err := r.call(ctx, order{Work: readInventory}, runner.Request{Owner: job.ID, Job: job}, nil)
	if err == nil {
		job.Targets = answer.Targets
	}
	return answer.Passing || isPassing(err), err
}

// Inspect is that of runner.Runner. Even reading an artifact's settings opens the files that they name.
func (r *Runner) Inspect(ctx context.Context, job *spec.Job, m *strict.Mistakes) error {
	if job.Confined == nil {
		return r.Runner.Inspect(ctx, job, m)
	}
	known := strict.Mistakes{}
	job.ParseParams(&known)
	answer, err := r.call(ctx, order{Work: inspect}, runner.Request{Job: job}, nil)
	for _, text := range answer.Mistakes {
		if known.Err() == nil { // or else they are those again, without their lines
			m.At(job.Pos("artifact.source"), "%s", text)
		}
	}
	return err
}

// CheckTargets refuses targets that the artifact or an import has chosen, if the worker itself would
// send requests to them, for probes or draining, and the settings do not let runs reach them.
func (r *Runner) CheckTargets(job *spec.Job) error {
	probes := job.PostTest
	if job.Rollout != nil {
		probes = slices.Concat(probes, job.Rollout.Health.Probes)
	}
	if job.Confined == nil || job.Pool == nil && !slices.ContainsFunc(probes, spec.Probe.IsPerTarget) {
		return nil
	}
	for _, target := range job.Targets {
		if slices.Contains(job.Confined.Written, target.Host) || target.IsLocal() && job.Inventory == nil && len(job.Imports) == 0 {
			continue
		}
		if target.Check() != nil || !r.settings.Server.Confine.Reach.Allows(target.Host, 0) {
			return fmt.Errorf("the target %q is not written in the environment, so server.confine.reach in %s must have it", target.Host, settings.File)
		}
	}
	return nil
}
