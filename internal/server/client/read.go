package client

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
)

func pathOf(id string) string { return "/deployments/" + url.PathEscape(id) }

func (c *Client) steps(ctx context.Context, id string, after int) (api.Steps, error) {
	return get[api.Steps](ctx, c, pathOf(id)+"/steps?after="+strconv.Itoa(after))
}

// Get implements deploy.Source.
func (c *Client) Get(ctx context.Context, id string) (*store.Deployment, error) {
	steps, err := c.steps(ctx, id, math.MaxInt)
	return steps.Deployment.Deployment, err
}

// Events implements deploy.Source.
func (c *Client) Events(ctx context.Context, id string, after int) ([]*store.Event, error) {
	steps, err := c.steps(ctx, id, after)
	return steps.Steps, err
}

// WhyIdle implements deploy.Source.
func (c *Client) WhyIdle(ctx context.Context, d *store.Deployment) string {
	steps, _ := c.steps(ctx, d.ID, math.MaxInt) // it is then not known
	return steps.Idle
}

// Log implements deploy.Source.
func (c *Client) Log(ctx context.Context, id string, after int) (*deploy.LogPage, error) {
	return get[*deploy.LogPage](ctx, c, pathOf(id)+"/logs?offset="+strconv.Itoa(after))
}

// Report is that of deploy.Service.
func (c *Client) Report(ctx context.Context, id string) (*deploy.Report, error) {
	return get[*deploy.Report](ctx, c, pathOf(id))
}

// List is that of the store, for a filter that wants the unfinished ones too.
func (c *Client) List(ctx context.Context, filter store.Filter) ([]*store.Deployment, error) {
	all := []*store.Deployment{}
	query := url.Values{"application": {filter.Application}, "environment": {filter.Environment}}
	for more := true; more && len(all) < filter.Limit; {
		query.Set("limit", strconv.Itoa(min(filter.Limit-len(all), api.MaxPage)))
		page, err := get[api.Page](ctx, c, "/deployments?"+query.Encode())
		if err != nil {
			return nil, err
		}
		for _, d := range page.Deployments {
			all = append(all, d.Deployment)
		}
		query.Set("cursor", page.NextCursor)
		more = page.NextCursor != ""
	}
	ongoing, err := get[api.Page](ctx, c, "/activity")
	wanted := store.Place{Application: filter.Application, Environment: filter.Environment}
	for _, d := range slices.Backward(ongoing.Deployments) {
		isListed := slices.ContainsFunc(all, func(other *store.Deployment) bool { return other.ID == d.ID })
		if !isListed && wanted.Matches(store.Place{Application: d.Application, Environment: d.Environment}) {
			all = append(all, d.Deployment)
		}
	}
	return all, err
}

// Live is that of deploy.Service.
func (c *Client) Live(ctx context.Context, filter deploy.Place) ([]deploy.Live, error) {
	query := url.Values{"application": {filter.Application}, "environment": {filter.Environment}}
	answer, err := get[map[string][]deploy.Live](ctx, c, "/inventory?"+query.Encode())
	return answer["inventory"], err
}

// Schedules is that of the store.
func (c *Client) Schedules(ctx context.Context) ([]*store.Schedule, error) {
	answer, err := get[map[string][]*store.Schedule](ctx, c, "/schedules")
	return answer["schedules"], err
}

// Schedule is that of the store.
func (c *Client) Schedule(ctx context.Context, name string) (*store.Schedule, error) {
	all, err := c.Schedules(ctx)
	if i := slices.IndexFunc(all, func(s *store.Schedule) bool { return s.Name == name }); i >= 0 {
		return all[i], nil
	} else if err == nil {
		err = fmt.Errorf("schedule %s %w", name, store.ErrNotFound)
	}
	return nil, err
}

// AuditLines returns the records that the caller may read, in order.
func (c *Client) AuditLines(ctx context.Context) (lines []string, err error) {
	for cursor := "0"; cursor != "" && err == nil; {
		var page api.AuditPage
		page, err = get[api.AuditPage](ctx, c, fmt.Sprintf("/audit?limit=%d&cursor=%s", api.MaxPage, url.QueryEscape(cursor)))
		lines, cursor = append(lines, page.Lines...), page.NextCursor
	}
	slices.Reverse(lines)
	return lines, err
}

// VerifyAudit has the server check the whole chain, since only it has the key.
func (c *Client) VerifyAudit(ctx context.Context) (records int, last string, err error) {
	verdict, err := get[desk.Verdict](ctx, c, "/audit/verify")
	if err == nil && !verdict.Valid {
		err = errors.New(verdict.Problem)
	}
	return verdict.Records, verdict.LastHash, err
}

// Who returns the caller's name in the audit.
func (c *Client) Who(ctx context.Context) (string, error) {
	caller, err := get[access.Caller](ctx, c, "/me")
	return caller.Actor, err
}
