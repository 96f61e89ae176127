package deploy

import (
	"context"
	"time"

	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/chain"
	"fixpoint/internal/deploy/confine"
	"fixpoint/internal/deploy/health"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/deploy/workflow"
)

// inspect pins each job to its artifact, and notes what else can be known to be wrong before any host is touched.
func (s *Service) inspect(ctx context.Context, sub *submission, m *strict.Mistakes) error {
	runs, err := confine.NewRunner(s.Settings, workflow.NewID())
	if err != nil {
		return err
	}
	defer runs.Close()
	for _, job := range sub.jobs {
		// With PostgreSQL only the workers have the secrets, and an earlier deploy may yet make one.
		asWorker := !s.Settings.IsShared() && len(job.After) == 0
		s.checkSettings(job, m)
		if asWorker {
			s.checkSecrets(ctx, job, m)
		}
		if job.Artifact.CanBeFetched() {
			s.checkArtifact(ctx, runs, sub, job, m)
		}
		checkTargets(ctx, runs, job, asWorker, m)
		if sub.release != nil && job.Schedule.Cron != "" {
			m.At(job.Pos("schedule"), "a member of a release cannot repeat")
		}
	}
	return nil
}

func (s *Service) checkArtifact(ctx context.Context, runs *confine.Runner, sub *submission, job *spec.Job, m *strict.Mistakes) {
	var err error
	if !sub.pinned {
		err = runs.Fetch(ctx, job)
	}
	if err == nil {
		err = runs.Inspect(ctx, job, m)
	}
	if sub.pinned {
		if err != nil && !s.Settings.IsShared() { // workers have caches of their own
			m.At(job.Pos("artifact.source"), "the artifact of %s: %v", job.Artifact.Label(), err)
		}
		return
	}
	if err != nil {
		m.At(job.Pos("artifact.source"), "%v", err)
	} else if folder, err := artifact.ReadFolder(job.Artifact.Source, "", nil); err == nil && !job.Artifact.IsGit() {
		sub.warn(job, folder.Warnings()...)
	}
}

// checkTargets lays out the targets that are known by now.
func checkTargets(ctx context.Context, runs *confine.Runner, job *spec.Job, asWorker bool, m *strict.Mistakes) {
	sources := map[string]chain.Source{}
	for name, source := range job.Imports {
		if source.Terraform != "" && len(job.After) == 0 { // else an earlier deploy may yet write the file
			sources[name] = chain.Terraform(source.Terraform)
		}
	}
	chain.Apply(job, sources, m)
	laid := *job // the worker reads an inventory for itself, when the time has come
	if job.Inventory != nil && asWorker && len(job.ParamsFrom) == 0 && m.Err() == nil {
		if _, err := runs.ReadInventory(ctx, &laid); err != nil {
			m.At(job.Pos("inventory"), "%v", err)
		}
	}
	if len(laid.TargetsFrom) == 0 && len(laid.Targets) > 0 {
		rollout.Lay(&laid, m)
	}
	if err := health.CheckAlerts(&laid); err != nil {
		m.At(job.Pos("rollout.health.alerts.blockOn"), "%v", err)
	}
}

func (s *Service) checkSettings(job *spec.Job, m *strict.Mistakes) {
	if r, urls := job.Rollout, s.Settings.Rollout; r != nil && urls.PrometheusURL == "" {
		if len(r.Health.Metrics) > 0 {
			m.At(job.Pos("rollout.health.metrics"), "metrics need rollout.prometheus_url in %s", settings.File)
		}
		if len(r.Health.Alerts.BlockOn) > 0 && urls.AlertmanagerURL == "" {
			m.At(job.Pos("rollout.health.alerts"), "alerts need rollout.alertmanager_url or rollout.prometheus_url in %s", settings.File)
		}
	}
	for _, callback := range job.Callbacks {
		if err := s.Settings.Callbacks.Admit(callback.URL); err != nil && spec.CheckURL(callback.URL) == nil {
			m.At(job.Pos("callbacks."+callback.URL), "%v", err)
		}
	}
}

func (s *Service) checkSecrets(ctx context.Context, job *spec.Job, m *strict.Mistakes) {
	names := job.SecretNames()
	for _, callback := range job.Callbacks {
		names = append(names, callback.Auth.Secret)
	}
	if job.Pool != nil {
		names = append(names, job.Pool.Settings.CredentialsSecret, job.Pool.Settings.TokenSecret)
	}
	resolver := s.Settings.Secrets(job.ID)
	for _, name := range names {
		if ref := job.Secrets[name]; secrets.CheckRef(ref) == nil {
			if _, err := resolver.Resolve(ctx, ref); err != nil {
				m.At(job.Pos("secrets."+name), "the secret %s: %v", name, err)
			}
		}
	}
}

func checkTimes(sub *submission, m *strict.Mistakes) {
	for _, job := range sub.jobs {
		if at := job.Schedule.Time(); !at.IsZero() && at.Before(time.Now()) {
			m.At(job.Pos("schedule.at"), "schedule.at has passed")
		}
	}
}
