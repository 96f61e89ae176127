package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/workflow"
)

func newID(job *spec.Job, kind string) string {
	return fmt.Sprintf("%.40s-%.40s-%s%s-%.4s", job.Application, job.Environment, kind, time.Now().UTC().Format("20060102-150405"), workflow.NewID())
}

// name applies the options, and settles every id.
func (s *Service) name(ctx context.Context, sub *submission, options Options) error {
	isDry := func(job *spec.Job) bool { return job.DryRun }
	options.DryRun = options.isDry()
	if !options.DryRun && slices.ContainsFunc(sub.jobs, isDry) {
		options.DryRun = true
		if slices.ContainsFunc(sub.jobs, func(job *spec.Job) bool { return !job.DryRun }) {
			return refuse("only some members of the release have dryRun: set it on all or none, or pass --dry-run")
		}
	}
	members := map[string]bool{}
	for _, job := range sub.jobs {
		members[job.ID] = true
		if job.ID == "" {
			job.ID = newID(job, "")
			sub.unnamed = true
		}
		sub.id = job.ID
	}
	if sub.release != nil {
		sub.id = sub.release.ID
	}
	suffix, err := s.dryRunSuffix(ctx, sub, options)
	sub.id += suffix
	for _, job := range sub.jobs {
		job.ID += suffix
		job.DryRun = options.DryRun
		job.Plan = options.Plan
		job.ReplaceNewer = options.ReplaceNewer
		if options.FreezeOverride != "" {
			job.FreezeOverride = options.FreezeOverride
		}
		if job.DryRun { // it describes now
			job.Waits = len(job.After) > 0 || job.Schedule != spec.Schedule{}
			job.Schedule = spec.Schedule{}
		}
		// A dry run waits only for the dry runs of its own release.
		job.After = slices.DeleteFunc(job.After, func(id string) bool { return job.DryRun && !members[id] })
		for i := range job.After {
			job.After[i] += suffix
		}
		for name, source := range job.Imports {
			if source.Deployment != "" && members[source.Deployment] {
				source.Deployment += suffix
				job.Imports[name] = source
			}
		}
	}
	return err
}

// dryRunSuffix returns one that gives ids which no dry run has had, since none is ever replayed.
func (s *Service) dryRunSuffix(ctx context.Context, sub *submission, options Options) (string, error) {
	kind := ".dry-run"
	if options.Plan {
		kind += ".plan"
	} else if !options.DryRun {
		return "", nil
	}
	ids := []string{sub.id}
	for _, job := range sub.jobs {
		ids = append(ids, job.ID)
	}
	for n, suffix := 2, kind; ; n, suffix = n+1, fmt.Sprint(".", n, kind) {
		taken := false
		for _, id := range ids {
			used, err := s.Store.IsUsed(ctx, id+suffix)
			if err != nil {
				return "", err
			}
			taken = taken || used
		}
		if !taken || sub.schedule != "" { // the run of a schedule has its time in its id
			return suffix, nil
		}
	}
}

// isKnown reports whether id has been submitted. It must then be for the same job, or a release if job is nil.
func isKnown(ctx context.Context, state store.Reader, id string, job *spec.Job) (bool, error) {
	d, err := state.Get(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		status, err := state.Pruned(ctx, id)
		if status != "" {
			return true, refuse("%s has run before (%s) and has been pruned. An id never runs twice: choose a new one", id, status)
		}
		return false, err
	case err != nil:
		return false, err
	case job == nil && d.Members != nil:
		return true, nil
	case d.Members != nil:
		return true, refuse("the id %s is taken by a release: choose a new one", id)
	case job == nil:
		return true, refuse("the id %s is taken by a deploy: choose a new one", id)
	case !isDeployOf(d, job):
		return true, refuse("the id %s is taken by the deploy of %s %s (sha256 %s) to %s/%s: choose a new one",
			id, d.Artifact.Name, d.Artifact.Version, d.Artifact.SHA256, d.Application, d.Environment)
	}
	return true, nil
}

// isDeployOf reports whether d was submitted for the same job. A job without a hash fits any.
func isDeployOf(d *store.Deployment, job *spec.Job) bool {
	samePlace := d.Application == job.Application && d.Environment == job.Environment
	sameVersion := d.Artifact.Name == job.Artifact.Name && d.Artifact.Version == job.Artifact.Version
	sameHash := job.Artifact.SHA256 == "" || d.Artifact.SHA256 == job.Artifact.SHA256
	return samePlace && sameVersion && sameHash && d.DryRun == job.DryRun
}

// unfinishedTwin returns the id of a deployment that has not ended and was submitted with the same
// descriptor and artifact as job, or "". A deploy without an id resumes that.
func unfinishedTwin(ctx context.Context, state store.Reader, job *spec.Job) (string, error) {
	underway, err := state.Underway(ctx, job.Application, job.Environment)
	for _, d := range underway {
		if d.DryRun || d.Release+d.Reverts+d.Schedule+d.CancelledBy != "" || !isDeployOf(d, job) {
			continue
		}
		work, err := state.Work(ctx, d.ID)
		if err != nil {
			return "", err
		}
		theirs, _ := json.Marshal(work.Job.Own) // as it was stored
		ours, _ := json.Marshal(job.Own)
		if sameText := work.Job.Own == nil || string(theirs) == string(ours); sameText && work.Job.Schedule == job.Schedule {
			return d.ID, nil
		}
	}
	return "", err
}
