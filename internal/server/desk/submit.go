package desk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// A submitting is one call that may add deployments.
type submitting struct {
	*Desk
	action  access.Action // unless it is a dry run
	options deploy.Options
	isSent  bool // the caller has written the descriptor, and chosen the artifact's content
}

func (s submitting) do(ctx context.Context, name string, about *store.Deployment, submit func(*deploy.Service) (deploy.Submitted, error)) (_ deploy.Submitted, err error) {
	defer func() {
		if _, denied := errors.AsType[denial](err); denied || !s.options.OnlyCheck {
			s.audited(ctx, name, about, &err)
		}
	}()
	if !s.MaySomewhere(access.DryRun) {
		return deploy.Submitted{}, s.deny(about, "%s: no binding gives them a role for it", s.action)
	}
	release, err := wait(ctx, s.office.runs)
	if err != nil {
		return deploy.Submitted{}, err
	}
	defer release()
	service := s.service
	service.Vet = func(ctx context.Context, job *spec.Job, together []*spec.Job) error {
		about.ID, about.Application, about.Environment = job.ID, job.Application, job.Environment
		return s.vet(ctx, job, together)
	}
	return submit(&service)
}

func (s submitting) vet(ctx context.Context, job *spec.Job, together []*spec.Job) error {
	about := &store.Deployment{ID: job.ID, Application: job.Application, Environment: job.Environment}
	needed := []access.Action{s.action}
	if job.DryRun || s.options.OnlyCheck {
		needed[0] = access.DryRun
	}
	if job.Schedule != (spec.Schedule{}) && !s.options.OnlyCheck {
		needed = append(needed, access.Schedule)
	}
	if job.FreezeOverride != "" && !job.DryRun {
		needed = append(needed, access.OverrideFreeze)
	}
	for _, action := range needed {
		if err := s.need(action, about); err != nil {
			return err
		}
	}
	// Saying what has the id would give away its artifact's hash.
	if other := s.describe(ctx, job.ID); other.Application != "" && !s.May(access.Read, other.Application, other.Environment) {
		return &deploy.Refusal{Reason: "the id " + job.ID + " is taken: choose a new one"}
	}
	if !s.isSent || !s.HasSignIn() {
		return nil
	}
	if s.office.unconfined == nil {
		job.Confine()
	}
	return cmp.Or(checkAddresses(s.service.Settings, job), s.checkImports(ctx, job, together))
}

// checkAddresses holds what the worker itself would ask on a descriptor's word to the lists in the settings.
func checkAddresses(s *settings.Settings, job *spec.Job) error {
	unlisted := func(what, list string) error {
		return &deploy.Refusal{Reason: fmt.Sprintf("%s is not covered by %s in the server's %s", what, list, settings.File)}
	}
	if source := job.Artifact.Source; source != spec.Uploaded && !s.Artifacts.Lists(source) {
		return unlisted("the artifact's source was not uploaded, and", "artifacts.sources")
	}
	if len(job.Own.Callbacks) > 0 && len(s.Callbacks.AllowedHosts) == 0 {
		return unlisted("a callback", "callbacks.allowed_hosts")
	}
	probes := job.Own.PostTest
	if job.Own.Rollout != nil {
		probes = slices.Concat(probes, job.Own.Rollout.Health.Probes)
	}
	for _, probe := range probes {
		_, rest, _ := strings.Cut(probe.URL, "://")
		authority, _, _ := strings.Cut(rest, "/")
		host, port, _ := strings.Cut(authority, ":")
		isOfTarget := host == "{host}" && strings.Trim(port, "0123456789") == "" && !slices.ContainsFunc(job.Targets, isThisMachine)
		if !isOfTarget && !slices.ContainsFunc(s.Server.ProbePrefixes, func(prefix string) bool { return artifact.IsUnder(prefix, probe.URL) }) {
			return unlisted("the probe "+probe.URL, "server.probe_prefixes")
		}
	}
	return nil
}

func isThisMachine(target spec.Target) bool { return access.IsLoopback(target.Host) }

// checkImports keeps a descriptor from reading the exports, or the outcome, of what its sender may not read.
func (s submitting) checkImports(ctx context.Context, job *spec.Job, together []*spec.Job) error {
	var sources []*store.Deployment
	imported := map[string]bool{}
	for name, source := range job.Own.Imports {
		if current := source.Current; current != nil {
			sources = append(sources, at(current.Application, cmp.Or(current.Environment, job.Environment)))
		}
		imported[job.Imports[name].Deployment] = true
	}
	for _, id := range slices.Concat(job.After, slices.Collect(maps.Keys(imported))) {
		isMember := slices.ContainsFunc(together, func(member *spec.Job) bool { return member.ID == id })
		// One that is yet to come could go anywhere. Waiting for it tells only how it ends.
		if from := s.describe(ctx, id); id != "" && !isMember && (from.Application != "" || imported[id]) {
			sources = append(sources, from)
		}
	}
	for _, from := range sources {
		if !s.MayThroughout(access.Read, governance.Scope{}) && (from.Application == "" || !s.May(access.Read, from.Application, from.Environment)) {
			return s.deny(at(job.Application, job.Environment), "read what %s imports or comes after", job.ID)
		}
	}
	return nil
}

// Submit adds a descriptor or a release.
func (d *Desk) Submit(ctx context.Context, sent *spec.Sent, options deploy.Options) (deploy.Submitted, error) {
	return submitting{d, access.Submit, options, true}.do(ctx, "submit", &store.Deployment{}, func(s *deploy.Service) (deploy.Submitted, error) {
		return s.SubmitSent(ctx, sent, d.HasSignIn(), options)
	})
}

// Promote takes what is live in one place, or a version of it, to another environment.
func (d *Desk) Promote(ctx context.Context, from deploy.Place, to, version string, options deploy.Options) (deploy.Submitted, error) {
	return submitting{d, access.Submit, options, false}.do(ctx, "promote", at(from.Application, to), func(s *deploy.Service) (deploy.Submitted, error) {
		if err := cmp.Or(d.need(access.DryRun, at(from.Application, to)), d.need(access.Read, at(from.Application, from.Environment))); err != nil {
			return deploy.Submitted{}, err
		}
		return s.Promote(ctx, from, to, version, options)
	})
}

// DeployAgain takes the artifact of a deployment that has succeeded to an environment.
func (d *Desk) DeployAgain(ctx context.Context, id, to string, options deploy.Options) (deploy.Submitted, error) {
	return submitting{d, access.Submit, options, false}.do(ctx, "promote", &store.Deployment{ID: id}, func(s *deploy.Service) (deploy.Submitted, error) {
		proof, err := d.open(ctx, access.Read, id)
		if err != nil {
			return deploy.Submitted{}, err
		}
		return s.DeployAgain(ctx, proof, to, options)
	})
}

// Rollback goes back to the version before, or to the one that is named.
func (d *Desk) Rollback(ctx context.Context, place deploy.Place, to string, options deploy.Options) (deploy.Submitted, error) {
	about := at(place.Application, place.Environment)
	return submitting{d, access.Rollback, options, false}.do(ctx, "rollback", about, func(s *deploy.Service) (deploy.Submitted, error) {
		action := access.Rollback
		if options.DryRun || options.Plan {
			action = access.DryRun
		}
		if err := d.need(action, about); err != nil {
			return deploy.Submitted{}, err
		}
		return s.Rollback(ctx, place, to, options)
	})
}

// Retry runs the batches of a failed deployment that have not succeeded.
func (d *Desk) Retry(ctx context.Context, id string, options deploy.Options) (deploy.Submitted, error) {
	return submitting{d, access.Submit, options, false}.do(ctx, "retry", d.describe(ctx, id), func(s *deploy.Service) (deploy.Submitted, error) {
		if _, err := d.open(ctx, access.Submit, id); err != nil {
			return deploy.Submitted{}, err
		}
		return s.Retry(ctx, id, options)
	})
}

// Realize submits what a dry run has tried.
func (d *Desk) Realize(ctx context.Context, id string, options deploy.Options) (deploy.Submitted, error) {
	return submitting{d, access.Submit, options, false}.do(ctx, "submit", d.describe(ctx, id), func(s *deploy.Service) (deploy.Submitted, error) {
		if _, err := d.open(ctx, access.Submit, id); err != nil {
			return deploy.Submitted{}, err
		}
		return s.Realize(ctx, id, options)
	})
}

// ErrWrongSum means that an upload does not have the hash that it was sent under.
var ErrWrongSum = errors.New("the content does not have this sha256")

// Upload stores an artifact, and returns its hash. If sum is not empty, it must be that.
func (d *Desk) Upload(ctx context.Context, sum string, content io.Reader) (_ string, err error) {
	defer d.audited(ctx, "upload", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.DryRun); err != nil {
		return "", err
	}
	if err := os.MkdirAll(d.service.Settings.Dir(), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(d.service.Settings.Dir(), ".upload-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil { // so that a kill leaves nothing behind
		return "", err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), content)
	found := hex.EncodeToString(hash.Sum(nil))
	if err != nil {
		return "", err
	} else if sum != "" && !strings.EqualFold(sum, found) {
		return "", fmt.Errorf("%w: it has %s", ErrWrongSum, found)
	}
	if err := d.service.Store.SaveUpload(ctx, found, file, size); err != nil {
		return "", err
	}
	act := store.Act{Actor: d.Actor, Action: "upload", Outcome: "success", Comment: fmt.Sprint(size, " bytes")}
	return found, d.service.Store.Write(ctx, func(t *store.Tx) error {
		return t.Audit(ctx, &store.Deployment{Artifact: spec.Artifact{SHA256: found}}, act)
	})
}
