package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/audit"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/plan"
)

// An Event is a line of a deployment's progress.
type Event struct {
	Seq        int            `json:"seq"`
	Time       time.Time      `json:"time"`
	Deployment string         `json:"deployment"`
	Kind       string         `json:"kind"`
	Text       string         `json:"text"`
	Batch      string         `json:"batch,omitempty"`
	Worker     string         `json:"worker,omitempty"`
	Result     *runner.Result `json:"result,omitempty"`
	Review     *Review        `json:"review,omitempty"`
}

// A Review is what an approver is shown.
type Review struct {
	Artifact  spec.Artifact     `json:"artifact"`
	Live      *LiveVersion      `json:"live,omitempty"` // nil if nothing has succeeded there
	Targets   []string          `json:"targets"`        // that are still to get it
	Params    map[string]string `json:"params,omitempty"`
	Plan      *plan.Plan        `json:"plan,omitempty"`
	Binding   bool              `json:"binding,omitempty"`    // the deploy is held to the plan
	PlanError string            `json:"plan_error,omitempty"` // why the plan is missing or incomplete
}

// A LiveVersion is the last deployment that succeeded in a place.
type LiveVersion struct {
	Deployment string        `json:"deployment"`
	Artifact   spec.Artifact `json:"artifact"`
}

// Log adds an event. One with a name is added only once, however often its step is repeated.
func (t *Tx) Log(ctx context.Context, name string, e Event) (err error) {
	e.Seq, err = one[int](ctx, t.Reader, `SELECT COALESCE(MAX(seq), 0) + 1 FROM fixpoint_events`)
	if err != nil {
		return err
	}
	e.Time = time.Now().UTC()
	if name == "" {
		name = fmt.Sprint(e.Seq)
	}
	return t.exec(ctx, `INSERT INTO fixpoint_events VALUES ($1, $2, $3, $4) ON CONFLICT (deployment, name) DO NOTHING`,
		e.Seq, e.Deployment, fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:32], document{e})
}

// Warn logs each warning that the deployment has not had yet.
func (t *Tx) Warn(ctx context.Context, id string, warnings []string) error {
	for _, text := range warnings {
		if err := t.Log(ctx, "warning "+text, Event{Deployment: id, Kind: "warning", Text: text}); err != nil {
			return err
		}
	}
	return nil
}

// Events returns the events of a deployment and its members that come after the one numbered after.
func (r Reader) Events(ctx context.Context, id string, after int) ([]*Event, error) {
	return documents[Event](ctx, r, `SELECT record FROM fixpoint_events WHERE seq > $2
		AND deployment IN (SELECT id FROM fixpoint_deployments WHERE id = $1 OR root = $1) ORDER BY seq`, id, after)
}

// An Act is the part of an audit record that its deployment does not give.
type Act struct{ Actor, Action, Outcome, Reason, Comment string }

// Audit adds a record to the chain, with the change that it is about.
func (t *Tx) Audit(ctx context.Context, d *Deployment, act Act) error {
	previous, err := one[string](ctx, t.Reader, `SELECT line FROM fixpoint_audit ORDER BY seq DESC LIMIT 1`)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	line, err := audit.Seal(audit.Record{
		Time: time.Now().UTC(), Actor: act.Actor, Action: act.Action, Outcome: act.Outcome, Reason: act.Reason, Comment: act.Comment,
		Deployment: d.ID, Application: d.Application, Environment: d.Environment, Version: d.Artifact.Version, SHA256: d.Artifact.SHA256,
	}, previous, t.store.auditKey)
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO fixpoint_audit VALUES ((SELECT COALESCE(MAX(seq), 0) + 1 FROM fixpoint_audit), $1)`, line)
}

// AuditLines returns the whole chain.
func (r Reader) AuditLines(ctx context.Context) ([]string, error) {
	return column[string](ctx, r, `SELECT line FROM fixpoint_audit ORDER BY seq`)
}

// An AuditLine is a record with its place in the chain, counting from 1.
type AuditLine struct {
	Number int
	Line   string
}

// SearchAudit returns the last records that have text in them, in any letter case, the last first. Unless before
// is 0, they come before that number.
func (r Reader) SearchAudit(ctx context.Context, text string, before, limit int) ([]AuditLine, error) {
	rows, err := column[string](ctx, r, `SELECT CAST(seq AS TEXT) || ' ' || line FROM fixpoint_audit WHERE seq < $1
		AND LOWER(line) LIKE LOWER($2) ESCAPE '!' ORDER BY seq DESC LIMIT $3`, cmp.Or(before, math.MaxInt64), within(text), limit)
	lines := make([]AuditLine, len(rows))
	for i, row := range rows {
		number, line, _ := strings.Cut(row, " ")
		lines[i].Number, _ = strconv.Atoi(number)
		lines[i].Line = line
	}
	return lines, err
}

// VerifyAudit checks lines with the state's key, and returns the last hash.
func (s *Store) VerifyAudit(lines []string) (string, error) { return audit.Verify(lines, s.auditKey) }

// Progress returns a number that grows with each event and health reading of a deployment.
func (r Reader) Progress(ctx context.Context, id string) (int, error) {
	return one[int](ctx, r, `SELECT (SELECT COUNT(*) FROM fixpoint_readings WHERE deployment = $1) + COUNT(*) FROM fixpoint_events
		WHERE deployment IN (SELECT id FROM fixpoint_deployments WHERE id = $1 OR root = $1)`, id)
}
