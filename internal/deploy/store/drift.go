package store

import (
	"context"
	"time"

	"fixpoint/internal/plan"
)

// Drift is what the last plan of a place's live version has found.
type Drift struct {
	Place
	Deployment string        `json:"deployment"`
	Begun      time.Time     `json:"begun_at"` // the last check, which may not have ended
	Checked    time.Time     `json:"checked_at,omitzero"`
	Problem    string        `json:"problem,omitempty"` // why some hosts, or all, could not be judged
	Hosts      []DriftedHost `json:"hosts"`             // only those that are not in sync
	InSync     int           `json:"in_sync"`
	Untold     bool          `json:"untold,omitempty"` // the webhook has yet to hear of new drift
}

// A DriftedHost is one that a run would change, or that the plan could not judge.
type DriftedHost struct {
	Host      string          `json:"host"`
	Since     time.Time       `json:"since,omitzero"` // when it was first seen to have drifted
	Resources []plan.Resource `json:"resources,omitempty"`
	Unknown   string          `json:"unknown,omitempty"`
}

// Drifted counts the hosts that are known to have drifted.
func (d *Drift) Drifted() (count int) {
	for _, host := range d.Hosts {
		count += number(len(host.Resources) > 0)
	}
	return count
}

func (p Place) key() string { return p.Application + "/" + p.Environment + "/" + p.Artifact }

// Drift returns that of a place, or nil.
func (r Reader) Drift(ctx context.Context, place Place) (*Drift, error) {
	return optional(documents[Drift](ctx, r, `SELECT record FROM fixpoint_drift WHERE place = $1`, place.key()))
}

// SaveDrift adds or replaces that of a place.
func (t *Tx) SaveDrift(ctx context.Context, d *Drift) error {
	return t.exec(ctx, `INSERT INTO fixpoint_drift VALUES ($1, $2) ON CONFLICT (place) DO UPDATE SET record = excluded.record`, d.key(), document{d})
}
