package store

import (
	"context"
	"slices"

	"fixpoint/internal/deploy/governance"
)

// A Freeze is one that was made through the server, and not in the settings.
type Freeze struct {
	governance.Freeze
	CreatedBy string `json:"created_by,omitempty"`
}

// Freezes returns those of the state, by name.
func (r Reader) Freezes(ctx context.Context) ([]*Freeze, error) {
	return documents[Freeze](ctx, r, `SELECT record FROM fixpoint_freezes ORDER BY name`)
}

// WithFreezes adds those of the state to a policy.
func (r Reader) WithFreezes(ctx context.Context, policy governance.Policy) (governance.Policy, error) {
	stored, err := r.Freezes(ctx)
	policy.Freezes = slices.Clip(policy.Freezes)
	for _, freeze := range stored {
		policy.Freezes = append(policy.Freezes, freeze.Freeze)
	}
	return policy, err
}

// AddFreeze adds one whose name is free.
func (t *Tx) AddFreeze(ctx context.Context, freeze *Freeze) error {
	return t.exec(ctx, `INSERT INTO fixpoint_freezes VALUES ($1, $2)`, freeze.Name, document{freeze})
}

// DeleteFreeze removes one.
func (t *Tx) DeleteFreeze(ctx context.Context, name string) error {
	return t.exec(ctx, `DELETE FROM fixpoint_freezes WHERE name = $1`, name)
}
