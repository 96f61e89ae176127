package store

import (
	"context"
	"encoding/json"
	"errors"

	"fixpoint/internal/deploy/runner"
)

// Earlier is what the batches of a deployment leave for each other until it ends. It implements runner.Earlier.
type Earlier struct {
	store      *Store
	deployment string
}

// Earlier returns that of a deployment.
func (s *Store) Earlier(deployment string) Earlier { return Earlier{s, deployment} }

type learntRecord struct {
	Names  []string `json:"names"`
	Sealed string   `json:"sealed,omitempty"`
}

// Learnt returns what a host's batch has left, or nil.
func (e Earlier) Learnt(ctx context.Context, host string) (*runner.Learnt, error) {
	record, err := optional(documents[learntRecord](ctx, e.store.Reader, `SELECT record FROM fixpoint_learnt WHERE deployment = $1 AND host = $2`, e.deployment, host))
	if err != nil {
		return nil, err
	} else if record == nil {
		return e.beforeRetry(ctx, host)
	}
	learnt := &runner.Learnt{Host: host, Names: record.Names}
	// Without the key, only reading one of the variables is an error.
	if key, err := e.store.key(ctx, false); err == nil {
		if text, ok := key.open(record.Sealed, e.deployment, host); ok {
			return learnt, json.Unmarshal([]byte(text), &learnt.Kept)
		}
	}
	return learnt, nil
}

func (e Earlier) beforeRetry(ctx context.Context, host string) (*runner.Learnt, error) {
	d, err := optional(documents[Deployment](ctx, e.store.Reader, `SELECT record FROM fixpoint_deployments WHERE id = $1`, e.deployment))
	if d == nil || d.Retries == "" {
		return nil, err
	}
	return e.store.Earlier(d.Retries).Learnt(ctx, host)
}

// SaveLearnt stores the names and, if there is a key, the values.
func (e Earlier) SaveLearnt(ctx context.Context, all []runner.Learnt) error {
	key, err := e.store.key(ctx, true)
	if err != nil && !errors.Is(err, runner.ErrNoKey) {
		return err
	}
	return e.store.Write(ctx, func(t *Tx) error {
		for _, learnt := range all {
			record := learntRecord{Names: learnt.Names}
			if key != nil {
				text, _ := json.Marshal(learnt.Kept) // only strings
				record.Sealed = key.seal(string(text), e.deployment, learnt.Host)
			}
			err := t.exec(ctx, `INSERT INTO fixpoint_learnt VALUES ($1, $2, $3) ON CONFLICT (deployment, host) DO UPDATE SET record = excluded.record`,
				e.deployment, learnt.Host, document{record})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
