package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// own returns the parts of the job that the file being read has added.
func (m *merger) own() *Job {
	job := m.job
	isOwn := func(part string) bool { return job.origins[part].doc == m.doc }
	own := &Job{
		Secrets:    ownEntries(job.Secrets, "secrets.", isOwn),
		Params:     ownEntries(job.Params, "params.", isOwn),
		ParamsFrom: ownEntries(job.ParamsFrom, "paramsFrom.", isOwn),
		Imports:    ownEntries(job.Imports, "imports.", isOwn),
		Exports:    ownEntries(job.Exports, "exports.", isOwn),
		Targets:    slices.DeleteFunc(slices.Clone(job.Targets), func(t Target) bool { return !isOwn("targets." + t.ID()) }),
		Callbacks:  slices.DeleteFunc(slices.Clone(job.Callbacks), func(c Callback) bool { return !isOwn("callbacks." + c.URL) }),
		PostTest:   job.PostTest,
	}
	for i, from := range job.TargetsFrom {
		if isOwn(fmt.Sprintf("targetsFrom[%d]", i)) {
			own.TargetsFrom = append(own.TargetsFrom, from)
		}
	}
	if isOwn("inventory") {
		own.Inventory = job.Inventory
	}
	if isOwn("rollout") {
		own.Rollout = job.Rollout
	}
	if isOwn("rollback") {
		own.OnFailure = job.OnFailure
	}
	return own
}

func ownEntries[T any](entries map[string]T, prefix string, isOwn func(part string) bool) map[string]T {
	own := maps.Clone(entries)
	maps.DeleteFunc(own, func(name string, _ T) bool { return !isOwn(prefix + name) })
	return own
}

// Today returns the job that last's descriptor would give with the environment as it is now. Where
// the two have come to differ, the environment holds.
func (l *Loader) Today(last *Job) *Job {
	job := newJob(last.Application, last.Environment, last.Artifact)
	m := merger{Loader: l, job: job}
	missing, readable := m.environment()
	own := last.Own
	if own == nil {
		own = last.guessOwn(job.HasPlacement())
	}
	job.complete(own, last.Imports)
	m.decideOnFailure()
	if job.Rollout == nil && m.rollback == nil {
		job.OnFailure = cmp.Or(own.OnFailure, Stop)
	}
	job.Own = own
	job.inherit(last)
	if readable {
		job.check(l.Mistakes, missing)
	}
	return job
}

// guessOwn stands in for Own in a job of format 1, whose imports have all been applied.
func (j *Job) guessOwn(environmentHasPlacement bool) *Job {
	own := &Job{Secrets: j.Secrets, Params: j.Params, Imported: j.Imported, Exports: j.Exports, Rollout: j.Rollout, PostTest: j.PostTest}
	if !environmentHasPlacement {
		own.Targets = j.Targets
	}
	return own
}

// complete adds the parts of own that the job lacks. imports has the ids that a release gave to its members.
func (j *Job) complete(own *Job, imports map[string]Import) {
	for name, source := range own.Imports {
		if _, taken := j.Imports[name]; !taken {
			j.Imports[name] = cmp.Or(imports[name], source)
		}
	}
	for name, text := range own.Params {
		if !j.hasParam(name) {
			j.SetParam(name, text, slices.Contains(own.Imported, name))
		}
	}
	for name, from := range own.ParamsFrom {
		if !j.hasParam(name) {
			j.ParamsFrom[name] = from
		}
	}
	addMissing(j.Secrets, own.Secrets)
	addMissing(j.Exports, own.Exports)
	known := Hosts(j.Targets)
	for _, target := range own.Targets {
		if !slices.Contains(known, target.ID()) {
			j.Targets = append(j.Targets, target)
		}
	}
	for _, callback := range own.Callbacks {
		if name := callback.Auth.Secret; j.callback(callback.URL) == nil && j.Secrets[name] == own.Secrets[name] {
			j.Callbacks = append(j.Callbacks, callback)
		}
	}
	j.TargetsFrom = append(j.TargetsFrom, own.TargetsFrom...)
	j.Inventory = cmp.Or(j.Inventory, own.Inventory)
	j.Rollout = cmp.Or(j.Rollout, own.Rollout)
	j.PostTest = own.PostTest
}

func addMissing[T any](into, from map[string]T) {
	for name, entry := range from {
		if _, taken := into[name]; !taken {
			into[name] = entry
		}
	}
}

func (j *Job) hasParam(name string) bool {
	_, written := j.Params[name]
	_, imported := j.ParamsFrom[name]
	return written || imported
}

// SetParam gives a param a value. One that was imported is never a template.
func (j *Job) SetParam(name, text string, imported bool) {
	j.Params[name] = text
	j.Imported = slices.DeleteFunc(j.Imported, func(other string) bool { return other == name })
	if imported {
		j.Imported = append(j.Imported, name)
	}
}

// isOfToday reports whether a param says how hosts are reached and marked, and not what they are given.
func isOfToday(param string) bool {
	return namesSecret(param) || slices.Contains([]string{"release_marker", "release_marker_dir", "ignore_settings"}, param)
}

// Again returns a job that deploys an earlier one's artifact and params to the targets of today,
// with its secrets and its rollout.
func (j *Job) Again(today *Job) *Job {
	job := *today
	job.ID = j.ID
	job.Artifact = j.Artifact
	job.Exports = j.Exports
	job.After = nil
	job.Params = map[string]string{}
	job.Imported = nil
	job.Secrets = map[string]string{}
	addMissing(job.Secrets, today.Secrets)
	addMissing(job.Secrets, j.Secrets)
	for name, text := range j.Params {
		// A key or password that today's hosts are no longer reached with may have been revoked.
		if name != "ssh_key_secret" && name != "become_password_secret" {
			job.SetParam(name, text, slices.Contains(j.Imported, name))
		}
	}
	for name, text := range today.Params {
		if isOfToday(name) {
			job.SetParam(name, text, false)
		}
		if variable, ok := strings.CutPrefix(name, "secret_var."); ok {
			delete(job.Params, "var."+variable)
		}
	}
	job.ParamsFrom = maps.Clone(today.ParamsFrom)
	maps.DeleteFunc(job.ParamsFrom, func(name string, _ From) bool { return !isOfToday(name) })
	job.Imports = maps.Clone(today.Imports)
	maps.DeleteFunc(job.Imports, func(name string, _ Import) bool { return !job.reads(name) })
	if today.Inventory != nil {
		inventory := *today.Inventory
		inventory.HostsFrom = cmp.Or(inventory.HostsFrom, &today.Artifact)
		job.Inventory = &inventory
	}
	job.inherit(j)
	return &job
}

// reads reports whether targets or params are still to come from an import.
func (j *Job) reads(name string) bool {
	froms := slices.AppendSeq(slices.Clone(j.TargetsFrom), maps.Values(j.ParamsFrom))
	return slices.ContainsFunc(froms, func(from From) bool { return from.Import == name })
}

// Promoted returns the job that takes from's artifact to another environment, where last, if any,
// was the latest deploy. The params of from's descriptor go with it, unless that environment sets
// them or they name secrets.
func (l *Loader) Promoted(from *Job, environment string, last *Job) (job *Job, carried []string) {
	last = cmp.Or(last, &Job{Own: &Job{}})
	template := *last
	template.Application = from.Application
	template.Environment = environment
	template.Artifact = from.Artifact
	own := *cmp.Or(last.Own, &Job{})
	if last.Own == nil {
		own = *last.guessOwn(l.hasPlacement(&template))
		own.Params = nil
	}
	params := map[string]string{}
	if from.Own != nil {
		addMissing(params, from.Own.Params)
	}
	maps.DeleteFunc(params, func(name, _ string) bool { return namesSecret(name) })
	for name, text := range own.Params {
		if isOfToday(name) {
			params[name] = text
		}
	}
	own.Params = params
	own.Imported = nil
	template.Own = &own
	job = l.Today(&template)
	job.inherit(from)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if _, inEnvironment := job.origins["params."+name]; !inEnvironment && !isOfToday(name) && job.Params[name] == params[name] {
			carried = append(carried, name+"="+params[name])
		}
	}
	return job, carried
}

func (l *Loader) hasPlacement(place *Job) bool {
	m := merger{Loader: l, job: newJob(place.Application, place.Environment, place.Artifact)}
	m.environment()
	return m.job.HasPlacement()
}
