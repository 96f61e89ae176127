package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fixpoint/internal/core/fault"
	"fixpoint/internal/deploy/strict"
)

const apiVersion = "manent/v1"

type secret struct {
	Name string `json:"name"`
	Ref  string `json:"ref"`
}

// placement is what a descriptor has under deploy, and an environment at its top.
type placement struct {
	Plugin    string            `json:"plugin"`
	Policy    string            `json:"policy"`
	Targets   []Target          `json:"targets"`
	Params    map[string]string `json:"params"`
	Inventory string            `json:"inventory"`
	Limit     string            `json:"limit"`
}

// common is what both files have at their top.
type common struct {
	Secrets  []secret          `json:"secrets"`
	Rollout  *Rollout          `json:"rollout"`
	Imports  map[string]Import `json:"imports"`
	Exports  map[string]Export `json:"exports"`
	Rollback struct {
		Enabled *bool              `json:"enabled"`
		On      strict.Unsupported `json:"on"`
		Locator strict.Unsupported `json:"locator"`
	} `json:"rollback"`
	Callbacks []Callback `json:"callbacks"`
}

type descriptor struct {
	common
	APIVersion  string   `json:"apiVersion"`
	ID          string   `json:"id"`
	Application string   `json:"application"`
	Environment string   `json:"environment"`
	Artifact    Artifact `json:"artifact"`
	Deploy      struct {
		placement
		TargetsFrom []From          `json:"targetsFrom"`
		ParamsFrom  map[string]From `json:"paramsFrom"`
	} `json:"deploy"`
	After          []string      `json:"after"`
	AfterTimeout   time.Duration `json:"afterTimeout"`
	DryRun         bool          `json:"dryRun"`
	FreezeOverride string        `json:"freezeOverride"`
	PostTest       struct {
		HTTP []Probe `json:"http"`
	} `json:"postTest"`
	Steps      map[string]bool    `json:"steps"`
	Tenant     strict.Unsupported `json:"tenant"`
	Tenants    strict.Unsupported `json:"tenants"`
	Schedule   Schedule           `json:"schedule"`
	Traffic    strict.Unsupported `json:"traffic"`
	StepParams strict.Unsupported `json:"stepParams"`
}

type environment struct {
	common
	placement
	TargetsFrom []From          `json:"targets_from"`
	ParamsFrom  map[string]From `json:"params_from"`
	Traffic     struct {
		Pool   *Pool              `json:"pool"`
		Router strict.Unsupported `json:"router"`
	} `json:"traffic"`
	StepParams   strict.Unsupported `json:"step_params"`
	Tenancy      strict.Unsupported `json:"tenancy"`
	TenantParams strict.Unsupported `json:"tenant_params"`
}

// A Loader reads files, and notes what is wrong with them in Mistakes.
type Loader struct {
	WorkDir      string
	Environments string // the path template
	Mistakes     *strict.Mistakes
	Sent         *Sent
	// Sealed keeps a descriptor from naming targets, secrets and files.
	Sealed bool
}

// Load reads a descriptor or a composed release. It returns neither if the file cannot be read as one.
func (l *Loader) Load(path string) (*Job, *Release) {
	text, err := l.read(path)
	if err != nil {
		l.Mistakes.At(fault.Pos{}, "%v", err)
		return nil, nil
	}
	var head struct {
		Kind    string     `json:"kind"`
		Deploys []struct{} `json:"deploys"`
	}
	strict.Parse(text, path, &head, &strict.Mistakes{})
	if head.Kind != "" || head.Deploys != nil {
		return nil, l.release(text, path)
	}
	job := l.job(text, path)
	if job != nil {
		job.checkImportsAreAwaited(l.Mistakes)
	}
	return job, nil
}

func (l *Loader) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.WorkDir, path)
}

// beside makes a path absolute, from the folder of the file that names it if it is there, and
// else from the working folder.
func (l *Loader) beside(file, path string) string {
	near := filepath.Join(filepath.Dir(l.abs(file)), path)
	if _, err := os.Stat(near); err == nil && !filepath.IsAbs(path) {
		return near
	}
	return l.abs(path)
}

func (l *Loader) job(text []byte, path string) *Job {
	var d descriptor
	doc := strict.Parse(text, path, &d, l.Mistakes)
	if doc == nil {
		return nil
	}
	l.Sent.takeUpload(doc, &d.Artifact)
	if l.Sealed && !d.checkSealed(doc) {
		return nil
	}
	job := newJob(d.Application, d.Environment, d.Artifact)
	job.ID = d.ID
	job.PostTest = d.PostTest.HTTP
	job.After = d.After
	job.AfterTimeout = cmp.Or(d.AfterTimeout, job.AfterTimeout)
	job.DryRun = d.DryRun
	job.FreezeOverride = strings.TrimSpace(d.FreezeOverride)
	job.Schedule = d.Schedule
	job.origins[""] = origin{doc, ""}
	d.check(doc)
	job.Artifact.SHA256 = strings.ToLower(job.Artifact.SHA256)
	job.Artifact.Source = l.source(path, d.Artifact)
	if enabled, set := d.Steps["post-test"]; set && !enabled {
		job.PostTest = nil
	}
	m := merger{Loader: l, job: job}
	missing, readable := m.environment()
	m.doc = doc
	m.add(d.common, d.Deploy.placement, "deploy.")
	m.addFrom(d.Deploy.TargetsFrom, "deploy.targetsFrom", d.Deploy.ParamsFrom, "deploy.paramsFrom")
	m.decideOnFailure()
	job.Own = m.own()
	if readable {
		job.check(l.Mistakes, missing)
	}
	return job
}

func newJob(application, environment string, artifact Artifact) *Job {
	return &Job{
		Application: application, Environment: environment, Artifact: artifact, AfterTimeout: 24 * time.Hour,
		Secrets: map[string]string{}, Params: map[string]string{}, ParamsFrom: map[string]From{},
		Imports: map[string]Import{}, Exports: map[string]Export{}, origins: map[string]origin{},
	}
}

// source makes an artifact's source absolute, if it is on this machine.
func (l *Loader) source(file string, a Artifact) string {
	rest, marked := strings.CutPrefix(a.Source, "git+")
	rest = strings.TrimPrefix(rest, "file://")
	host, _, hasColon := strings.Cut(rest, ":")
	overSSH := a.IsGit() && hasColon && !strings.Contains(host, "/")
	switch {
	case rest == "" || rest == Uploaded || strings.Contains(rest, "://") || overSSH:
		return a.Source
	case marked:
		return "git+" + l.beside(file, rest)
	}
	return l.beside(file, rest)
}
