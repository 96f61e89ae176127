package store

import (
	"context"
	"errors"
	"time"
)

// Sessions are those of browsers, by the hash of their cookie. It implements the store of the package scs.
type Sessions struct{ store *Store }

// Sessions returns those of this state.
func (s *Store) Sessions() Sessions { return Sessions{s} }

// Find returns a session that has not expired.
func (s Sessions) Find(hash string) (data []byte, found bool, err error) {
	data, err = one[[]byte](context.Background(), s.store.Reader, `SELECT data FROM fixpoint_sessions WHERE hash = $1 AND expires > $2`, hash, time.Now().UnixMilli())
	if errors.Is(err, ErrNotFound) {
		return nil, false, nil
	}
	return data, err == nil, err
}

// Commit adds or replaces a session, and removes those that have expired.
func (s Sessions) Commit(hash string, data []byte, expiry time.Time) error {
	ctx := context.Background()
	return s.store.Write(ctx, func(t *Tx) error {
		if err := t.exec(ctx, `DELETE FROM fixpoint_sessions WHERE hash = $1 OR expires < $2`, hash, time.Now().UnixMilli()); err != nil {
			return err
		}
		return t.exec(ctx, `INSERT INTO fixpoint_sessions VALUES ($1, $2, $3)`, hash, data, expiry.UnixMilli())
	})
}

// Delete removes a session.
func (s Sessions) Delete(hash string) error {
	ctx := context.Background()
	return s.store.Write(ctx, func(t *Tx) error { return t.exec(ctx, `DELETE FROM fixpoint_sessions WHERE hash = $1`, hash) })
}
