package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// artifactGrace spares a file that a submission has fetched, and not yet written its deployment for.
const artifactGrace = time.Hour

// Pruned is what was removed, or would be.
type Pruned struct {
	Deployments []string `json:"deployments"`
	Logs        []string `json:"logs"`      // of deployments that stay
	Artifacts   []string `json:"artifacts"` // files in this machine's cache
}

// Prune removes the deployments that ended longer ago than retention.age, and then the cached
// artifacts that no deployment names. Those that are still needed lose only their log. The audit
// chain is never pruned.
func (s *Service) Prune(ctx context.Context, dryRun bool) (*Pruned, error) {
	pruned := &Pruned{Deployments: []string{}, Logs: []string{}, Artifacts: []string{}}
	age := s.Settings.Retention.Age
	if age == 0 {
		return pruned, nil
	}
	var used map[string]bool
	err := s.Store.Write(ctx, func(t *store.Tx) (err error) {
		if err := s.pruneDeployments(ctx, t, pruned, dryRun); err != nil {
			return err
		}
		used, err = usedArtifacts(ctx, t.Reader, pruned.Deployments)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !dryRun {
		if err := s.pruneUploads(ctx, used, time.Now().Add(-min(age, artifactGrace))); err != nil {
			return nil, err
		}
	}
	paths, err := s.Settings.Cache().Unused(used, time.Now().Add(-min(age, artifactGrace)))
	for _, path := range paths {
		pruned.Artifacts = append(pruned.Artifacts, filepath.Base(path))
		if !dryRun {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return pruned, err
}

func (s *Service) pruneUploads(ctx context.Context, used map[string]bool, before time.Time) error {
	return s.Store.Write(ctx, func(t *store.Tx) error {
		old, err := t.UploadsBefore(ctx, before)
		for i := 0; i < len(old) && err == nil; i++ {
			if !used[old[i]] {
				err = t.DeleteUpload(ctx, old[i])
			}
		}
		return err
	})
}

func (s *Service) pruneDeployments(ctx context.Context, t *store.Tx, pruned *Pruned, dryRun bool) error {
	old, err := t.EndedBefore(ctx, time.Now().Add(-s.Settings.Retention.Age))
	if err != nil || len(old) == 0 {
		return err
	}
	needed, err := s.needed(ctx, t.Reader, old)
	for i := 0; i < len(old) && err == nil; i++ {
		d := old[i]
		if !needed[d.ID] {
			pruned.Deployments = append(pruned.Deployments, d.ID)
			if !dryRun {
				err = t.Prune(ctx, d)
			}
			continue
		}
		var lines int
		lines, err = t.CountLog(ctx, d.ID)
		if lines > 0 {
			pruned.Logs = append(pruned.Logs, d.ID)
		}
		if lines > 0 && !dryRun {
			err = t.DeleteLog(ctx, d.ID)
		}
	}
	if err != nil || dryRun || len(pruned.Deployments) == 0 {
		return err
	}
	act := store.Act{Actor: s.Actor, Action: "prune", Outcome: "success", Comment: fmt.Sprintf("%d deployment(s)", len(pruned.Deployments))}
	return t.Audit(ctx, &store.Deployment{}, act)
}

// needed returns the ids that must stay: in each place, all since the oldest of the versions that
// rollbacks can go back through; what those import; and the rest of their releases.
func (s *Service) needed(ctx context.Context, state store.Reader, old []*store.Deployment) (map[string]bool, error) {
	needed, isOld := map[string]bool{}, map[string]bool{}
	for _, d := range old {
		isOld[d.ID] = true
	}
	places, err := state.Places(ctx)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		history, err := state.History(ctx, place.Application, place.Environment)
		if err != nil {
			return nil, err
		}
		history = slices.DeleteFunc(history, func(d *store.Deployment) bool { return d.Place() != place })
		for _, d := range history[:s.oldestKept(history)+1] {
			needed[d.ID] = true
		}
	}
	jobs, err := storedJobs(ctx, state)
	for _, job := range jobs {
		if needed[job.ID] || !isOld[job.ID] {
			for _, source := range job.Imports {
				needed[source.Deployment] = true
			}
		}
	}
	keepReleasesWhole(old, needed, isOld)
	return needed, err
}

// oldestKept returns the index in a history of the last deployment that a rollback may need.
func (s *Service) oldestKept(history []*store.Deployment) int {
	versions := slices.CompactFunc(lineage(history), func(a, b *store.Deployment) bool { return a.Artifact.Same(b.Artifact) })
	if len(versions) == 0 {
		return 0
	}
	return slices.Index(history, versions[min(len(versions), s.Settings.Retention.Versions)-1])
}

func keepReleasesWhole(old []*store.Deployment, needed, isOld map[string]bool) {
	stays := func(id string) bool { return needed[id] || !isOld[id] }
	for _, d := range old {
		if d.Release != "" && !isOld[d.Release] {
			needed[d.ID] = true
		}
	}
	for _, d := range old {
		if slices.ContainsFunc(d.Members, stays) {
			needed[d.ID] = true
			for _, member := range d.Members {
				needed[member] = true
			}
		}
	}
}

// storedJobs returns those of all deployments and schedules.
func storedJobs(ctx context.Context, state store.Reader) (jobs []*spec.Job, err error) {
	all, err := state.AllWork(ctx)
	if err != nil {
		return nil, err
	}
	for _, work := range all {
		if work.Job != nil {
			jobs = append(jobs, work.Job)
		}
	}
	schedules, err := state.Schedules(ctx)
	for _, schedule := range schedules {
		jobs = append(jobs, schedule.Job)
	}
	return jobs, err
}

func usedArtifacts(ctx context.Context, state store.Reader, pruned []string) (map[string]bool, error) {
	jobs, err := storedJobs(ctx, state)
	used, gone := map[string]bool{}, map[string]bool{}
	for _, id := range pruned {
		gone[id] = true
	}
	for _, job := range jobs {
		if gone[job.ID] {
			continue
		}
		used[job.Artifact.SHA256] = true
		if job.Inventory != nil && job.Inventory.HostsFrom != nil {
			used[job.Inventory.HostsFrom.SHA256] = true
		}
	}
	return used, err
}
