package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/galaxy"
	"fixpoint/internal/lib/clock"
)

// Fetch pins the job to its artifact's hash.
func (r *Runner) Fetch(ctx context.Context, job *spec.Job) error {
	for attempt := 0; ; attempt++ {
		err := r.CacheFor(job).Fetch(ctx, &job.Artifact)
		if !errors.Is(err, artifact.ErrPassing) || attempt >= r.settings.Retries.Download || clock.Sleep(ctx, r.settings.RetryDelay(attempt)) != nil {
			return err
		}
	}
}

// CacheFor returns the cache, which for a confined job fetches only from the sources that are listed.
func (r *Runner) CacheFor(job *spec.Job) *artifact.Cache {
	cache := *r.cache
	cache.Sources.AllowUnlisted = cache.Sources.AllowUnlisted && job.Confined == nil
	return &cache
}

// Inspect notes what is wrong with a job's pinned artifact. It returns an error, and notes nothing,
// if the artifact cannot be had or unpacked.
func (r *Runner) Inspect(ctx context.Context, job *spec.Job, m *strict.Mistakes) (err error) {
	s := &session{Runner: r, Request: Request{Job: job}, params: job.ParseParams(m)}
	s.dir, err = os.MkdirTemp(r.scratch.Dir, "")
	if err != nil {
		return err
	}
	defer filelock.RemoveAll(s.dir)
	if err := r.cache.Unpack(ctx, job.Artifact, s.unpacked()); err != nil {
		r.cache.Forget(job.Artifact.SHA256)
		return err
	}
	if _, imported := job.ParamsFrom["playbook"]; imported {
		return nil
	}
	s.root, err = artifact.Root(s.unpacked(), s.params.Playbook)
	if err != nil {
		m.At(job.Pos("artifact.source"), "%v", err)
		return nil
	}
	note := func(pos fault.Pos, err error) {
		if err != nil {
			for line := range strings.SplitSeq(err.Error(), "\n") {
				m.At(pos, "%s", strings.ReplaceAll(line, s.root+"/", ""))
			}
		}
	}
	if !exists(filepath.Join(s.root, s.params.RollbackPlaybook)) {
		m.At(job.Pos("params.rollback_playbook"), "the artifact has no playbook %s", s.params.RollbackPlaybook)
	}
	_, err = s.readConfig()
	note(job.Pos("artifact.source"), err)
	if s.params.Galaxy {
		files, err := requirementFiles(s.root)
		for i := 0; i < len(files) && err == nil; i++ {
			_, err = galaxy.ReadRequirements(files[i])
		}
		note(job.Pos("params.galaxy"), err)
	}
	return nil
}
