package store

import "context"

// A Subscription is how far one of a deployment's callbacks has been told. It ends with the last event.
type Subscription struct {
	Deployment string `json:"deployment"`
	Number     int    `json:"number"`   // among the job's callbacks
	After      int    `json:"after"`    // the last event that is dealt with
	Sequence   int    `json:"sequence"` // of the last message
	Worker     string `json:"worker,omitempty"`
}

// Subscriptions returns those that are open: all or, unless root is empty, those of root and its members.
func (r Reader) Subscriptions(ctx context.Context, root string) ([]*Subscription, error) {
	return documents[Subscription](ctx, r, `SELECT c.record FROM fixpoint_callbacks c JOIN fixpoint_deployments d ON d.id = c.deployment
		WHERE $1 = '' OR d.id = $1 OR d.root = $1 ORDER BY d.seq, c.number`, root)
}

// SaveSubscription adds or replaces one.
func (t *Tx) SaveSubscription(ctx context.Context, s *Subscription) error {
	return t.exec(ctx, `INSERT INTO fixpoint_callbacks VALUES ($1, $2, $3) ON CONFLICT (deployment, number) DO UPDATE SET record = excluded.record`,
		s.Deployment, s.Number, document{s})
}

// ClaimSubscription gives one to worker and returns it, unless it has ended or another live worker has it.
func (t *Tx) ClaimSubscription(ctx context.Context, s *Subscription, worker string) (*Subscription, error) {
	s, err := optional(documents[Subscription](ctx, t.Reader, `SELECT record FROM fixpoint_callbacks WHERE deployment = $1 AND number = $2`, s.Deployment, s.Number))
	if s == nil || s.Worker == worker {
		return s, err
	}
	if alive, err := t.IsAlive(ctx, s.Worker); alive || err != nil {
		return nil, err
	}
	s.Worker = worker
	return s, t.SaveSubscription(ctx, s)
}

// EndSubscription removes one.
func (t *Tx) EndSubscription(ctx context.Context, s *Subscription) error {
	return t.exec(ctx, `DELETE FROM fixpoint_callbacks WHERE deployment = $1 AND number = $2`, s.Deployment, s.Number)
}
