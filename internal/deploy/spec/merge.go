package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fixpoint/internal/deploy/strict"
)

// A merger adds one file after the other to a job.
type merger struct {
	*Loader
	job      *Job
	doc      *strict.Doc
	rollback *bool
}

// environment adds the environment's file. It returns the path if there is none.
func (m *merger) environment() (missing string, readable bool) {
	d := m.job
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
	m.doc = strict.Parse(text, path, &env, m.Mistakes)
	if m.doc == nil {
		return "", false
	}
	for name, source := range env.Imports {
		if source.Deployment != "" {
			m.doc.Refuse("imports."+name, "an environment may import current or terraform, but no single deployment")
		}
	}
	m.add(env.common, env.placement, "")
	m.addFrom(env.TargetsFrom, "targets_from", env.ParamsFrom, "params_from")
	if env.Traffic.Pool != nil && m.claim("pool", "traffic.pool", nil, nil) {
		m.job.Pool = env.Traffic.Pool
	}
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
	m.addInventory(p, prefix)
	for i, s := range c.Secrets {
		if file, ok := strings.CutPrefix(s.Ref, "file:"); ok && file != "" {
			s.Ref = "file:" + m.beside(m.doc.File, file) // a worker may run it from another folder
		}
		if m.claim("secrets."+s.Name, fmt.Sprintf("secrets[%d]", i), job.Secrets[s.Name], s.Ref) {
			job.Secrets[s.Name] = s.Ref
		}
	}
	m.addCallbacks(c)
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
		known[target.ID()] = target
	}
	for i, target := range targets {
		if m.claim("targets."+target.ID(), fmt.Sprintf("%s[%d]", path, i), known[target.ID()], target) {
			m.job.Targets = append(m.job.Targets, target)
		}
	}
	if len(targets) > 0 && len(targets) < len(known) && len(m.job.Targets) == len(known) {
		m.doc.Refuse(path, "%s repeats only some of the environment's targets, but a deploy goes to all of them", path)
	}
}

func (m *merger) addInventory(p placement, prefix string) {
	if p.Inventory == "" {
		if p.Limit != "" {
			m.doc.Refuse(prefix+"limit", "limit chooses among the hosts of an inventory, and stands beside it")
		}
		return
	}
	given := &Inventory{Path: p.Inventory, Outside: m.beside(m.doc.File, p.Inventory), Limit: p.Limit}
	if known := m.job.Inventory; known != nil {
		given.Outside = known.Outside
	}
	if m.claim("inventory", prefix+"inventory", m.job.Inventory, given) {
		m.job.Inventory = given
	}
}

// addCallbacks lets a file send only its own secrets, so that a descriptor cannot post the environment's keys.
func (m *merger) addCallbacks(c common) {
	for i, callback := range c.Callbacks {
		path := fmt.Sprintf("callbacks[%d]", i)
		callback.check(m.doc, path)
		if name := callback.Auth.Secret; name != "" && m.job.origins["secrets."+name].doc != m.doc {
			m.doc.Refuse(path+".auth.secret", "a callback's secret must be the name of an entry in the secrets of the same file, and of no other")
		}
		if m.claim("callbacks."+callback.URL, path, m.job.callback(callback.URL), &callback) {
			m.job.Callbacks = append(m.job.Callbacks, callback)
		}
	}
	if len(c.Callbacks) > maxCallbacks {
		m.doc.Refuse("callbacks", "there may be up to %d callbacks", maxCallbacks)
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
	job.OnFailure = Stop
	switch {
	case job.Rollout != nil:
		job.OnFailure = cmp.Or(job.Rollout.OnFailure, Stop)
		if job.OnFailure != Stop && m.rollback != nil && !*m.rollback {
			m.Mistakes.At(job.Pos("rollback"), "rollback is not enabled, but the rollout has onFailure: %s", job.OnFailure)
		}
	case m.rollback != nil && *m.rollback:
		job.OnFailure = RollBackAll
	}
}
