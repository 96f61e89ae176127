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

	"fixpoint/internal/core/event"
	"fixpoint/internal/core/secret"
	"fixpoint/internal/core/value"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/load/config"
	"fixpoint/internal/load/vault"
	"fixpoint/internal/plan"
	"fixpoint/internal/project"
	"fixpoint/internal/run"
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

	series run.Series
}

func (s *session) open(ctx context.Context) (err error) {
	unpacked := filepath.Join(s.dir, "project")
	if err := s.cache.Unpack(ctx, s.Job.Artifact.Source, s.Job.Artifact.SHA256, unpacked); err != nil {
		return err
	}
	s.root, err = artifact.Root(unpacked, s.params.Playbook)
	if err != nil {
		return err
	}
	s.secrets, err = resolveSecrets(ctx, s.settings.Secrets(), s.Job, s.params)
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
	bookDir := filepath.Dir(filepath.Join(s.root, s.params.Playbook))
	s.spec = run.Spec{
		Kind: s.kind(), Secrets: s.hidden, Series: &s.series,
		Inputs: project.Inputs{Config: cfg, ExtraVars: []string{string(written)}, ExtraData: s.plainVars(), Dir: bookDir},
	}
	if name := s.params.VaultPasswordSecret; name != "" {
		s.spec.Keyring.Secrets = []vault.Secret{{ID: vault.DefaultID, Password: strings.TrimSpace(s.secrets[name])}}
	}
	if s.Job.Plan {
		return s.openRun(ctx, nil, &s.planner)
	}
	return s.openRun(ctx, nil)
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
	opened, err := run.Open(ctx, s.spec, append(event.Sinks{&s.watcher}, more...))
	if err != nil {
		return err
	}
	s.closeRun()
	s.run = opened
	return nil
}

func (s *session) closeRun() {
	if s.run != nil {
		s.run.Close()
	}
}

// resolveSecrets returns the values of the secrets that params name.
func resolveSecrets(ctx context.Context, resolver *secrets.Resolver, job *spec.Job, params spec.Params) (values map[string]string, err error) {
	values = map[string]string{}
	for _, name := range params.SecretNames() {
		values[name], err = resolver.Resolve(ctx, job.Secrets[name])
		if err != nil {
			return nil, fmt.Errorf("the secret %s: %w", name, err)
		}
	}
	return values, nil
}

// configure makes settings that owe nothing to any ansible.cfg, or to the worker's environment.
func (s *session) configure(ctx context.Context) (*config.Config, error) {
	home, temp, hosts := filepath.Join(s.dir, "home"), filepath.Join(s.dir, "tmp"), filepath.Join(s.dir, "inventory.json")
	world := config.World{WorkDir: s.root, Environ: []string{"HOME=" + home, "TMPDIR=" + temp}}
	for _, name := range []string{"PATH", "TZ", "LANG"} {
		if text, ok := s.settings.LookupEnv(name); ok {
			world.Environ = append(world.Environ, name+"="+text)
		}
	}
	if err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temp, 0o700), os.WriteFile(hosts, inventory(s.Targets), 0o600)); err != nil {
		return nil, err
	}
	// Settings are read from a larger environment than the run gets to see.
	settings := []string{"ANSIBLE_PYTHON_INTERPRETER=auto_silent", "ANSIBLE_INVENTORY_UNPARSED_FAILED=true", "ANSIBLE_HOST_PATTERN_MISMATCH=ignore"}
	cfg, err := config.LoadFile(config.World{WorkDir: s.root, Environ: append(settings, world.Environ...)}, "")
	if err != nil {
		return nil, err
	}
	cfg.World, cfg.Inventory.Sources = world, []string{hosts}
	cfg.Forks, cfg.RunTags, cfg.SkipTags = cmp.Or(s.params.Forks, cfg.Forks), s.params.Tags, s.params.SkipTags
	cfg.Become.Enabled = s.params.Become
	cfg.CollectionsPaths = append(filepath.SplitList(s.settings.CollectionsPath), cfg.CollectionsPaths...)
	cfg.Connection.HostKeyChecking = !s.settings.InsecureIgnoreHostKey
	cfg.Connection.SSHArgs = knownHostsOption(s.settings)
	if name := s.params.SSHKeySecret; name != "" {
		cfg.Connection.PrivateKey = strings.ReplaceAll(s.secrets[name], "\r\n", "\n") + "\n" // in memory only
	}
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

// play runs a playbook of the project, and sets the result's hosts.
func (s *session) play(ctx context.Context, name string) error {
	book, err := s.run.Load(name)
	if err != nil {
		return err
	}
	s.result.Touched = true
	status, err := s.run.Playbook(ctx, book)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return err
	}
	s.result.Hosts = s.hosts()
	var failed []string
	for _, host := range s.result.Hosts {
		if host.Failed+host.Unreachable > 0 {
			failed = append(failed, host.Host)
		}
	}
	switch {
	case status == run.StatusOK && len(failed) == 0:
		return nil
	case s.watcher.mistaken:
		return fmt.Errorf("the project has a mistake, which failed %s", strings.Join(failed, ", "))
	}
	return fmt.Errorf("%wthe playbook failed on %s", errPassing, strings.Join(failed, ", "))
}
