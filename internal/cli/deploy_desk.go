package cli

import (
	"context"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
)

// A deployDesk is what the deploy commands work on: the state itself, or a server.
type deployDesk interface {
	deploy.Source
	Submit(ctx context.Context, path string, options deploy.Options) (deploy.Submitted, error)
	Promote(ctx context.Context, from deploy.Place, to, version string, options deploy.Options) (deploy.Submitted, error)
	Rollback(ctx context.Context, place deploy.Place, to string, options deploy.Options) (deploy.Submitted, error)
	Reconcile(ctx context.Context, place deploy.Place, check bool) (*deploy.Reconciliation, error)
	Decide(ctx context.Context, id string, decision deploy.Decision) error
	Cancel(ctx context.Context, id, comment string) error
	Report(ctx context.Context, id string) (*deploy.Report, error)
	List(ctx context.Context, filter store.Filter) ([]*store.Deployment, error)
	Live(ctx context.Context, filter deploy.Place) ([]deploy.Live, error)
	Schedules(ctx context.Context) ([]*store.Schedule, error)
	Schedule(ctx context.Context, name string) (*store.Schedule, error)
	ChangeSchedule(ctx context.Context, name string, change deploy.ScheduleChange) (*store.Schedule, error)
	AuditLines(ctx context.Context) ([]string, error)
	VerifyAudit(ctx context.Context) (records int, last string, err error)
	Who(ctx context.Context) (string, error)
}

// ownDesk is the state itself. What the service does not add to comes straight from the store.
type ownDesk struct {
	*deploy.Service
	stored
}

type stored struct{ store.Reader }

func (d ownDesk) Who(context.Context) (string, error) { return d.Actor, nil }

func (d ownDesk) VerifyAudit(ctx context.Context) (records int, last string, err error) {
	lines, err := d.AuditLines(ctx)
	if err == nil {
		last, err = d.Store.VerifyAudit(lines)
	}
	return len(lines), last, err
}
