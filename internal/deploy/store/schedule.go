package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/deploy/spec"
)

// A Schedule submits a job each time that its cron fires.
type Schedule struct {
	Name      string    `json:"name"`
	Job       *spec.Job `json:"job"`
	CreatedBy string    `json:"created_by"` // who counts as the submitter of each run
	Paused    bool      `json:"paused,omitempty"`
	Next      time.Time `json:"next"`
	Last      string    `json:"last,omitempty"`    // the last deployment
	Problem   string    `json:"problem,omitempty"` // why the last time that it fired gave none
}

// Schedules returns all, by name.
func (r Reader) Schedules(ctx context.Context) ([]*Schedule, error) {
	return documents[Schedule](ctx, r, `SELECT record FROM fixpoint_schedules ORDER BY name`)
}

// Schedule returns one, or ErrNotFound.
func (r Reader) Schedule(ctx context.Context, name string) (*Schedule, error) {
	s, err := first(documents[Schedule](ctx, r, `SELECT record FROM fixpoint_schedules WHERE name = $1`, name))
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("schedule %s %w", name, err)
	}
	return s, err
}

// SaveSchedule adds or replaces one.
func (t *Tx) SaveSchedule(ctx context.Context, s *Schedule) error {
	return t.exec(ctx, `INSERT INTO fixpoint_schedules VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET record = excluded.record`, s.Name, document{s})
}

// DeleteSchedule removes one.
func (t *Tx) DeleteSchedule(ctx context.Context, name string) error {
	return t.exec(ctx, `DELETE FROM fixpoint_schedules WHERE name = $1`, name)
}
