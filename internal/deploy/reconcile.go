package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/confine"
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

// Reconcile reads the markers of today's targets. With check, or if the deployment wrote none, it
// also runs the playbook in check mode, and a host that would change has drifted. A host that a later
// deployment has reached is in sync only if that run has compared it.
func (s *Service) Reconcile(ctx context.Context, place Place, check bool) (*Reconciliation, error) {
	current, history, err := s.current(ctx, place)
	if err != nil {
		return nil, err
	}
	runs, err := confine.NewRunner(s.Settings, workflow.NewID())
	if err != nil {
		return nil, err
	}
	defer runs.Close()
	job, targets, err := s.expected(ctx, runs, current, history[0])
	if err != nil {
		return nil, err
	}
	states := map[string]*HostState{}
	answer := &Reconciliation{Deployment: current.ID, Artifact: current.Artifact, Hosts: make([]HostState, len(targets))}
	for i, target := range targets {
		answer.Hosts[i] = HostState{Host: target.ID(), State: InSync}
		states[target.ID()] = &answer.Hosts[i]
	}
	request := runner.Request{Owner: job.ID, Job: job, Targets: targets}
	marked := job.ParseParams(&strict.Mistakes{}).Marker
	if marked {
		err = compareMarkers(ctx, runs, request, states)
	}
	needsRun := check || !marked
	var checked map[string]runner.Host
	if err == nil && needsRun {
		request.Memory = s.Store.Memory(job)
		checked, err = compareContent(ctx, runs, request, states, marked)
	}
	if err == nil {
		err = s.doubtOverwritten(ctx, current, states, checked)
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

// expected returns a dry run of the current deployment on today's targets. Of an inventory's hosts,
// those that its playbook is not for are left out.
func (s *Service) expected(ctx context.Context, runs *confine.Runner, current, newest *store.Deployment) (*spec.Job, []spec.Target, error) {
	var mistakes strict.Mistakes
	job, err := s.again(ctx, current, newest, &mistakes)
	if err := cmp.Or(err, mistakes.Err()); err != nil {
		return nil, nil, err
	}
	job.DryRun = true
	if err := workflow.ApplyImports(ctx, s.Store.Reader, job); err != nil || job.Inventory == nil {
		return job, job.Targets, err
	}
	if _, err := runs.ReadInventory(ctx, job); err != nil {
		return nil, nil, err
	}
	batches, err := s.Store.Batches(ctx, current.ID, false)
	var idle []string
	for _, batch := range batches {
		if batch.Result != nil { // the playbook is for those that it could not reach
			idle = append(idle, except(batch.Result.Idle, batch.Result.Unreached)...)
		}
	}
	targets := slices.DeleteFunc(slices.Clone(job.Targets), func(target spec.Target) bool { return slices.Contains(idle, target.ID()) })
	if err == nil && len(targets) == 0 {
		err = fmt.Errorf("the playbook of %s is for none of the inventory's hosts", current.ID)
	}
	return job, targets, err
}

func compareMarkers(ctx context.Context, runs *confine.Runner, request runner.Request, states map[string]*HostState) error {
	job := request.Job
	readings, err := runs.ReadMarkers(ctx, request)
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

// doubtOverwritten takes no marker's word for a host that a later deployment has reached: one that fails leaves the old marker.
func (s *Service) doubtOverwritten(ctx context.Context, current *store.Deployment, states map[string]*HostState, checked map[string]runner.Host) error {
	parts, err := s.liveParts(ctx, Place{Application: current.Application, Environment: current.Environment, Artifact: current.Artifact.Name})
	for _, part := range parts {
		if part.Deployment == current.ID && !part.Uncertain {
			continue
		}
		for _, name := range part.Hosts {
			state := states[name]
			if state == nil || state.State != InSync || checked[name].Compared {
				continue
			}
			advice := "--check compares its content"
			if checked != nil {
				advice = cmp.Or(state.Detail, "no task compares its content")
			}
			state.State = Unknown
			state.Detail = fmt.Sprintf("%s (%s) has reached it since; %s", part.Deployment, part.Status, advice)
		}
	}
	return err
}

// compareContent leaves a host in sync only if it was seen to be, by the run or by its marker. It returns the run's hosts.
func compareContent(ctx context.Context, runs *confine.Runner, request runner.Request, states map[string]*HostState, marked bool) (map[string]runner.Host, error) {
	result := runs.Run(ctx, request)
	if result.Error != "" && len(result.Hosts) == 0 {
		return nil, fmt.Errorf("checking the hosts: %s", result.Error)
	}
	seen := map[string]runner.Host{}
	for _, host := range result.Hosts {
		seen[host.Name] = host
	}
	for name, state := range states {
		switch host, ran := seen[name]; {
		case state.State != InSync:
		case len(host.Changes) > 0:
			state.State = Drifted
			state.Detail = "these tasks would change it: " + strings.Join(host.Changes, ", ")
		case result.Error != "": // the failure of one host may have cut the others short
			state.State = Unknown
			state.Detail = cmp.Or(host.Failure, result.Error)
		case slices.Contains(result.Unreached, name):
			state.State = Unknown
			state.Detail = "it is unreachable"
		case !ran || slices.Contains(result.Idle, name):
			state.State = Missing
			state.Detail = "the playbook runs no task on it"
		case len(host.Unchecked) > 0:
			state.Detail = "these tasks could not be checked: " + strings.Join(host.Unchecked, ", ")
			if !host.Compared && !marked {
				state.State = Unknown
			}
		}
	}
	return seen, nil
}
