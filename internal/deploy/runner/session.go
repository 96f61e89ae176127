package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/filelock"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/plan"
	"fixpoint/internal/project"
	"fixpoint/internal/run"
	"fixpoint/internal/run/hold"
	"fixpoint/internal/run/watch"
)

// A session is one run's world: its folder, secrets, project and connections.
type session struct {
	*Runner
	Request
	params  spec.Params
	result  *Result
	dir     string
	root    string            // of the unpacked project
	secrets map[string]string // values, by name
	hidden  *secret.Registry  // those values, and all that its runs learn to be secret
	spec    run.Spec
	run     *run.Run
	watcher watcher
	planner plan.Collector

	keyring    vault.Keyring
	hostsFrom  string // see findInventory
	passwords  *passwordFiles
	series     run.Series
	innerRoots []string       // of the sessions that have planned for this one
	record     *hold.Recorder // for a saved plan
	also       event.Sink     // which is then told of the events

	failure atomic.Pointer[error] // see fail
}

// scope starts with the owner.
func (s *session) scope() string { return strings.TrimSuffix(s.Owner+"/"+s.Scope, "/") }

func (s *session) unpacked() string { return filepath.Join(s.dir, "project") }

// book is the playbook that the request is for.
func (s *session) book() string {
	if s.Undo {
		return s.params.RollbackPlaybook
	}
	return s.params.Playbook
}

func (s *session) playbook(name string) string { return filepath.Join(s.root, name) }

// fail returns err, and makes it the run's outcome even if the playbook should pass over it.
func (s *session) fail(err error) error {
	s.failure.CompareAndSwap(nil, &err)
	return err
}

func (s *session) open(ctx context.Context) (err error) {
	if err := s.cache.Unpack(ctx, s.Job.Artifact, s.unpacked()); err != nil {
		return err
	}
	s.root, err = artifact.Root(s.unpacked(), s.params.Playbook)
	if err != nil {
		return err
	}
	s.secrets, err = resolveSecrets(ctx, s.settings.Secrets(s.scope()), s.Job)
	if err != nil {
		return err
	}
	s.hidden.Values().AddAnyLength(slices.Collect(maps.Values(s.secrets))...)
	cfg, err := s.configure(ctx)
	if err != nil {
		return err
	}
	// Variables written in the job's own files may be templates, as extra variables are.
	written, err := json.Marshal(s.params.Vars)
	if err != nil {
		return err
	}
	s.spec = run.Spec{Kind: s.kind(), Secrets: s.hidden, Series: &s.series, Inputs: project.Inputs{
		Config: cfg, Keyring: s.keyring, ExtraVars: []string{string(written)}, ExtraData: s.plainVars(),
		Dir: filepath.Dir(s.playbook(s.params.Playbook)),
	}}
	if s.Memory != nil {
		if err := s.openMemory(ctx); err != nil {
			return err
		}
	}
	if s.Held != nil {
		s.spec.Hold = s.Held.Guard(nil, false) // the Memory has what an earlier try has set off
	}
	s.spec.Record = s.record
	if s.also != nil {
		return s.openRun(ctx, nil, s.also)
	}
	if s.Job.Plan {
		return s.openRun(ctx, nil, &s.planner)
	}
	return s.openRun(ctx, nil)
}

func (s *session) openMemory(ctx context.Context) (err error) {
	s.passwords = &passwordFiles{session: s}
	s.spec.WritePassword = func(path, text string, replace bool) error { return s.passwords.write(ctx, path, text, replace) }
	if err := s.passwords.restore(ctx); err != nil {
		return err
	}
	s.spec.Memory, err = s.recall(ctx)
	return err
}

func (s *session) kind() run.Kind {
	switch {
	case s.Job.Plan:
		return run.Plan
	case s.Job.DryRun:
		return run.Check
	}
	return run.Live
}

// openRun starts afresh, with no facts or results, on the connections that are open.
func (s *session) openRun(ctx context.Context, watching *watch.Options, more ...event.Sink) error {
	s.spec.Watch = watching
	s.watcher.coverage.dry = s.spec.Kind != run.Live
	sinks := append(event.Sinks{&s.watcher}, more...)
	if s.Log != nil {
		sinks = append(sinks, logger{s})
	}
	opened, err := run.Open(ctx, s.spec, sinks)
	if err != nil {
		return err
	}
	s.closeRun()
	s.run = opened
	others, err := s.shapeInventory(ctx, opened.Project, spec.Hosts(s.Targets))
	if len(s.Targets) > 0 && len(others) > 0 {
		opened.Project.Vars.MissingVars = s.learntByOthers(ctx, others)
		opened.Project.Vars.MissingFacts = s.factsOfOthers(ctx, opened, others)
	}
	return err
}

func (s *session) closeRun() {
	if s.run != nil {
		s.run.Close()
	}
}

func (s *session) close() {
	s.closeRun()
	s.series.Close()
	if s.passwords != nil {
		s.passwords.close()
	}
	filelock.RemoveAll(s.dir)
}

// resolveSecrets returns the values of the secrets that a run of the job needs.
func resolveSecrets(ctx context.Context, resolver *secrets.Resolver, job *spec.Job) (values map[string]string, err error) {
	values = map[string]string{}
	for _, name := range job.SecretNames() {
		values[name], err = resolver.Resolve(ctx, job.Secrets[name])
		if err != nil {
			return nil, fmt.Errorf("the secret %s: %w", name, err)
		}
	}
	return values, nil
}

func (s *session) configure(ctx context.Context) (*config.Config, error) {
	if err := errors.Join(os.Mkdir(s.home(), 0o700), os.Mkdir(filepath.Join(s.dir, "tmp"), 0o700)); err != nil {
		return nil, err
	}
	cfg, err := s.readConfig()
	if err != nil {
		return nil, err
	}
	if err := s.applyParams(cfg); err != nil {
		return nil, err
	}
	var source string
	source, s.hostsFrom, err = s.findInventory(ctx, cfg)
	if err != nil {
		return nil, err
	}
	cfg.Inventory.Sources = []string{source}
	if s.params.Galaxy {
		return cfg, s.installRequirements(ctx, cfg)
	}
	return cfg, nil
}

// plainVars are the variables that are never rendered.
func (s *session) plainVars() *value.Dict {
	job := s.Job
	vars := value.NewDict("manent_deployment", job.ID, "manent_tenant", "", "manent_application", job.Application,
		"manent_environment", job.Environment, "manent_artifact", job.Artifact.Name, "manent_version", job.Artifact.Version,
		"manent_sha256", job.Artifact.SHA256, "manent_marker", s.markerVars())
	if s.Undo {
		previous := cmp.Or(s.Previous, &spec.Job{}).Artifact
		vars.Update(value.NewDict("manent_previous_version", previous.Version, "manent_previous_sha256", previous.SHA256))
	}
	for name, text := range s.params.ImportedVars {
		vars.Set(name, text)
	}
	for name, secret := range s.params.SecretVars {
		vars.Set(name, s.secrets[secret])
	}
	return vars
}

// play runs the playbook at a path, and sets the result's hosts.
func (s *session) play(ctx context.Context, name string) error {
	book, err := s.run.Load(name)
	if err != nil {
		return err
	}
	s.result.Touched = true
	status, err := s.run.Playbook(ctx, book)
	err = cmp.Or(ctx.Err(), err)
	if err == nil {
		s.result.Hosts = s.hosts()
	}
	if failure := s.failure.Load(); failure != nil {
		return *failure
	} else if err != nil {
		return err
	}
	var failed []string
	for _, host := range s.result.Hosts {
		if host.Failed+host.Unreachable > 0 {
			failed = append(failed, host.Host)
		}
	}
	switch {
	case status == run.StatusOK && len(failed) == 0:
		return nil
	case s.spec.Hold != nil && len(s.spec.Hold.Stopped()) > 0:
		return fmt.Errorf("%s stopped at a change outside the approved plan", strings.Join(s.spec.Hold.Stopped(), ", "))
	case s.watcher.mistaken:
		return fmt.Errorf("the project has a mistake, which failed %s", strings.Join(failed, ", "))
	}
	return fmt.Errorf("%wthe playbook failed on %s", errPassing, strings.Join(failed, ", "))
}
