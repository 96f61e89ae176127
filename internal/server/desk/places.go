package desk

import (
	"cmp"
	"context"
	"slices"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// An Entry is what runs in one place, and how its hosts have drifted from that.
type Entry struct {
	deploy.Live
	Drift *store.Drift `json:"drift,omitempty"` // nil until this version has been checked
}

// Inventory returns the places that the caller may read. The empty fields of filter match all.
func (d *Desk) Inventory(ctx context.Context, filter deploy.Place) (entries []Entry, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, err
	}
	all, err := d.service.Live(ctx, filter)
	entries = []Entry{}
	for i := 0; i < len(all) && err == nil; i++ {
		if entry := (Entry{Live: all[i]}); d.May(access.Read, entry.Application, entry.Environment) {
			entry.Drift, err = d.service.Store.Drift(ctx, deploy.Place{Application: entry.Application, Environment: entry.Environment, Artifact: entry.Artifact})
			isOfLive := func(part deploy.LivePart) bool { return part.Deployment == entry.Drift.Deployment }
			if entry.Drift != nil && !slices.ContainsFunc(entry.Parts, isOfLive) {
				entry.Drift = nil
			}
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// asking runs something that asks a place's hosts. What keeps it from an answer is a refusal, so that the caller is told.
func (d *Desk) asking(ctx context.Context, action string, place deploy.Place, ask func() error) (err error) {
	about := at(place.Application, place.Environment)
	defer d.audited(ctx, action, about, &err)
	if err := d.need(access.DryRun, about); err != nil {
		return err
	}
	release, err := wait(ctx, d.office.runs)
	if err != nil {
		return err
	}
	defer release()
	if err := ask(); err != nil {
		return cmp.Or(ctx.Err(), error(&deploy.Refusal{Reason: err.Error()}))
	}
	return nil
}

// Reconcile compares a place's hosts with its last successful deployment.
func (d *Desk) Reconcile(ctx context.Context, place deploy.Place, check bool) (answer *deploy.Reconciliation, err error) {
	err = d.asking(ctx, "reconcile", place, func() (err error) {
		answer, err = d.service.Reconcile(ctx, place, check)
		return err
	})
	return answer, err
}

// CheckDrift does now what the server does at intervals.
func (d *Desk) CheckDrift(ctx context.Context, place deploy.Place) (drift *store.Drift, err error) {
	err = d.asking(ctx, "drift", place, func() (err error) {
		drift, err = d.service.CheckDrift(ctx, place)
		if drift != nil && drift.Untold {
			return nil // the webhook is the server's concern, and is tried again
		}
		return err
	})
	return drift, err
}

// Environments returns the places that the caller could deploy to, or try: those with a file, or with a history.
func (d *Desk) Environments(ctx context.Context) ([]deploy.Place, error) {
	places, err := d.service.Store.Places(ctx)
	loader := spec.Loader{WorkDir: d.service.Settings.WorkDir, Environments: d.service.Settings.Environments}
	for _, names := range loader.Places() {
		places = append(places, deploy.Place{Application: names[0], Environment: names[1], Artifact: names[2]})
	}
	slices.SortFunc(places, func(a, b deploy.Place) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), cmp.Compare(a.Artifact, b.Artifact), cmp.Compare(a.Environment, b.Environment))
	})
	return slices.DeleteFunc(slices.Compact(places), func(p deploy.Place) bool { return !d.May(access.DryRun, p.Application, p.Environment) }), err
}

// Versions returns one successful deployment of each of an artifact's last versions, the latest first.
func (d *Desk) Versions(ctx context.Context, of deploy.Place) (versions []*store.Deployment, err error) {
	const most = 20
	recent, err := d.service.Store.Successes(ctx, of.Application, 10*most)
	for _, found := range recent {
		isKnown := slices.ContainsFunc(versions, func(other *store.Deployment) bool { return other.Artifact.Same(found.Artifact) })
		fits := of.Artifact == "" || found.Artifact.Name == of.Artifact
		if !isKnown && fits && len(versions) < most && d.May(access.Read, found.Application, found.Environment) {
			versions = append(versions, found)
		}
	}
	return versions, err
}

// Drafts returns the artifacts that the descriptors at the top of the project name for an application. Only an owner sees them.
func (d *Desk) Drafts(application string) []spec.Artifact {
	if d.HasSignIn() {
		return nil
	}
	return spec.ArtifactsIn(d.service.Settings.WorkDir, application)
}

// Workers returns those that are alive.
func (d *Desk) Workers(ctx context.Context) (workers []string, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.SeeWorkers); err != nil {
		return nil, err
	}
	workers, err = d.service.Store.Workers(ctx)
	return append([]string{}, workers...), err
}
