// Package desk is all that a caller of the server can do, each with its check of their roles. The API
// and the page have no other way to the state.
package desk

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
)

const (
	runsAtOnce  = 8 // that requests start and wait for: checking a submission, or asking hosts
	readsAtOnce = 4 // of long lists, each of which holds a connection and its cache
)

// An Office makes desks.
type Office struct {
	service *deploy.Service
	// unconfined says why runs cannot be confined here. With sign-in, only admins are then served.
	unconfined  error
	runs, reads chan struct{}
}

// NewOffice returns one for the state that service has open.
func NewOffice(service *deploy.Service, unconfined error) *Office {
	return &Office{service, unconfined, make(chan struct{}, runsAtOnce), make(chan struct{}, readsAtOnce)}
}

// A Desk serves one caller.
type Desk struct {
	access.Caller
	office  *Office
	service deploy.Service
}

// For returns the desk of someone who has signed in. Without sign-in, that can only be the owner.
func (o *Office) For(who access.Identity) *Desk {
	d := &Desk{Caller: access.Owner(who.Actor), office: o, service: *o.service}
	if d.HasSignIn() {
		d.Caller = o.service.Settings.RBAC.Caller(who)
		if o.unconfined != nil && !d.IsAdmin() {
			d.Grants = []access.Grant{}
		}
	}
	d.service.Actor, d.service.Groups = who.Actor, who.Groups
	return d
}

// HasSignIn reports whether the server is for a team, and not for its owner alone.
func (d *Desk) HasSignIn() bool { return d.service.Settings.Auth.IsSet() }

// wait takes one of a few slots, and returns what gives it back.
func wait(ctx context.Context, slots chan struct{}) (release func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A denial is a refusal for want of a role.
type denial struct {
	*deploy.Refusal
	about *store.Deployment
}

func (e denial) Unwrap() error { return e.Refusal }

func (d *Desk) deny(about *store.Deployment, format string, args ...any) error {
	reason := d.Actor + " may not " + fmt.Sprintf(format, args...)
	if d.office.unconfined != nil && !d.IsAdmin() {
		reason = "this server cannot confine runs, so it serves only admins"
	}
	return denial{&deploy.Refusal{Reason: reason, Personal: true}, about}
}

func at(application, environment string) *store.Deployment {
	return &store.Deployment{Application: application, Environment: environment}
}

// need returns a denial unless the caller may do something where a deployment goes.
func (d *Desk) need(action access.Action, about *store.Deployment) error {
	if d.May(action, about.Application, about.Environment) {
		return nil
	}
	return d.deny(about, "%s in %.128s/%.128s", action, about.Application, about.Environment)
}

func (d *Desk) needSomewhere(action access.Action) error {
	if d.MaySomewhere(action) {
		return nil
	}
	return d.deny(&store.Deployment{}, "%s: no binding gives them a role for it", action)
}

// audited adds a refusal to the chain, unless it is there, and returns it. Call it with defer.
func (d *Desk) audited(ctx context.Context, action string, about *store.Deployment, err *error) {
	act := store.Act{Actor: d.Actor, Action: action, Outcome: "denied"}
	if refusal, ok := errors.AsType[*deploy.Refusal](*err); ok && !refusal.Audited {
		refusal.Audited = true
		act.Reason = fmt.Sprintf("%.500s", refusal.Reason)
	} else if mistakes, ok := errors.AsType[*strict.Mistakes](*err); ok {
		act.Reason = fmt.Sprintf("%.500s", mistakes.List[0].Error())
	} else if errors.Is(*err, ErrWrongSum) {
		act.Reason = (*err).Error()
	} else {
		return
	}
	if denied, ok := errors.AsType[denial](*err); ok {
		about = denied.about
	}
	short := *about // anyone who has signed in can make these up
	short.ID, short.Application, short.Environment = fmt.Sprintf("%.200s", about.ID), fmt.Sprintf("%.128s", about.Application), fmt.Sprintf("%.128s", about.Environment)
	ctx = context.WithoutCancel(ctx)
	if failure := d.service.Store.Write(ctx, func(t *store.Tx) error { return t.Audit(ctx, &short, act) }); failure != nil {
		*err = failure
	}
}

// open returns a deployment in all of whose places the caller may do something.
func (d *Desk) open(ctx context.Context, action access.Action, id string) (*store.Deployment, error) {
	if !d.MaySomewhere(action) { // whether or not there is one
		return nil, d.deny(d.describe(ctx, id), "%s %.200s", action, id)
	}
	found, err := d.service.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return found, d.needAll(ctx, action, found)
}

// describe returns a deployment for the audit, or only its id.
func (d *Desk) describe(ctx context.Context, id string) *store.Deployment {
	if found, err := d.service.Get(ctx, id); err == nil {
		return found
	}
	return &store.Deployment{ID: id}
}

func (d *Desk) needAll(ctx context.Context, action access.Action, found *store.Deployment) error {
	for _, id := range found.Members {
		if _, err := d.open(ctx, action, id); err != nil {
			return err
		}
	}
	if found.Members != nil || d.May(action, found.Application, found.Environment) {
		return nil
	}
	return d.deny(found, "%s %s", action, found.ID) // where it goes is not theirs to know
}
