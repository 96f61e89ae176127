package deploy

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/rollout"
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
	ReplaceNewer   bool // go ahead even if a later deploy has succeeded meanwhile
	OnlyCheck      bool // add nothing, and return the jobs
}

func (o Options) isDry() bool { return o.DryRun || o.Plan }

// Submitted is what a submission has come to: a deployment, or a schedule.
type Submitted struct {
	ID       string
	IsNew    bool // or else it was there already, and may have ended
	Schedule string
	Jobs     []*spec.Job // with OnlyCheck
	Warnings []string    // likewise
}

// A submission is deployments that are added together, or not at all.
type submission struct {
	id       string
	release  *spec.Release
	jobs     []*spec.Job
	unnamed  bool // its id is made up
	pinned   bool // its artifact has been deployed before, and is not fetched anew
	reverts  string
	promotes string
	schedule string
	retries  string
	policy   governance.Policy // as the settings are now
	stages   []rollout.Stage   // of a retry
	warnings map[*spec.Job][]string
}

func (sub *submission) warn(job *spec.Job, warnings ...string) {
	if sub.warnings == nil {
		sub.warnings = map[*spec.Job][]string{}
	}
	sub.warnings[job] = append(sub.warnings[job], warnings...)
}

// Submit checks a descriptor or a release and adds it to the state. Nothing is added if its id is
// known or, without an id, if the same deploy has not ended.
func (s *Service) Submit(ctx context.Context, path string, options Options) (Submitted, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Settings.CalledFrom, path)
		if fromTop, err := filepath.Rel(s.Settings.WorkDir, path); err == nil {
			path = fromTop
		}
	}
	return s.load(ctx, s.loader(&strict.Mistakes{}), path, options)
}

// SubmitSent is Submit for files that came over the network. If sealed, they may name nothing of this machine's.
func (s *Service) SubmitSent(ctx context.Context, sent *spec.Sent, sealed bool, options Options) (Submitted, error) {
	loader := s.loader(&strict.Mistakes{})
	loader.Sent, loader.Sealed = sent, sealed
	return s.load(ctx, loader, sent.Main, options)
}

func (s *Service) load(ctx context.Context, loader *spec.Loader, path string, options Options) (Submitted, error) {
	mistakes := loader.Mistakes
	job, release := loader.Load(path)
	switch {
	case release != nil && (len(release.Members) == 0 || slices.ContainsFunc(release.Members, lacksPlace)), job != nil && lacksPlace(job):
		return Submitted{}, mistakes.Err()
	case release != nil:
		return s.submit(ctx, &submission{release: release, jobs: release.Members}, options, mistakes)
	case job == nil:
		return Submitted{}, mistakes.Err()
	case job.Schedule.Cron == "" || options.isDry() || options.OnlyCheck:
		return s.submit(ctx, &submission{jobs: []*spec.Job{job}}, options, mistakes)
	}
	job.FreezeOverride = cmp.Or(options.FreezeOverride, job.FreezeOverride)
	if err := s.vet(ctx, job); err != nil {
		return Submitted{}, err
	}
	saved := *job // not pinned: each run takes the artifact that the source has then
	if err := cmp.Or(s.inspect(ctx, &submission{jobs: []*spec.Job{job}}, mistakes), mistakes.Err()); err != nil {
		return Submitted{}, err
	}
	name, err := s.saveSchedule(ctx, &saved)
	return Submitted{Schedule: name}, err
}

// lacksPlace reports whether a job's mistakes leave nothing to vet.
func lacksPlace(job *spec.Job) bool { return job.Application == "" || job.Environment == "" }

func (s *Service) vet(ctx context.Context, jobs ...*spec.Job) (err error) {
	for i := 0; i < len(jobs) && s.Vet != nil && err == nil; i++ {
		err = s.Vet(ctx, jobs[i], jobs)
	}
	return err
}

// check is submit without its effect.
func (s *Service) check(ctx context.Context, sub *submission, m *strict.Mistakes) (Submitted, error) {
	err := s.inspect(ctx, sub, m)
	checkTimes(sub, m)
	checked := Submitted{ID: sub.id, Jobs: sub.jobs, Warnings: []string{}}
	for _, job := range sub.jobs {
		why, failure := sub.refusal(ctx, s.Store.Reader, job)
		err = cmp.Or(err, failure)
		checked.Warnings = append(checked.Warnings, sub.warnings[job]...)
		if why != "" {
			checked.Warnings = append(checked.Warnings, job.ID+" would be refused: "+why)
		}
	}
	return checked, cmp.Or(err, m.Err())
}

func (s *Service) submit(ctx context.Context, sub *submission, options Options, m *strict.Mistakes) (Submitted, error) {
	if err := s.name(ctx, sub, options); err != nil {
		return Submitted{}, err
	}
	if err := s.vet(ctx, sub.jobs...); err != nil {
		return Submitted{}, err
	}
	// A typo must not hide the freeze that it stands in.
	now, err := settings.Load(s.Settings.World)
	if err != nil {
		return Submitted{}, refuse("nothing is submitted until %s is mended: %v", settings.File, err)
	}
	sub.policy = now.Governance
	if options.OnlyCheck {
		return s.check(ctx, sub, m)
	}
	var single *spec.Job
	if sub.release == nil {
		single = sub.jobs[0]
	}
	// A known deployment goes on as it was submitted, even if its files have changed since.
	if known, err := isKnown(ctx, s.Store.Reader, sub.id, single); known || err != nil {
		return Submitted{ID: sub.id}, err
	}
	if err := s.inspect(ctx, sub, m); err != nil {
		return Submitted{}, err
	}
	if twin, err := sub.twin(ctx, s.Store.Reader); twin != "" || err != nil {
		return Submitted{ID: twin}, err
	}
	checkTimes(sub, m)
	if err := m.Err(); err != nil {
		return Submitted{}, err
	}
	isNew, err := s.add(ctx, sub)
	return Submitted{ID: sub.id, IsNew: isNew}, err
}

// twin returns the deployment that a submission without an id resumes, or "".
func (sub *submission) twin(ctx context.Context, state store.Reader) (string, error) {
	if !sub.unnamed || sub.jobs[0].DryRun || sub.jobs[0].Artifact.SHA256 == "" {
		return "", nil
	}
	return unfinishedTwin(ctx, state, sub.jobs[0])
}

// add writes a submission, or only the record that governance refused it.
func (s *Service) add(ctx context.Context, sub *submission) (isNew bool, err error) {
	var refusals []error
	err = s.Store.Write(ctx, func(t *store.Tx) error {
		if twin, err := sub.twin(ctx, t.Reader); twin != "" || err != nil { // submitted in the same moment
			sub.id = twin
			return err
		}
		var fresh []*spec.Job
		for _, job := range sub.jobs {
			if known, err := isKnown(ctx, t.Reader, job.ID, job); err != nil {
				return err
			} else if known {
				continue
			}
			fresh = append(fresh, job)
			why, err := sub.refusal(ctx, t.Reader, job)
			if why != "" {
				refusals = append(refusals, &Refusal{Reason: job.ID + " is refused: " + why, Audited: true})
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
			if known, err := isKnown(ctx, t.Reader, sub.id, nil); known || err != nil {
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

func (sub *submission) refusal(ctx context.Context, state store.Reader, job *spec.Job) (string, error) {
	policy, err := state.WithFreezes(ctx, sub.policy)
	if job.DryRun || err != nil {
		return "", err
	}
	start := time.Now()
	if job.Schedule.At != "" {
		start = job.Schedule.Time()
	}
	if freeze := policy.Frozen(job.Application, job.Environment, nil, job.FreezeOverride != "", start); freeze != nil {
		return freeze.String() + " is in force", nil
	}
	if len(job.After) > 0 || job.Schedule.At != "" {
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
	d.Restores = job.Repeats
	d.Promotes = sub.promotes
	d.Schedule = sub.schedule
	d.Retries = sub.retries
	return d
}

func (s *Service) insert(ctx context.Context, t *store.Tx, sub *submission, job *spec.Job) error {
	d, work, act := s.recordOf(sub, job), &store.Work{Job: job, Stages: sub.stages}, store.Act{Actor: s.Actor, Action: "submit", Outcome: "success"}
	if job != nil {
		work.Rule = sub.policy.RuleFor(job.Application, job.Environment)
		if job.FreezeOverride != "" {
			act.Reason = "freeze override: " + job.FreezeOverride
		}
	}
	if sub.reverts != "" {
		act.Action = "rollback"
		act.Comment = "away from " + sub.reverts
	}
	if sub.promotes != "" {
		act.Action = "promote"
		act.Comment = "the artifact of " + sub.promotes
	}
	if sub.schedule != "" {
		act.Comment = "by the schedule " + sub.schedule
	}
	if sub.retries != "" {
		act.Action = "retry"
		act.Comment = "of " + sub.retries
	}
	if err := t.Insert(ctx, d, work); err != nil {
		return err
	}
	if sub.retries != "" {
		if err := carryOver(ctx, t, d); err != nil {
			return err
		}
	}
	if err := t.Audit(ctx, d, act); err != nil {
		return err
	}
	for i := 0; job != nil && i < len(job.Callbacks); i++ {
		if err := t.SaveSubscription(ctx, &store.Subscription{Deployment: d.ID, Number: i}); err != nil {
			return err
		}
	}
	return t.Warn(ctx, d.ID, sub.warnings[job])
}
