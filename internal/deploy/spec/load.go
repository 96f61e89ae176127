package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/fault"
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

// Load reads a descriptor or a composed release. It returns one or, for a hopeless file, neither.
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
	if strict.Parse(text, path, &head, &strict.Mistakes{}); head.Kind != "" || head.Deploys != nil {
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
		Secrets: map[string]string{}, Params: map[string]string{}, ParamsFrom: map[string]From{}, Imports: map[string]Import{}, Exports: map[string]Export{},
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

// A merger adds one file after the other to a job.
type merger struct {
	*Loader
	job      *Job
	doc      *strict.Doc
	rollback *bool
}

// environment adds the environment's file. It returns the path if there is none.
func (m *merger) environment(d *descriptor) (missing string, readable bool) {
	if !IsName(d.Application) || !IsName(d.Environment) || !IsName(d.Artifact.Name) {
		return "", false
	}
	path := strings.NewReplacer("{application}", d.Application, "{artifact}", d.Artifact.Name, "{environment}", d.Environment).Replace(m.Environments)
	text, err := strict.ReadFile(m.abs(path))
	if errors.Is(err, fs.ErrNotExist) {
		return path, true
	} else if err != nil {
		m.Mistakes.At(m.job.Pos("environment"), "%v", err)
		return "", false
	}
	var env environment
	if m.doc = strict.Parse(text, path, &env, m.Mistakes); m.doc == nil {
		return "", false
	}
	for name, source := range env.Imports {
		if source.Deployment != "" {
			m.doc.Refuse("imports."+name, "an environment may import current or terraform, but no single deployment")
		}
	}
	m.add(env.common, env.placement, "")
	m.addFrom(env.TargetsFrom, "targets_from", env.ParamsFrom, "params_from")
	return "", true
}

// claim reports whether part of the job is new. If it is not, it must be the same.
func (m *merger) claim(part, path string, known, given any) bool {
	earlier, taken := m.job.origins[part]
	switch {
	case !taken:
		m.job.origins[part] = origin{m.doc, path}
	case earlier.doc == m.doc:
		m.doc.Refuse(path, "%s is given twice, first on line %d", part, m.job.Pos(part).Line)
	case !reflect.DeepEqual(known, given):
		m.doc.Refuse(path, "%s contradicts the environment (%s): a descriptor may only add or repeat", part, m.job.Pos(part))
	}
	return !taken
}

func mergeMap[T any](m *merger, part, path string, into, given map[string]T) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if m.claim(part+"."+name, path+"."+name, into[name], given[name]) {
			into[name] = given[name]
		}
	}
}

func (m *merger) add(c common, p placement, prefix string) {
	job := m.job
	if p.Plugin != "" && p.Plugin != "ansible" {
		m.doc.Refuse(prefix+"plugin", "the plugin %q is not supported by fixpoint: only ansible is", p.Plugin)
	}
	if p.Policy != "" && p.Policy != "default" {
		m.doc.Refuse(prefix+"policy", "the policy %q is not supported by fixpoint: only default is", p.Policy)
	}
	m.addTargets(p.Targets, prefix+"targets")
	for i, s := range c.Secrets {
		if file, ok := strings.CutPrefix(s.Ref, "file:"); ok && file != "" {
			s.Ref = "file:" + m.beside(m.doc.File, file) // a worker has no one working folder for its runs
		}
		if m.claim("secrets."+s.Name, fmt.Sprintf("secrets[%d]", i), job.Secrets[s.Name], s.Ref) {
			job.Secrets[s.Name] = s.Ref
		}
	}
	for name, source := range c.Imports {
		if source.Terraform != "" {
			source.Terraform = m.beside(m.doc.File, source.Terraform)
			c.Imports[name] = source
		}
	}
	mergeMap(m, "params", prefix+"params", job.Params, p.Params)
	mergeMap(m, "imports", "imports", job.Imports, c.Imports)
	mergeMap(m, "exports", "exports", job.Exports, c.Exports)
	if c.Rollout != nil && m.claim("rollout", "rollout", job.Rollout, c.Rollout) {
		job.Rollout = c.Rollout
		c.Rollout.check(m.doc)
	}
	if c.Rollback.Enabled != nil && m.claim("rollback", "rollback", m.rollback, c.Rollback.Enabled) {
		m.rollback = c.Rollback.Enabled
	}
}

func (m *merger) addTargets(targets []Target, path string) {
	known := map[string]Target{}
	for _, target := range m.job.Targets {
		known[target.Host] = target
	}
	for i, target := range targets {
		if m.claim("targets."+target.Host, fmt.Sprintf("%s[%d]", path, i), known[target.Host], target) {
			m.job.Targets = append(m.job.Targets, target)
		}
	}
	if len(targets) > 0 && len(targets) < len(known) && len(m.job.Targets) == len(known) {
		m.doc.Refuse(path, "%s repeats only some of the environment's targets, but a deploy goes to all of them", path)
	}
}

func (m *merger) addFrom(targets []From, targetsPath string, params map[string]From, paramsPath string) {
	for i, from := range targets {
		if !slices.Contains(m.job.TargetsFrom, from) {
			m.job.origins[fmt.Sprintf("targetsFrom[%d]", len(m.job.TargetsFrom))] = origin{m.doc, fmt.Sprintf("%s[%d]", targetsPath, i)}
			m.job.TargetsFrom = append(m.job.TargetsFrom, from)
		}
	}
	mergeMap(m, "paramsFrom", paramsPath, m.job.ParamsFrom, params)
}

func (m *merger) decideOnFailure() {
	job := m.job
	switch job.OnFailure = Stop; {
	case job.Rollout != nil:
		job.OnFailure = cmp.Or(job.Rollout.OnFailure, Stop)
		if job.OnFailure != Stop && m.rollback != nil && !*m.rollback {
			m.Mistakes.At(job.Pos("rollback"), "rollback is not enabled, but the rollout has onFailure: %s", job.OnFailure)
		}
	case m.rollback != nil && *m.rollback:
		job.OnFailure = RollBackAll
	}
}
