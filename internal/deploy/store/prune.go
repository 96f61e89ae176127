package store

import (
	"context"
	"errors"
	"time"
)

// EndedBefore returns the deployments that are old enough to be pruned, oldest first.
func (r Reader) EndedBefore(ctx context.Context, moment time.Time) ([]*Deployment, error) {
	return documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments WHERE finished = 1 AND ended < $1 ORDER BY seq`, moment.UnixMilli())
}

// AllWork returns what every deployment was to do.
func (r Reader) AllWork(ctx context.Context) ([]*Work, error) {
	return documents[Work](ctx, r, `SELECT job FROM fixpoint_deployments`)
}

// CountLog returns how many lines a deployment's own log has.
func (r Reader) CountLog(ctx context.Context, id string) (int, error) {
	return one[int](ctx, r, `SELECT COUNT(*) FROM fixpoint_logs WHERE deployment = $1`, id)
}

// DeleteLog removes a deployment's log of tasks.
func (t *Tx) DeleteLog(ctx context.Context, id string) error {
	return t.exec(ctx, `DELETE FROM fixpoint_logs WHERE deployment = $1`, id)
}

// Prune removes a deployment, except for its audit records and that its id has been used.
func (t *Tx) Prune(ctx context.Context, d *Deployment) error {
	for _, table := range []string{"fixpoint_logs", "fixpoint_events", "fixpoint_batches", "fixpoint_callbacks", "fixpoint_plans", "fixpoint_learnt", "fixpoint_readings"} {
		if err := t.exec(ctx, `DELETE FROM `+table+` WHERE deployment = $1`, d.ID); err != nil {
			return err
		}
	}
	if err := t.exec(ctx, `DELETE FROM fixpoint_deployments WHERE id = $1`, d.ID); err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO fixpoint_pruned VALUES ($1, $2)`, d.ID, string(d.Status))
}

// Pruned returns how a deployment that was pruned had ended, or "".
func (r Reader) Pruned(ctx context.Context, id string) (Status, error) {
	status, err := one[string](ctx, r, `SELECT status FROM fixpoint_pruned WHERE id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return Status(status), err
}

// IsUsed reports whether a deployment has, or had, an id.
func (r Reader) IsUsed(ctx context.Context, id string) (bool, error) {
	ids, err := column[string](ctx, r, `SELECT id FROM fixpoint_deployments WHERE id = $1 UNION SELECT id FROM fixpoint_pruned WHERE id = $1`, id)
	return len(ids) > 0, err
}
