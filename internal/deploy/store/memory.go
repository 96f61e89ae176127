package store

import (
	"context"
	"errors"
	"fmt"

	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
)

// A Memory is what the runs in one place leave for each other. It implements runner.Memory.
type Memory struct {
	store *Store
	place string
}

// Memory returns that of a job's place.
func (s *Store) Memory(job *spec.Job) Memory {
	return Memory{s, job.Application + "/" + job.Environment + "/" + job.Artifact.Name}
}

// Pending returns what unfinished runs have left on the hosts.
func (m Memory) Pending(ctx context.Context) ([]*runner.Leftover, error) {
	return documents[runner.Leftover](ctx, m.store.Reader, `SELECT record FROM fixpoint_pending WHERE place = $1`, m.place)
}

// SavePending replaces what is left on one host.
func (m Memory) SavePending(ctx context.Context, left runner.Leftover) error {
	return m.store.Write(ctx, func(t *Tx) error {
		if len(left.Pending) == 0 {
			return t.exec(ctx, `DELETE FROM fixpoint_pending WHERE place = $1 AND host = $2`, m.place, left.Host)
		}
		return t.exec(ctx, `INSERT INTO fixpoint_pending VALUES ($1, $2, $3) ON CONFLICT (place, host) DO UPDATE SET record = excluded.record`,
			m.place, left.Host, document{left})
	})
}

// Passwords returns the content of the files that password lookups have made, by path.
func (m Memory) Passwords(ctx context.Context) (map[string]string, error) {
	paths, err := column[string](ctx, m.store.Reader, `SELECT path FROM fixpoint_passwords WHERE place = $1`, m.place)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	key, err := m.store.key(ctx, false)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, path := range paths {
		files[path], err = m.password(ctx, m.store.Reader, key, path)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// SavePassword stores a file's content, unless another run has changed it from before. It returns what is stored.
func (m Memory) SavePassword(ctx context.Context, path, before, after string) (kept string, err error) {
	key, err := m.store.key(ctx, true)
	if err != nil {
		return "", err
	}
	err = m.store.Write(ctx, func(t *Tx) error {
		kept, err = m.password(ctx, t.Reader, key, path)
		if !errors.Is(err, ErrNotFound) && (err != nil || kept != before) {
			return err
		}
		kept = after
		return t.exec(ctx, `INSERT INTO fixpoint_passwords VALUES ($1, $2, $3) ON CONFLICT (place, path) DO UPDATE SET sealed = excluded.sealed`,
			m.place, path, key.seal(after, m.place, path))
	})
	return kept, err
}

func (m Memory) password(ctx context.Context, r Reader, key *key, path string) (string, error) {
	text, err := one[string](ctx, r, `SELECT sealed FROM fixpoint_passwords WHERE place = $1 AND path = $2`, m.place, path)
	if err != nil {
		return "", err
	}
	plain, ok := key.open(text, m.place, path)
	if !ok {
		return "", fmt.Errorf("%w: the stored password %s was encrypted with another key", runner.ErrNoKey, path)
	}
	return plain, nil
}
