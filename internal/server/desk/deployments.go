package desk

import (
	"context"
	"errors"
	"slices"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/store"
)

// StateOf returns manent's word for where a deployment stands.
func StateOf(d *store.Deployment) string {
	switch d.Status {
	case store.Queued:
		return "ENQUEUED"
	case store.Scheduled, store.Frozen:
		return "DELAYED"
	case store.Waiting:
		return "WAITING_DEPENDENCY"
	case store.AwaitingApproval:
		return "AWAITING_APPROVAL"
	case store.Planning, store.Running, store.RollingBack:
		return "PENDING"
	case store.Succeeded:
		return "SUCCESS"
	case store.Cancelled:
		return "CANCELLED"
	case store.Skipped:
		return "DEPENDENCY_FAILED"
	case store.Rejected:
		if len(d.Gates) > 0 && d.Gates[len(d.Gates)-1].RejectedBy == "" {
			return "EXPIRED"
		}
		return "REJECTED"
	case store.Failed, store.RolledBack:
	}
	return "ERROR"
}

// Statuses returns all that there are.
func Statuses() []store.Status {
	return []store.Status{
		store.Queued, store.Scheduled, store.Waiting, store.Planning, store.AwaitingApproval, store.Frozen, store.Running,
		store.RollingBack, store.Succeeded, store.Failed, store.RolledBack, store.Rejected, store.Cancelled, store.Skipped,
	}
}

// StatusesOf returns those that a state or a status stands for. It is none for an unknown word.
func StatusesOf(word string) []store.Status {
	return slices.DeleteFunc(Statuses(), func(status store.Status) bool {
		return word != "" && word != string(status) && word != StateOf(&store.Deployment{Status: status}) && (word != "EXPIRED" || status != store.Rejected)
	})
}

// A Query chooses deployments. Its empty fields match all.
type Query struct {
	Application, Environment string
	State                    string // or a status
	Cursor                   string
	Limit                    int
	OnlyReleases             bool
}

// List returns a page of what the caller may read, newest first, and the cursor of the next if there is one.
func (d *Desk) List(ctx context.Context, q Query) (page []*store.Deployment, next string, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, "", err
	}
	statuses := StatusesOf(q.State)
	filter := store.Filter{Application: q.Application, Environment: q.Environment, Before: q.Cursor, Limit: q.Limit + 1}
	if len(statuses) == 1 {
		filter.Status = statuses[0]
	}
	for {
		heads, err := d.service.Store.Heads(ctx, filter)
		if err != nil {
			return nil, "", err
		}
		for _, head := range heads {
			isRelease := head.Application == ""
			if !slices.Contains(statuses, head.Status) || !isRelease && (q.OnlyReleases || !d.May(access.Read, head.Application, head.Environment)) {
				continue
			}
			found, err := d.open(ctx, access.Read, head.ID)
			switch _, denied := errors.AsType[denial](err); {
			case denied || errors.Is(err, store.ErrNotFound):
			case err != nil:
				return nil, "", err
			case (q.State == "EXPIRED" || q.State == "REJECTED") && StateOf(found) != q.State:
			case len(page) == q.Limit:
				return page, page[len(page)-1].ID, nil
			default:
				page = append(page, found)
			}
		}
		if len(heads) < filter.Limit {
			return page, "", nil
		}
		filter.Before, filter.Limit = heads[len(heads)-1].ID, 2000
	}
}

// Activity returns what has not ended, oldest first.
func (d *Desk) Activity(ctx context.Context) (ongoing []*store.Deployment, err error) {
	defer d.audited(ctx, "read", &store.Deployment{}, &err)
	if err := d.needSomewhere(access.Read); err != nil {
		return nil, err
	}
	ongoing, err = d.service.Store.Ongoing(ctx)
	return slices.DeleteFunc(ongoing, func(found *store.Deployment) bool { return d.needAll(ctx, access.Read, found) != nil }), err
}

// Approvals returns the deployments that the caller could approve now.
func (d *Desk) Approvals(ctx context.Context) ([]*store.Deployment, error) {
	ongoing, err := d.Activity(ctx)
	return slices.DeleteFunc(ongoing, func(found *store.Deployment) bool { return d.WhyNotDecide(found, true) != "" }), err
}

// Get returns a deployment.
func (d *Desk) Get(ctx context.Context, id string) (found *store.Deployment, err error) {
	defer d.audited(ctx, "read", &store.Deployment{ID: id}, &err)
	return d.open(ctx, access.Read, id)
}

// Report returns all that is known of a deployment.
func (d *Desk) Report(ctx context.Context, id string) (*deploy.Report, error) {
	if _, err := d.Get(ctx, id); err != nil {
		return nil, err
	}
	return d.service.Report(ctx, id)
}

// The methods that take a deployment, and no id, are for one that the desk has returned.

// Events returns the events that come after the one numbered after.
func (d *Desk) Events(ctx context.Context, of *store.Deployment, after int) ([]*store.Event, error) {
	return d.service.Events(ctx, of.ID, after)
}

// Readings returns the last looks at a deployment's health.
func (d *Desk) Readings(ctx context.Context, of *store.Deployment) ([]*store.Reading, error) {
	return d.service.Store.Readings(ctx, of.ID)
}

// WhyIdle says why a deployment does not go on, if that is known.
func (d *Desk) WhyIdle(ctx context.Context, of *store.Deployment) string {
	if workers, err := d.service.Store.Workers(ctx); err != nil || len(workers) > 0 || of.Ended() {
		return ""
	}
	return "No worker is running."
}

// Log returns the page that starts after the line numbered after.
func (d *Desk) Log(ctx context.Context, of *store.Deployment, after int) (*deploy.LogPage, error) {
	release, err := wait(ctx, d.office.reads)
	if err != nil {
		return nil, err
	}
	defer release()
	return d.service.Log(ctx, of.ID, after)
}

// SearchLog returns the last lines that match.
func (d *Desk) SearchLog(ctx context.Context, of *store.Deployment, search store.LogSearch) ([]*store.LogLine, error) {
	release, err := wait(ctx, d.office.reads)
	if err != nil {
		return nil, err
	}
	defer release()
	return d.service.Store.SearchLog(ctx, of, search)
}

// Poll returns a deployment as it is now, a number that grows with its events, and then up to limit further lines of its log, as JSON.
func (d *Desk) Poll(ctx context.Context, of *store.Deployment, after, limit int) (now *store.Deployment, progress int, lines []string, err error) {
	release, err := wait(ctx, d.office.reads)
	if err != nil {
		return nil, 0, nil, err
	}
	defer release()
	now, err = d.service.Get(ctx, of.ID)
	if err == nil {
		progress, err = d.service.Store.Progress(ctx, of.ID)
	}
	if err == nil {
		lines, err = d.service.Store.RawLogLines(ctx, now, after, limit)
	}
	return now, progress, lines, err
}

// WhyNotDecide returns why the caller cannot approve or reject a deployment now, or "".
func (d *Desk) WhyNotDecide(found *store.Deployment, approve bool) string {
	if refusal := d.service.MayDecide(found, approve); refusal != nil {
		return refusal.Reason
	} else if err := d.need(access.Approve, found); err != nil {
		return err.Error()
	}
	return ""
}

// Decide approves or rejects.
func (d *Desk) Decide(ctx context.Context, id string, decision deploy.Decision) (err error) {
	action := "reject"
	if decision.Approve {
		action = "approve"
	}
	defer d.audited(ctx, action, d.describe(ctx, id), &err)
	if _, err := d.open(ctx, access.Approve, id); err != nil {
		return err
	}
	return d.service.Decide(ctx, id, decision)
}

// Cancel returns once nothing of the deployment runs. A dry run can be cancelled by all who can start one.
func (d *Desk) Cancel(ctx context.Context, id, comment string) (err error) {
	found, action := d.describe(ctx, id), access.Cancel
	defer d.audited(ctx, "cancel", found, &err)
	if found.DryRun {
		action = access.DryRun
	}
	if _, err := d.open(ctx, action, id); err != nil {
		return err
	}
	return d.service.Cancel(context.WithoutCancel(ctx), id, comment)
}
