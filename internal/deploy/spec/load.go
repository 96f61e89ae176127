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
	Plugin  string            `json:"plugin"`
	Policy  string            `json:"policy"`
	Targets []Target          `json:"targets"`
	Params  map[string]string `json:"params"`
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
	Traffic strict.Unsupported `json:"traffic"`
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
	Schedule   strict.Unsupported `json:"schedule"`
	Callbacks  strict.Unsupported `json:"callbacks"`
	StepParams strict.Unsupported `json:"stepParams"`
}

type environment struct {
	common
	placement
	TargetsFrom  []From             `json:"targets_from"`
	ParamsFrom   map[string]From    `json:"params_from"`
	StepParams   strict.Unsupported `json:"step_params"`
	Tenancy      strict.Unsupported `json:"tenancy"`
	TenantParams strict.Unsupported `json:"tenant_params"`
}

// A Loader reads files, and notes what is wrong with them in Mistakes.
type Loader struct {
	WorkDir      string
	Environments string // the path template
	Mistakes     *strict.Mistakes
}

// Load reads a descriptor or a composed release. It returns neither if the file cannot be read as one.
func (l *Loader) Load(path string) (*Job, *Release) {
	text, err := strict.ReadFile(l.abs(path))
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
	job := &Job{
		ID: d.ID, Application: d.Application, Environment: d.Environment, Artifact: d.Artifact, PostTest: d.PostTest.HTTP,
		After: d.After, AfterTimeout: cmp.Or(d.AfterTimeout, 24*time.Hour), DryRun: d.DryRun, FreezeOverride: strings.TrimSpace(d.FreezeOverride),
		Secrets: map[string]string{}, Params: map[string]string{}, ParamsFrom: map[string]From{},
		Imports: map[string]Import{}, Exports: map[string]Export{},
		origins: map[string]origin{"": {doc, ""}},
	}
	d.check(doc)
	job.Artifact.SHA256 = strings.ToLower(job.Artifact.SHA256)
	if source := strings.TrimPrefix(d.Artifact.Source, "file://"); source != "" && !strings.Contains(source, "://") {
		job.Artifact.Source = l.beside(path, source)
	}
	if enabled, set := d.Steps["post-test"]; set && !enabled {
		job.PostTest = nil
	}
	m := merger{Loader: l, job: job}
	missing, readable := m.environment(&d)
	m.doc = doc
	m.add(d.common, d.Deploy.placement, "deploy.")
	m.addFrom(d.Deploy.TargetsFrom, "deploy.targetsFrom", d.Deploy.ParamsFrom, "deploy.paramsFrom")
	m.decideOnFailure()
	if readable {
		job.check(l.Mistakes, missing)
	}
	return job
}
