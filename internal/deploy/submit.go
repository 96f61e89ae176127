package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/health"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/workflow"
)

// Options are what the command line adds to a file.
type Options struct {
	DryRun, Plan   bool
	FreezeOverride string
}

// A submission is deployments that are added together, or not at all.
type submission struct {
	id       string
	release  *spec.Release
	jobs     []*spec.Job
	reverts  string
	warnings map[string][]string // by job
}

// Submit checks a descriptor or a release and adds it to the state. If its id is known, nothing is
// added, and isNew is false.
func (s *Service) Submit(ctx context.Context, path string, options Options) (id string, isNew bool, err error) {
	var mistakes strict.Mistakes
	loader := spec.Loader{WorkDir: s.Settings.WorkDir, Environments: s.Settings.Environments, Mistakes: &mistakes}
	job, release := loader.Load(path)
	if job == nil && release == nil {
		return "", false, mistakes.Err()
	}
	sub := &submission{release: release, jobs: []*spec.Job{job}, warnings: map[string][]string{}}
	if release != nil {
		sub.jobs = release.Members
	}
	if err := sub.name(options); err != nil {
		return "", false, err
	}
	// A known deployment goes on as it was submitted, even if its files have changed since.
	if known, err := s.isKnown(ctx, s.Store.Reader, sub.id, job); known || err != nil {
		return sub.id, false, err
	}
	if err := s.inspect(ctx, sub, &mistakes); err != nil {
		return "", false, err
	}
	isNew, err = s.add(ctx, sub)
	return sub.id, isNew, err
}

func newID(job *spec.Job, kind string) string {
	return fmt.Sprintf("%.40s-%.40s-%s%s-%.4s", job.Application, job.Environment, kind, time.Now().UTC().Format("20060102-150405"), workflow.NewID())
}

// name applies the options, and settles every id.
func (sub *submission) name(options Options) error {
	isDry := func(job *spec.Job) bool { return job.DryRun }
	options.DryRun = options.DryRun || options.Plan
	if !options.DryRun && slices.ContainsFunc(sub.jobs, isDry) {
		options.DryRun = true
		if slices.ContainsFunc(sub.jobs, func(job *spec.Job) bool { return !job.DryRun }) {
			return errors.New("only some members of the release have dryRun: set it on all or none, or pass --dry-run")
		}
	}
	suffix := ""
	if options.Plan {
		suffix = ".dry-run.plan"
	} else if options.DryRun {
		suffix = ".dry-run"
	}
	members := map[string]bool{}
	for _, job := range sub.jobs {
		members[job.ID] = true
		if job.ID == "" {
			job.ID = newID(job, "")
		}
	}
	for _, job := range sub.jobs {
		job.ID += suffix
		job.DryRun = options.DryRun
		job.Plan = options.Plan
		sub.id = job.ID
		if options.FreezeOverride != "" {
			job.FreezeOverride = options.FreezeOverride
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
	if sub.release != nil {
		sub.id = sub.release.ID + suffix
	}
	return nil
}

// isKnown reports whether id has been submitted. It must then be for the same job, or a release if job is nil.
func (s *Service) isKnown(ctx context.Context, state store.Reader, id string, job *spec.Job) (bool, error) {
	d, err := state.Get(ctx, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	case job == nil && d.Members != nil:
		return true, nil
	case d.Members != nil:
		return true, fmt.Errorf("the id %s is taken by a release: choose a new one", id)
	case job == nil || !isDeployOf(d, job):
		return true, fmt.Errorf("the id %s is taken by the deploy of %s %s (sha256 %s) to %s/%s: choose a new one",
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

// inspect finds what else can be known to be wrong before any host is touched.
func (s *Service) inspect(ctx context.Context, sub *submission, m *strict.Mistakes) error {
	runs, err := runner.New(s.Settings, workflow.NewID())
	if err != nil {
		return err
	}
	defer runs.Close()
	for _, job := range sub.jobs {
		sources := map[string]chain.Source{}
		for name, source := range job.Imports {
			if source.Terraform != "" && len(job.After) == 0 { // else an earlier deploy may yet write the file
				sources[name] = chain.Terraform(source.Terraform)
			}
		}
		chain.Apply(job, sources, m)
		inBatches := job.Rollout != nil
		if len(job.TargetsFrom) == 0 && len(job.Targets) > 0 {
			inBatches = len(rollout.Batches(rollout.Lay(job, m)...)) > 1
		}
		s.checkNeeds(ctx, job, m)
		if err := health.CheckAlerts(job); err != nil {
			m.At(job.Pos("rollout.health.alerts.blockOn"), "%v", err)
		}
		if !job.Artifact.CanBeFetched() {
			continue
		}
		batchBound := runs.Inspect(ctx, job, m)
		if inBatches {
			sub.warnings[job.ID] = batchBound
		}
		// A source that is no folder has no such warnings, and Inspect has reported one that cannot be packed.
		if folder, err := artifact.ReadFolder(job.Artifact.Source, "", nil); err == nil {
			sub.warnings[job.ID] = append(sub.warnings[job.ID], folder.Warnings()...)
		}
	}
	return m.Err()
}

// checkNeeds holds a job against the settings and, where this process is the worker, its secrets.
func (s *Service) checkNeeds(ctx context.Context, job *spec.Job, m *strict.Mistakes) {
	if r, urls := job.Rollout, s.Settings.Rollout; r != nil && urls.PrometheusURL == "" {
		if len(r.Health.Metrics) > 0 {
			m.At(job.Pos("rollout.health.metrics"), "metrics need rollout.prometheus_url in %s", settings.File)
		}
		if len(r.Health.Alerts.BlockOn) > 0 && urls.AlertmanagerURL == "" {
			m.At(job.Pos("rollout.health.alerts"), "alerts need rollout.alertmanager_url or rollout.prometheus_url in %s", settings.File)
		}
	}
	if s.Settings.IsShared() || len(job.After) > 0 { // an earlier deploy may yet make the secret
		return
	}
	resolver := s.Settings.Secrets()
	for _, name := range job.ParseParams(m).SecretNames() {
		if ref := job.Secrets[name]; secrets.CheckRef(ref) == nil {
			if _, err := resolver.Resolve(ctx, ref); err != nil {
				m.At(job.Pos("secrets."+name), "the secret %s: %v", name, err)
			}
		}
	}
}

// add writes a submission, or only the record that governance refused it.
func (s *Service) add(ctx context.Context, sub *submission) (isNew bool, err error) {
	var refusals []error
	err = s.Store.Write(ctx, func(t *store.Tx) error {
		var fresh []*spec.Job
		for _, job := range sub.jobs {
			if known, err := s.isKnown(ctx, t.Reader, job.ID, job); err != nil {
				return err
			} else if known {
				continue
			}
			fresh = append(fresh, job)
			why, err := s.refusal(ctx, t.Reader, job)
			if why != "" {
				refusals = append(refusals, fmt.Errorf("%s is refused: %s", job.ID, why))
				err = t.Audit(ctx, s.recordOf(sub, job), store.Act{Actor: s.Actor, Action: "submit", Outcome: "denied", Reason: why})
			}
			if err != nil {
				return err
			}
		}
		if len(refusals) > 0 {
			return nil
		}
		isNew = len(fresh) > 0
		if sub.release != nil {
			if known, err := s.isKnown(ctx, t.Reader, sub.id, nil); known || err != nil {
				return err
			}
			fresh, isNew = append([]*spec.Job{nil}, fresh...), true
		}
		for _, job := range fresh {
			if err := s.insert(ctx, t, sub, job); err != nil {
				return err
			}
		}
		return nil
	})
	return isNew, errors.Join(append(refusals, err)...)
}

func (s *Service) refusal(ctx context.Context, state store.Reader, job *spec.Job) (string, error) {
	policy := s.Settings.Governance
	if job.DryRun {
		return "", nil
	}
	if freeze := policy.Frozen(job.Application, job.Environment, nil, job.FreezeOverride != "", time.Now()); freeze != nil {
		return freeze.String() + " is in force", nil
	}
	if len(job.After) > 0 {
		return "", nil // it may be waiting for the deploy that `requires` asks for, so the worker checks later
	}
	return workflow.Unproven(ctx, state, job, policy.RuleFor(job.Application, job.Environment))
}

// recordOf returns the record of a job or, for nil, of the release.
func (s *Service) recordOf(sub *submission, job *spec.Job) *store.Deployment {
	d := &store.Deployment{ID: sub.id, Status: store.Queued, SubmittedBy: s.Actor, SubmittedAt: time.Now().UTC(), Reverts: sub.reverts}
	if job == nil {
		for _, member := range sub.jobs {
			d.Members = append(d.Members, member.ID)
			d.DryRun = member.DryRun
		}
		d.OnFailure = sub.release.OnFailure
		return d
	}
	if sub.release != nil {
		d.Release = sub.id
	}
	d.ID = job.ID
	d.Application = job.Application
	d.Environment = job.Environment
	d.Artifact = job.Artifact
	d.DryRun = job.DryRun
	d.OnFailure = job.OnFailure
	return d
}

func (s *Service) insert(ctx context.Context, t *store.Tx, sub *submission, job *spec.Job) error {
	d, work, act := s.recordOf(sub, job), &store.Work{Job: job}, store.Act{Actor: s.Actor, Action: "submit", Outcome: "success"}
	if job != nil {
		work.Rule = s.Settings.Governance.RuleFor(job.Application, job.Environment)
		if job.FreezeOverride != "" {
			act.Reason = "freeze override: " + job.FreezeOverride
		}
	}
	if sub.reverts != "" {
		act.Action = "rollback"
		act.Comment = "away from " + sub.reverts
	}
	if err := t.Insert(ctx, d, work); err != nil {
		return err
	}
	if err := t.Audit(ctx, d, act); err != nil {
		return err
	}
	return t.Warn(ctx, d.ID, sub.warnings[d.ID])
}
