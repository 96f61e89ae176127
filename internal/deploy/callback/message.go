package callback

import (
	"fmt"
	"time"

	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
)

// A Message is the body of a callback.
type Message struct {
	ID          string       `json:"id"`
	Event       string       `json:"event"`
	Sequence    int          `json:"sequence"`
	Deployment  string       `json:"deployment_id"`
	Application string       `json:"application"`
	Environment string       `json:"environment"`
	Version     string       `json:"version,omitempty"`
	DryRun      bool         `json:"dry_run,omitempty"`
	RequestedBy string       `json:"requested_by"`
	Step        string       `json:"step,omitempty"`
	Status      string       `json:"status"`          // started, paused, succeeded or failed
	State       store.Status `json:"state,omitempty"` // of a pause or the end, as `status` shows it
	Error       string       `json:"error,omitempty"`
	Rollback    string       `json:"rollback,omitempty"`
	Hosts       []string     `json:"hosts,omitempty"` // that have drifted
	Text        string       `json:"text"`            // for people, and what chat services show
	Timestamp   time.Time    `json:"timestamp"`
}

func (m *Message) numbered(sequence int) *Message {
	m.Sequence = sequence
	m.ID = fmt.Sprintf("%s:%d", m.Deployment, sequence)
	return m
}

// messageOf returns nil for an event of which callbacks are not told.
func messageOf(d *store.Deployment, e *store.Event) (m *Message, isLast bool) {
	m = &Message{
		Event: spec.DeploymentEvents, Deployment: d.ID, Application: d.Application, Environment: d.Environment, Version: d.Artifact.Version,
		DryRun: d.DryRun, RequestedBy: d.SubmittedBy, Text: d.ID + ": " + e.Text, Timestamp: e.Time,
	}
	switch kind := store.Status(e.Kind); kind {
	case "start":
		m.Status = "started"
	case store.AwaitingApproval, store.Frozen:
		m.Status = "paused"
		m.State = kind
	case "batch-succeeded", "batch-failed":
		m.ofBatch("deploy@", e)
	case "rollback-succeeded", "rollback-failed":
		m.ofBatch("rollback:deploy@", e)
	case store.Succeeded:
		m.Status = "succeeded"
		m.State = kind
		return m, true
	case store.Failed, store.RolledBack, store.Rejected, store.Cancelled, store.Skipped:
		m.Status = "failed"
		m.State = kind
		m.Error = d.Detail
		m.Rollback = rollbackOf(d)
		return m, true
	default:
		return nil, false
	}
	return m, false
}

func (m *Message) ofBatch(prefix string, e *store.Event) {
	m.Event = spec.StepEvents
	m.Step = prefix + e.Batch
	m.Status = "succeeded"
	m.Error = e.Result.Error
	if m.Error != "" {
		m.Status = "failed"
	}
}

func rollbackOf(d *store.Deployment) string {
	switch {
	case d.OnFailure == spec.Stop || d.DryRun:
		return ""
	case d.RollbackStatus == store.RolledBack:
		return "completed"
	case d.Rollback == "":
		return "skipped"
	}
	return "failed"
}
