package store

import (
	"context"
	"errors"

	"fixpoint/internal/deploy/runner"
)

// A Batch is one that has been started, forwards or to undo it.
type Batch struct {
	Deployment string         `json:"deployment"`
	Name       string         `json:"name"`
	Undo       bool           `json:"undo,omitempty"`
	Owner      string         `json:"owner"`  // the deployment, or the release that undoes it
	Worker     string         `json:"worker"` // the last that took it
	Stopped    bool           `json:"stopped,omitempty"`
	Starts     int            `json:"starts"`
	Result     *runner.Result `json:"result,omitempty"` // nil until it has finished
}

// Touched reports whether the batch may have changed its hosts.
func (b *Batch) Touched() bool { return b.Result == nil || b.Result.Touched || b.Starts > 1 }

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Batch returns a batch, or nil if it has not been started.
func (r Reader) Batch(ctx context.Context, deployment, name string, undo bool) (*Batch, error) {
	batch, err := first(documents[Batch](ctx, r, `SELECT record FROM fixpoint_batches WHERE deployment = $1 AND name = $2 AND undo = $3`, deployment, name, number(undo)))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return batch, err
}

// Batches returns the batches of a deployment that have been started in one direction, by name.
func (r Reader) Batches(ctx context.Context, deployment string, undo bool) (map[string]*Batch, error) {
	list, err := documents[Batch](ctx, r, `SELECT record FROM fixpoint_batches WHERE deployment = $1 AND undo = $2`, deployment, number(undo))
	if err != nil {
		return nil, err
	}
	batches := map[string]*Batch{}
	for _, batch := range list {
		batches[batch.Name] = batch
	}
	return batches, nil
}

// HasFailedBatch reports whether a batch has failed on the way forwards.
func (r Reader) HasFailedBatch(ctx context.Context, deployment string) (bool, error) {
	count, err := one[int](ctx, r, `SELECT COUNT(*) FROM fixpoint_batches WHERE deployment = $1 AND undo = 0 AND failed = 1`, deployment)
	return count > 0, err
}

// IsBusy reports whether a live worker is running a batch for owner.
func (t *Tx) IsBusy(ctx context.Context, owner string) (bool, error) {
	workers, err := column[string](ctx, t.Reader, `SELECT worker FROM fixpoint_batches WHERE owner = $1 AND worker <> ''`, owner)
	for _, worker := range workers {
		if alive, err := t.IsAlive(ctx, worker); alive || err != nil {
			return alive, err
		}
	}
	return false, err
}

// SaveBatch adds or replaces a batch.
func (t *Tx) SaveBatch(ctx context.Context, b *Batch) error {
	holder := b.Worker
	if b.Result != nil || b.Stopped {
		holder = ""
	}
	return t.exec(ctx, `INSERT INTO fixpoint_batches VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (deployment, name, undo)
		DO UPDATE SET worker = excluded.worker, failed = excluded.failed, record = excluded.record`,
		b.Deployment, b.Name, number(b.Undo), b.Owner, holder, number(b.Result != nil && b.Result.Error != ""), document{b})
}

// Idle returns the targets of a deployment's finished batches on which no task ran.
func (r Reader) Idle(ctx context.Context, deployment string) (idle []string, err error) {
	batches, err := r.Batches(ctx, deployment, false)
	for _, batch := range batches {
		if batch.Result != nil {
			idle = append(idle, batch.Result.Idle...)
		}
	}
	return idle, err
}
