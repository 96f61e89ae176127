package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/workflow"
)

// A Place is an application in an environment and, if it has several, one of its artifacts.
type Place struct{ Application, Environment, Artifact string }

// history returns the deployments of one artifact in a place, the last first.
func (s *Service) history(ctx context.Context, place Place) ([]*store.Deployment, error) {
	history, err := s.Store.History(ctx, place.Application, place.Environment)
	if err != nil {
		return nil, err
	}
	history = slices.DeleteFunc(history, func(d *store.Deployment) bool { return place.Artifact != "" && d.Artifact.Name != place.Artifact })
	if len(history) == 0 {
		return nil, fmt.Errorf("nothing has been deployed to %s/%s %s", place.Application, place.Environment, place.Artifact)
	}
	for _, d := range history {
		if d.Artifact.Name != history[0].Artifact.Name {
			return nil, fmt.Errorf("%s/%s has several artifacts, such as %s and %s: name one with --artifact",
				place.Application, place.Environment, history[0].Artifact.Name, d.Artifact.Name)
		}
	}
	return history, nil
}

// Rollback submits the last successful version that differs from what the hosts last got, with its
// params of that time, to today's targets.
func (s *Service) Rollback(ctx context.Context, place Place, options Options) (id string, err error) {
	history, err := s.history(ctx, place)
	if err != nil {
		return "", err
	}
	if !history[0].Ended() {
		return "", fmt.Errorf("%s has not ended: wait for it, or cancel it first", history[0].ID)
	}
	var last *store.Deployment
	for _, d := range history {
		if last == nil {
			last, err = s.ifOnHosts(ctx, d)
			if err != nil {
				return "", err
			}
		} else if d.Status == store.Succeeded && (d.Artifact.Version != last.Artifact.Version || d.Artifact.SHA256 != last.Artifact.SHA256) {
			return s.redeploy(ctx, d, last, options)
		}
	}
	return "", fmt.Errorf("%s/%s has no earlier successful version to go back to", place.Application, place.Environment)
}

// ifOnHosts returns d if it has left anything on a host, and else nil.
func (s *Service) ifOnHosts(ctx context.Context, d *store.Deployment) (*store.Deployment, error) {
	batches, err := s.Store.Batches(ctx, d.ID, false)
	for _, batch := range batches {
		if batch.Touched() && d.Status != store.RolledBack {
			return d, nil
		}
	}
	return nil, err
}

func (s *Service) redeploy(ctx context.Context, earlier, last *store.Deployment, options Options) (string, error) {
	then, err := s.Store.Work(ctx, earlier.ID)
	if err != nil {
		return "", err
	}
	now, err := s.Store.Work(ctx, last.ID)
	if err != nil {
		return "", err
	}
	job := then.Job
	job.ID, job.Targets, job.Rollout = newID(job, "rollback-"), now.Job.Targets, now.Job.Rollout
	// A failure must not bring back the version that is being left.
	job.OnFailure, job.After, job.Imports, job.FreezeOverride = spec.Stop, nil, nil, ""
	sub := &submission{jobs: []*spec.Job{job}, reverts: last.ID}
	if err := sub.name(options); err != nil {
		return "", err
	}
	runs, err := runner.New(s.Settings, workflow.NewID())
	if err != nil {
		return "", err
	}
	defer runs.Close()
	if err := runs.Holds(ctx, job); err != nil && !s.Settings.IsShared() { // workers have caches of their own
		return "", fmt.Errorf("going back to %s: %w", job.Artifact.Label(), err)
	}
	_, err = s.add(ctx, sub)
	return sub.id, err
}

// The states of a host.
const (
	InSync  = "in-sync"
	Drifted = "drifted"
	Missing = "missing"
	Unknown = "unknown"
)

// A Reconciliation compares the hosts with the last successful deployment.
type Reconciliation struct {
	Deployment string        `json:"deployment"`
	Artifact   spec.Artifact `json:"artifact"`
	InSync     bool          `json:"in_sync"`
	Hosts      []HostState   `json:"hosts"`
}

// A HostState is how one host compares.
type HostState struct {
	Host   string         `json:"host"`
	State  string         `json:"state"`
	Detail string         `json:"detail,omitempty"`
	Marker *runner.Marker `json:"marker,omitempty"`
}

// Reconcile reads the hosts' markers. With check, or if the deployment wrote none, it also runs the
// playbook in check mode, and a host that would change has drifted.
func (s *Service) Reconcile(ctx context.Context, place Place, check bool) (*Reconciliation, error) {
	history, err := s.history(ctx, place)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(history, func(d *store.Deployment) bool { return d.Status == store.Succeeded })
	if i < 0 {
		return nil, fmt.Errorf("no deploy to %s/%s has succeeded", place.Application, place.Environment)
	}
	current := history[i]
	work, err := s.Store.Work(ctx, current.ID)
	if err != nil {
		return nil, err
	}
	runs, err := runner.New(s.Settings, workflow.NewID())
	if err != nil {
		return nil, err
	}
	defer runs.Close()
	states := map[string]*HostState{}
	answer := &Reconciliation{Deployment: current.ID, Artifact: current.Artifact, Hosts: make([]HostState, len(work.Job.Targets))}
	for i, target := range work.Job.Targets {
		answer.Hosts[i] = HostState{Host: target.Host, State: InSync}
		states[target.Host] = &answer.Hosts[i]
	}
	marked := work.Job.ParseParams(&strict.Mistakes{}).Marker
	if marked {
		err = compareMarkers(ctx, runs, work.Job, states)
	}
	if err == nil && (check || !marked) {
		err = compareContent(ctx, runs, work, states)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	answer.InSync = !slices.ContainsFunc(answer.Hosts, func(host HostState) bool { return host.State != InSync })
	act := store.Act{Actor: s.Actor, Action: "reconcile", Outcome: InSync}
	if !answer.InSync {
		act.Outcome = Drifted
	}
	return answer, s.Store.Write(ctx, func(t *store.Tx) error { return t.Audit(ctx, current, act) })
}

func compareMarkers(ctx context.Context, runs *runner.Runner, job *spec.Job, states map[string]*HostState) error {
	readings, err := runs.ReadMarkers(ctx, job)
	for host, state := range states {
		reading, asked := readings[host]
		state.Marker = reading.Marker
		switch {
		case !asked || reading.Problem != "":
			state.State, state.Detail = Unknown, reading.Problem
		case reading.Marker == nil:
			state.State, state.Detail = Missing, "it has no release marker"
		case reading.Marker.Version != job.Artifact.Version || reading.Marker.SHA256 != job.Artifact.SHA256:
			state.State, state.Detail = Drifted, fmt.Sprintf("its marker has the version %q and the sha256 %.12q", reading.Marker.Version, reading.Marker.SHA256)
		}
	}
	return err
}

// compareContent goes batch by batch, as the deploy did, since templates see only their batch.
func compareContent(ctx context.Context, runs *runner.Runner, work *store.Work, states map[string]*HostState) error {
	work.Job.DryRun = true
	for _, batch := range rollout.Batches(work.Stages...) {
		result := runs.Run(ctx, runner.Request{Owner: work.Job.ID, Job: work.Job, Targets: batch.Targets})
		if result.Error != "" && len(result.Hosts) == 0 {
			return fmt.Errorf("checking the hosts: %s", result.Error)
		}
		for _, host := range result.Hosts {
			switch state := states[host.Host]; {
			case state == nil || state.State != InSync:
			case len(host.Changes) > 0:
				state.State, state.Detail = Drifted, "these tasks would change it: "+strings.Join(host.Changes, ", ")
			case result.Error != "": // the failure of one host may have cut the others short
				state.State, state.Detail = Unknown, cmp.Or(host.Failure, result.Error)
			}
		}
	}
	return nil
}
