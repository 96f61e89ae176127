package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
)

// A Status is where a deployment stands.
type Status string

// The statuses. From Succeeded on, a deployment has ended.
const (
	Queued           Status = "queued"
	Scheduled        Status = "scheduled"
	Waiting          Status = "waiting"  // for another deployment
	Planning         Status = "planning" // for the approvers
	AwaitingApproval Status = "awaiting-approval"
	Frozen           Status = "frozen"
	Running          Status = "running"
	RollingBack      Status = "rolling-back"
	Succeeded        Status = "succeeded"
	Failed           Status = "failed"
	RolledBack       Status = "rolled-back"
	Rejected         Status = "rejected"
	Cancelled        Status = "cancelled"
	Skipped          Status = "skipped"
)

// A Deployment is a deploy or a composed release. Its JSON is both stored and shown.
type Deployment struct {
	ID             string            `json:"id"`
	Status         Status            `json:"status"`
	Detail         string            `json:"detail,omitempty"`
	Application    string            `json:"application,omitempty"`
	Environment    string            `json:"environment,omitempty"`
	Artifact       spec.Artifact     `json:"artifact,omitzero"`
	DryRun         bool              `json:"dry_run,omitempty"`
	OnFailure      string            `json:"on_failure"`
	Members        []string          `json:"members,omitempty"`  // of a release, each after those it waits for
	Release        string            `json:"release,omitempty"`  // of a member
	Reverts        string            `json:"reverts,omitempty"`  // of a manual rollback
	Restores       string            `json:"restores,omitempty"` // the deployment that such a rollback repeats
	Promotes       string            `json:"promotes,omitempty"` // the deployment whose artifact it takes on
	Retries        string            `json:"retries,omitempty"`  // the deployment whose finished batches it takes over
	Schedule       string            `json:"schedule,omitempty"` // that submitted it
	Previous       string            `json:"previous,omitempty"`
	SubmittedBy    string            `json:"submitted_by"`
	SubmittedAt    time.Time         `json:"submitted_at"`
	StartedAt      time.Time         `json:"started_at,omitzero"`
	FinishedAt     time.Time         `json:"finished_at,omitzero"`
	CancelledBy    string            `json:"cancelled_by,omitempty"`
	Rollback       string            `json:"rollback,omitempty"` // how an automatic one ended
	RollbackStatus Status            `json:"rollback_status,omitempty"`
	Gates          []*Gate           `json:"approvals,omitempty"`
	Exports        map[string]string `json:"exports,omitempty"`
}

// Ended reports whether nothing more will happen.
func (d *Deployment) Ended() bool { return !d.FinishedAt.IsZero() }

// Gate returns the pause after a wave, or before the start, or nil if it has not been reached.
func (d *Deployment) Gate(wave string) *Gate {
	for _, gate := range d.Gates {
		if gate.After == wave {
			return gate
		}
	}
	return nil
}

// OpenGate returns the pause that awaits a decision, or nil.
func (d *Deployment) OpenGate() *Gate {
	if d.Ended() || d.CancelledBy != "" || len(d.Gates) == 0 || !d.Gates[len(d.Gates)-1].IsOpen(time.Now()) {
		return nil
	}
	return d.Gates[len(d.Gates)-1]
}

// A Gate is a pause for approval.
type Gate struct {
	governance.Approvals
	After      string    `json:"after,omitempty"` // a wave; empty before the start
	Expires    time.Time `json:"expires"`
	ApprovedBy []string  `json:"approved_by,omitempty"`
	RejectedBy string    `json:"rejected_by,omitempty"`
	Review     string    `json:"review,omitempty"` // the digest of what the approvers are shown
}

// IsOpen reports whether the gate still takes decisions.
func (g *Gate) IsOpen(now time.Time) bool {
	return g.RejectedBy == "" && len(g.ApprovedBy) < g.Required && now.Before(g.Expires)
}

// Work is what a deployment is to do. Its imports are filled in and its stages laid out for its
// first approval, or else at the start.
type Work struct {
	Job    *spec.Job        `json:"job"`
	Rule   *governance.Rule `json:"rule,omitempty"` // as the submitter had it
	Stages []rollout.Stage  `json:"stages,omitempty"`
}

// Get returns a deployment, or ErrNotFound.
func (r Reader) Get(ctx context.Context, id string) (*Deployment, error) {
	d, err := first(documents[Deployment](ctx, r, `SELECT record FROM fixpoint_deployments WHERE id = $1`, id))
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("deployment %s %w", id, err)
	}
	return d, err
}

// Work returns what a deployment is to do.
func (r Reader) Work(ctx context.Context, id string) (*Work, error) {
	return first(documents[Work](ctx, r, `SELECT job FROM fixpoint_deployments WHERE id = $1`, id))
}

// Insert adds a deployment.
func (t *Tx) Insert(ctx context.Context, d *Deployment, work *Work) error {
	return t.exec(ctx, `INSERT INTO fixpoint_deployments (id, seq, root, application, environment, record, job, status, artifact)
		VALUES ($1, (SELECT COALESCE(MAX(seq), 0) + 1 FROM fixpoint_deployments), $2, $3, $4, $5, $6, $7, $8)`,
		d.ID, d.Release, d.Application, d.Environment, document{d}, document{work}, string(d.Status), d.Artifact.Name)
}

// Save writes back a deployment that this transaction has read.
func (t *Tx) Save(ctx context.Context, d *Deployment) error {
	var ended int64
	if d.Ended() {
		ended = d.FinishedAt.UnixMilli()
	}
	return t.exec(ctx, `UPDATE fixpoint_deployments SET record = $1, finished = $2, status = $3, ended = $4 WHERE id = $5`,
		document{d}, number(d.Ended()), string(d.Status), ended, d.ID)
}

// Start saves the work as it will be done, and gives a real deployment its place in History.
func (t *Tx) Start(ctx context.Context, d *Deployment, work *Work) error {
	if !d.DryRun {
		err := t.exec(ctx, `UPDATE fixpoint_deployments SET turn = 1 + (SELECT MAX(turn) FROM fixpoint_deployments
			WHERE application = $1 AND environment = $2) WHERE id = $3`, d.Application, d.Environment, d.ID)
		if err != nil {
			return err
		}
	}
	return t.SaveWork(ctx, d.ID, work)
}

// SaveWork replaces what a deployment is to do.
func (t *Tx) SaveWork(ctx context.Context, id string, work *Work) error {
	return t.exec(ctx, `UPDATE fixpoint_deployments SET job = $1 WHERE id = $2`, document{work}, id)
}

// Update changes a deployment in one transaction.
func (s *Store) Update(ctx context.Context, id string, change func(*Tx, *Deployment) error) error {
	return s.Write(ctx, func(t *Tx) error {
		d, err := t.Get(ctx, id)
		if err != nil {
			return err
		}
		if err := change(t, d); err != nil {
			return err
		}
		return t.Save(ctx, d)
	})
}

// Finish ends a deployment, unless it has ended already, and lets the next one have its turn.
func (t *Tx) Finish(ctx context.Context, d *Deployment, status Status, detail string) error {
	if d.Ended() {
		return nil
	}
	d.Status = status
	d.Detail = detail
	d.FinishedAt = time.Now().UTC()
	if err := t.EndTurn(ctx, d.ID); err != nil {
		return err
	}
	if status != Failed { // a retry still reads it
		if err := t.exec(ctx, `DELETE FROM fixpoint_learnt WHERE deployment = $1`, d.ID); err != nil {
			return err
		}
	}
	if err := t.Audit(ctx, d, Act{Actor: d.SubmittedBy, Action: "finish", Outcome: string(status), Reason: detail}); err != nil {
		return err
	}
	if detail != "" {
		detail = ": " + detail
	}
	if err := t.Log(ctx, "finish", Event{Deployment: d.ID, Kind: string(status), Text: string(status) + detail}); err != nil {
		return err
	}
	return t.Save(ctx, d)
}

// TakeTurn puts owner in line for a place, unless it is already, and returns who is first there.
func (t *Tx) TakeTurn(ctx context.Context, owner, application, environment string) (string, error) {
	line, err := column[string](ctx, t.Reader, `SELECT owner FROM fixpoint_turns WHERE application = $1 AND environment = $2 ORDER BY seq`, application, environment)
	if err != nil {
		return "", err
	}
	for _, waiting := range line {
		if waiting == owner {
			return line[0], nil
		}
	}
	return append(line, owner)[0], t.exec(ctx, `INSERT INTO fixpoint_turns
		VALUES ((SELECT COALESCE(MAX(seq), 0) + 1 FROM fixpoint_turns), $1, $2, $3)`, application, environment, owner)
}

// IsInLine reports whether owner has a place in a line.
func (r Reader) IsInLine(ctx context.Context, owner string) (bool, error) {
	count, err := one[int](ctx, r, `SELECT COUNT(*) FROM fixpoint_turns WHERE owner = $1`, owner)
	return count > 0, err
}

// EndTurn takes owner out of every line.
func (t *Tx) EndTurn(ctx context.Context, owner string) error {
	return t.exec(ctx, `DELETE FROM fixpoint_turns WHERE owner = $1`, owner)
}
