package store

import (
	"context"
	"errors"

	"fixpoint/internal/plan"
)

// Plan returns the plan that a batch is held to, or nil.
func (r Reader) Plan(ctx context.Context, deployment, batch string) (*plan.Saved, error) {
	text, err := one[string](ctx, r, `SELECT record FROM fixpoint_plans WHERE deployment = $1 AND batch = $2`, deployment, batch)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return plan.ParseSaved([]byte(text))
}

// SavePlan adds or replaces a batch's plan.
func (t *Tx) SavePlan(ctx context.Context, deployment, batch string, saved *plan.Saved) error {
	return t.exec(ctx, `INSERT INTO fixpoint_plans VALUES ($1, $2, $3) ON CONFLICT (deployment, batch) DO UPDATE SET record = excluded.record`,
		deployment, batch, document{saved})
}
