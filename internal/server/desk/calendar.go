package desk

import (
	"context"
	"fmt"
	"slices"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

// Freezes returns those that concern a place which the caller may read.
func (d *Desk) Freezes(ctx context.Context) (freezes []*store.Freeze, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, err
	}
	freezes, err = d.service.Freezes(ctx)
	return slices.DeleteFunc(freezes, func(freeze *store.Freeze) bool {
		return !slices.ContainsFunc(d.Grants, func(grant access.Grant) bool { return grant.Overlaps(freeze.Scope) })
	}), err
}

func (d *Desk) needToFreeze(scope governance.Scope) error {
	if d.MayThroughout(access.Freeze, scope) {
		return nil
	}
	return d.deny(&store.Deployment{}, "freeze %.300s", scope.Where())
}

// AddFreeze reads one from JSON or YAML, as the settings have them, and puts it in force.
func (d *Desk) AddFreeze(ctx context.Context, text []byte) (_ *store.Freeze, err error) {
	defer d.audited(ctx, "freeze", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Freeze); err != nil {
		return nil, err
	}
	var freeze governance.Freeze
	var mistakes strict.Mistakes
	if doc := strict.Parse(text, "freeze", &freeze, &mistakes); doc != nil {
		freeze.Check(doc, "")
		if freeze.Name != "" && !spec.IsName(freeze.Name) {
			doc.Refuse("name", "name must be up to 128 letters, digits and ._:-")
		}
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	if err := d.needToFreeze(freeze.Scope); err != nil {
		return nil, err
	}
	return d.service.AddFreeze(ctx, freeze)
}

// EndFreeze removes one.
func (d *Desk) EndFreeze(ctx context.Context, name string) (err error) {
	defer d.audited(ctx, "end-freeze", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Freeze); err != nil {
		return err
	}
	freezes, err := d.service.Freezes(ctx)
	if err != nil {
		return err
	}
	for _, freeze := range slices.Backward(freezes) { // one of the state, before one of the same name in the settings
		if freeze.Name != name {
			continue
		}
		if err := d.needToFreeze(freeze.Scope); err != nil {
			return err
		}
		return d.service.EndFreeze(ctx, freeze)
	}
	return fmt.Errorf("freeze %s %w", name, store.ErrNotFound)
}

// Shown returns a job without what only the server is to know: where its secrets are, and its hooks' addresses.
func (d *Desk) Shown(job *spec.Job) *spec.Job {
	if !d.HasSignIn() {
		return job
	}
	shown := *job
	shown.Secrets, shown.Callbacks, shown.Own, shown.Pool, shown.Confined = nil, nil, nil, nil, nil
	shown.Targets = slices.Clone(job.Targets)
	for i := range shown.Targets {
		shown.Targets[i].Vars = ""
	}
	return &shown
}

// Schedules returns those that the caller may read.
func (d *Desk) Schedules(ctx context.Context) (schedules []*store.Schedule, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, err
	}
	schedules, err = d.service.Store.Schedules(ctx)
	if err != nil {
		return nil, err
	}
	for _, schedule := range schedules {
		schedule.Job = d.Shown(schedule.Job)
	}
	return slices.DeleteFunc(schedules, func(s *store.Schedule) bool { return !d.May(access.Read, s.Job.Application, s.Job.Environment) }), nil
}

// ChangeSchedule returns the schedule as it then is, or last was.
func (d *Desk) ChangeSchedule(ctx context.Context, name string, change deploy.ScheduleChange) (schedule *store.Schedule, err error) {
	defer d.audited(ctx, string(change)+"-schedule", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Schedule); err != nil {
		return nil, err
	}
	schedule, err = d.service.Store.Schedule(ctx, name)
	if err == nil {
		err = d.need(access.Schedule, at(schedule.Job.Application, schedule.Job.Environment))
	}
	if err == nil {
		schedule, err = d.service.ChangeSchedule(ctx, name, change)
	}
	if err != nil {
		return nil, err
	}
	schedule.Job = d.Shown(schedule.Job)
	return schedule, nil
}
