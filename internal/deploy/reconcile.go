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
	needsRun := check || !marked
	if err == nil && needsRun {
		err = compareContent(ctx, runs, work, states)
	}
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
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
			state.State = Unknown
			state.Detail = reading.Problem
		case reading.Marker == nil:
			state.State = Missing
			state.Detail = "it has no release marker"
		case reading.Marker.Version != job.Artifact.Version || reading.Marker.SHA256 != job.Artifact.SHA256:
			state.State = Drifted
			state.Detail = fmt.Sprintf("its marker has the version %q and the sha256 %.12q", reading.Marker.Version, reading.Marker.SHA256)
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
				state.State = Drifted
				state.Detail = "these tasks would change it: " + strings.Join(host.Changes, ", ")
			case result.Error != "": // the failure of one host may have cut the others short
				state.State = Unknown
				state.Detail = cmp.Or(host.Failure, result.Error)
			}
		}
	}
	return nil
}
