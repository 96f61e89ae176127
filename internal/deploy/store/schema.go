package store

import (
	"context"
	"fmt"
	"time"
)

// migrations[n] leads from version n to n+1. One that has been released never changes, and neither
// do the names in the JSON columns.
var migrations = [...]string{`
CREATE TABLE fixpoint_deployments (
	id TEXT PRIMARY KEY, seq BIGINT NOT NULL UNIQUE, root TEXT NOT NULL,
	application TEXT NOT NULL, environment TEXT NOT NULL,
	turn BIGINT NOT NULL DEFAULT 0, finished BIGINT NOT NULL DEFAULT 0,
	record TEXT NOT NULL, job TEXT NOT NULL);
CREATE INDEX fixpoint_deployments_place ON fixpoint_deployments (application, environment, turn);
CREATE INDEX fixpoint_deployments_finished ON fixpoint_deployments (finished);
CREATE INDEX fixpoint_deployments_root ON fixpoint_deployments (root);
CREATE TABLE fixpoint_turns (
	seq BIGINT PRIMARY KEY, application TEXT NOT NULL, environment TEXT NOT NULL, owner TEXT NOT NULL);
CREATE TABLE fixpoint_batches (
	deployment TEXT NOT NULL, name TEXT NOT NULL, undo BIGINT NOT NULL, owner TEXT NOT NULL,
	worker TEXT NOT NULL, failed BIGINT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (deployment, name, undo));
CREATE INDEX fixpoint_batches_owner ON fixpoint_batches (owner, worker);
CREATE TABLE fixpoint_events (
	seq BIGINT PRIMARY KEY, deployment TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, UNIQUE (deployment, name));
CREATE INDEX fixpoint_events_order ON fixpoint_events (deployment, seq);
CREATE TABLE fixpoint_audit (seq BIGINT PRIMARY KEY, line TEXT NOT NULL);
CREATE TABLE fixpoint_workers (id TEXT PRIMARY KEY, expires BIGINT NOT NULL);
`, `
ALTER TABLE fixpoint_deployments ADD COLUMN status TEXT NOT NULL DEFAULT '';
ALTER TABLE fixpoint_deployments ADD COLUMN artifact TEXT NOT NULL DEFAULT '';
ALTER TABLE fixpoint_deployments ADD COLUMN ended BIGINT NOT NULL DEFAULT 0;
CREATE INDEX fixpoint_deployments_status ON fixpoint_deployments (status, seq);
CREATE INDEX fixpoint_deployments_listed ON fixpoint_deployments (application, environment, seq);
CREATE TABLE fixpoint_pruned (id TEXT PRIMARY KEY, status TEXT NOT NULL);
CREATE TABLE fixpoint_logs (seq BIGINT PRIMARY KEY, deployment TEXT NOT NULL, root TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX fixpoint_logs_deployment ON fixpoint_logs (deployment, seq);
CREATE INDEX fixpoint_logs_root ON fixpoint_logs (root, seq);
CREATE TABLE fixpoint_pending (place TEXT NOT NULL, host TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (place, host));
CREATE TABLE fixpoint_passwords (place TEXT NOT NULL, path TEXT NOT NULL, sealed TEXT NOT NULL, PRIMARY KEY (place, path));
CREATE TABLE fixpoint_learnt (deployment TEXT NOT NULL, host TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (deployment, host));
CREATE TABLE fixpoint_callbacks (deployment TEXT NOT NULL, number BIGINT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (deployment, number));
CREATE TABLE fixpoint_plans (deployment TEXT NOT NULL, batch TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (deployment, batch));
CREATE TABLE fixpoint_schedules (name TEXT PRIMARY KEY, record TEXT NOT NULL);
`, `
CREATE INDEX fixpoint_deployments_heads ON fixpoint_deployments (seq, application, environment, status, id);
CREATE INDEX fixpoint_deployments_places ON fixpoint_deployments (application, environment, artifact, turn, status);
CREATE TABLE fixpoint_freezes (name TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE fixpoint_sessions (hash TEXT PRIMARY KEY, data BYTEA NOT NULL, expires BIGINT NOT NULL);
CREATE TABLE fixpoint_uploads (sha256 TEXT NOT NULL, part BIGINT NOT NULL, saved BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (sha256, part));
CREATE TABLE fixpoint_drift (place TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE fixpoint_readings (deployment TEXT NOT NULL, taken BIGINT NOT NULL, record TEXT NOT NULL);
CREATE INDEX fixpoint_readings_deployment ON fixpoint_readings (deployment, taken);
`}

// Version is the format of the state that this release writes.
const Version = len(migrations)

func (r Reader) version(ctx context.Context) (int, error) {
	version, err := one[int](ctx, r, `SELECT COALESCE(MAX(version), 0) FROM fixpoint_schema`)
	if version > Version {
		return version, fmt.Errorf("its format is version %d, and this fixpoint knows only up to %d: upgrade fixpoint", version, Version)
	}
	return version, err
}

func (s *Store) migrate(ctx context.Context) error {
	if version, err := s.version(ctx); version >= Version {
		return err
	}
	if !s.settings.IsShared() {
		if err := s.useWriteAheadLog(ctx); err != nil {
			return err
		}
	}
	return s.Write(ctx, func(t *Tx) error {
		if err := t.exec(ctx, `CREATE TABLE IF NOT EXISTS fixpoint_schema (version BIGINT PRIMARY KEY)`); err != nil {
			return err
		}
		version, err := t.version(ctx)
		for ; version < Version && err == nil; version++ {
			err = t.exec(ctx, migrations[version])
			if err == nil && version == 1 {
				err = t.fillColumns(ctx)
			}
			if err == nil {
				err = t.exec(ctx, `INSERT INTO fixpoint_schema VALUES ($1)`, version+1)
			}
		}
		return err
	})
}

// fillColumns gives the columns of version 2 their values. The age at which an old deployment is
// pruned counts from now, so that an upgrade itself removes nothing.
func (t *Tx) fillColumns(ctx context.Context) error {
	all, err := documents[Deployment](ctx, t.Reader, `SELECT record FROM fixpoint_deployments`)
	for i := 0; i < len(all) && err == nil; i++ {
		err = t.exec(ctx, `UPDATE fixpoint_deployments SET status = $1, artifact = $2, ended = finished * $3 WHERE id = $4`,
			string(all[i].Status), all[i].Artifact.Name, time.Now().UnixMilli(), all[i].ID)
	}
	return err
}

// useWriteAheadLog lets readers and a writer work at once. SQLite does not wait for its lock here,
// so two processes that start together have to try again.
func (s *Store) useWriteAheadLog(ctx context.Context) (err error) {
	for range 50 {
		_, err = s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		if err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}
