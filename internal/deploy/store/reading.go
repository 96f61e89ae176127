package store

import (
	"context"
	"time"
)

// A Reading is one look at a stage's health.
type Reading struct {
	Time    time.Time          `json:"time"`
	Stage   string             `json:"stage"`
	Problem string             `json:"problem,omitempty"`
	Values  map[string]float64 `json:"values,omitempty"` // of each metric, the series that is nearest to its bound
}

// AddReading stores one.
func (t *Tx) AddReading(ctx context.Context, deployment string, reading Reading) error {
	return t.exec(ctx, `INSERT INTO fixpoint_readings VALUES ($1, $2, $3)`, deployment, reading.Time.UnixMicro(), document{reading})
}

// Readings returns a deployment's last readings, oldest first.
func (r Reader) Readings(ctx context.Context, deployment string) ([]*Reading, error) {
	return documents[Reading](ctx, r, `SELECT record FROM (SELECT record, taken FROM fixpoint_readings WHERE deployment = $1
		ORDER BY taken DESC LIMIT 300) AS latest ORDER BY taken`, deployment)
}
