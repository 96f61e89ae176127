package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"fixpoint/internal/deploy/filelock"
)

// With SQLite, workers share a machine, and each holds a lock for as long as it lives. With
// PostgreSQL each renews a lease, timed by the server's clock.
const serverMillis = `(EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::bigint`

func (s *Store) workersDir() string { return s.settings.State + ".workers" }

// Join makes a worker known, and returns what withdraws it.
func (s *Store) Join(ctx context.Context, worker string) (leave func(context.Context), err error) {
	if !s.settings.IsShared() {
		lock, err := filelock.Make(s.workersDir(), worker)
		return func(context.Context) { lock.Release() }, err
	}
	return func(ctx context.Context) {
		// If this fails, the lease runs out by itself.
		_, _ = s.db.ExecContext(ctx, `DELETE FROM fixpoint_workers WHERE id = $1 OR expires < `+serverMillis, worker)
	}, s.Renew(ctx, worker)
}

// Renew extends a worker's lease on PostgreSQL.
func (s *Store) Renew(ctx context.Context, worker string) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO fixpoint_workers VALUES ($1, `+serverMillis+` + $2)
		ON CONFLICT (id) DO UPDATE SET expires = excluded.expires`, worker, s.settings.WorkerTimeout.Milliseconds())
	return err
}

// Workers returns those that are alive, in order.
func (s *Store) Workers(ctx context.Context) ([]string, error) { return s.workers(ctx, s.Reader) }

func (s *Store) workers(ctx context.Context, r Reader) (alive []string, err error) {
	if s.settings.IsShared() {
		return column[string](ctx, r, `SELECT id FROM fixpoint_workers WHERE expires > `+serverMillis+` ORDER BY id`)
	}
	entries, err := os.ReadDir(s.workersDir())
	if os.IsNotExist(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if filelock.Held(filepath.Join(s.workersDir(), entry.Name())) {
			alive = append(alive, entry.Name())
		}
	}
	return alive, err
}

// IsAlive reports whether a worker may still be running something.
func (t *Tx) IsAlive(ctx context.Context, worker string) (bool, error) {
	alive, err := t.store.workers(ctx, t.Reader)
	return slices.Contains(alive, worker), err
}
