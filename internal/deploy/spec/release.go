package spec

import (
	"cmp"
	"fmt"
	"slices"

	"fixpoint/internal/deploy/strict"
)

// A Release is several deploys that belong together.
type Release struct {
	ID        string
	OnFailure string
	Members   []*Job // each after those that it waits for
}

type releaseFile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	ID         string `json:"id"`
	OnFailure  string `json:"onFailure"`
	Deploys    []struct {
		Name       string      `json:"name"`
		File       string      `json:"file"`
		Descriptor strict.YAML `json:"descriptor"` // in place of File
		After      []string    `json:"after"`
	} `json:"deploys"`
}

func (l *Loader) release(text []byte, path string) *Release {
	var f releaseFile
	doc := strict.Parse(text, path, &f, l.Mistakes)
	if doc == nil {
		return nil
	}
	checkAPIVersion(doc, f.APIVersion)
	checkName(doc, "id", f.ID)
	if f.Kind != "Release" {
		doc.Refuse("kind", "kind must be Release, or left out of a single deploy")
	}
	if !slices.Contains([]string{"", Stop, Continue, RollBack}, f.OnFailure) {
		doc.Refuse("onFailure", "onFailure must be stop, continue or rollback")
	}
	if len(f.Deploys) == 0 {
		doc.Refuse("deploys", "a release needs deploys")
	}
	jobs, ids, taken := make([]*Job, len(f.Deploys)), map[string]string{}, map[string]bool{f.ID: true}
	for i, member := range f.Deploys {
		at, id := fmt.Sprintf("deploys[%d]", i), f.ID+"."+member.Name
		checkName(doc, at+".name", member.Name)
		jobs[i] = l.member(doc, at, member.File, string(member.Descriptor))
		if jobs[i] != nil {
			id = cmp.Or(jobs[i].ID, id)
			jobs[i].ID = id
		}
		if ids[member.Name] != "" || taken[id] {
			doc.Refuse(at, "the name %s or the id %s is used twice", member.Name, id)
		}
		ids[member.Name] = id
		taken[id] = true
	}
	for i, member := range f.Deploys {
		for n, name := range member.After {
			if ids[name] == "" {
				doc.Refuse(fmt.Sprintf("deploys[%d].after[%d]", i, n), "after names %q, which is no member of the release", name)
			}
		}
		if jobs[i] != nil {
			jobs[i].joinRelease(member.After, ids)
			jobs[i].checkImportsAreAwaited(l.Mistakes)
		}
	}
	ordered, circular := inOrder(slices.DeleteFunc(jobs, func(job *Job) bool { return job == nil }))
	if len(circular) > 0 {
		doc.Refuse("deploys", "these deploys wait for each other in a circle, or for one that does: %v", circular)
	}
	return &Release{ID: f.ID, OnFailure: cmp.Or(f.OnFailure, Stop), Members: ordered}
}

func (l *Loader) member(doc *strict.Doc, at, file, descriptor string) *Job {
	switch {
	case l.Sent != nil && file == "" && descriptor != "":
		return l.job([]byte(descriptor), at+".descriptor")
	case descriptor != "":
		doc.Refuse(at+".descriptor", "descriptor stands in place of file, and only in a release that is sent to the server")
		return nil
	case file == "":
		doc.Refuse(at+".file", "%s.file is required", at)
		return nil
	}
	path := file
	if l.Sent == nil {
		path = l.beside(doc.File, file)
	}
	text, err := l.read(path)
	if err != nil {
		doc.Refuse(at+".file", "%v", err)
		return nil
	}
	return l.job(text, path)
}

// joinRelease replaces the names of members with their ids.
func (j *Job) joinRelease(after []string, ids map[string]string) {
	j.After = append(j.After, after...)
	for i, name := range j.After {
		j.After[i] = cmp.Or(ids[name], name)
	}
	for name, source := range j.Imports {
		source.Deployment = cmp.Or(ids[source.Deployment], source.Deployment)
		j.Imports[name] = source
	}
}

func inOrder(jobs []*Job) (ordered []*Job, circular []string) {
	waiting := map[string]bool{}
	for _, job := range jobs {
		waiting[job.ID] = true
	}
	for len(jobs) > 0 {
		next := slices.IndexFunc(jobs, func(job *Job) bool {
			return !slices.ContainsFunc(job.After, func(id string) bool { return waiting[id] })
		})
		if next < 0 {
			break
		}
		delete(waiting, jobs[next].ID)
		ordered = append(ordered, jobs[next])
		jobs = slices.Delete(jobs, next, next+1)
	}
	for _, job := range jobs {
		circular = append(circular, job.ID)
	}
	return append(ordered, jobs...), circular
}
