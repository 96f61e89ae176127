package api

import (
	"cmp"
	"fmt"
	"math"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/desk"
)

// MaxPage is the most that a list has at once.
const MaxPage = 500

const maxComment = 4000

// A Deployment is ours, with manent's word for its status.
type Deployment struct {
	*store.Deployment
	State string `json:"state"`
}

func shown(all []*store.Deployment) []Deployment {
	list := []Deployment{}
	for _, d := range all {
		list = append(list, Deployment{d, desk.StateOf(d)})
	}
	return list
}

// A Page is part of a list.
type Page struct {
	Deployments []Deployment `json:"deployments"`
	NextCursor  string       `json:"next_cursor"` // empty at the end
}

func (c call) page(onlyReleases bool) (Page, error) {
	given := c.URL.Query()
	limit, err := c.number("limit", 50, 1, MaxPage)
	if err != nil {
		return Page{}, err
	}
	query := desk.Query{
		Application: given.Get("application"), Environment: given.Get("environment"), State: cmp.Or(given.Get("state"), given.Get("status")),
		Cursor: given.Get("cursor"), Limit: limit, OnlyReleases: onlyReleases,
	}
	if len(desk.StatusesOf(query.State)) == 0 {
		return Page{}, desk.Malformed(fmt.Sprintf("%.100q is no state or status", query.State))
	}
	found, next, err := c.desk.List(c.Context(), query)
	return Page{shown(found), next}, err
}

func listDeployments(c call) (reply, error) { return ok(c.page(false)) }

func listReleases(c call) (reply, error) {
	page, err := c.page(true)
	return ok(struct {
		Releases   []Deployment `json:"releases"`
		NextCursor string       `json:"next_cursor"`
	}{page.Deployments, page.NextCursor}, err)
}

func activity(c call) (reply, error) {
	found, err := c.desk.Activity(c.Context())
	return ok(Page{Deployments: shown(found)}, err)
}

func approvals(c call) (reply, error) {
	found, err := c.desk.Approvals(c.Context())
	return ok(map[string][]Deployment{"approvals": shown(found)}, err)
}

func getDeployment(c call) (reply, error) {
	report, err := c.desk.Report(c.Context(), c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		*deploy.Report
		State string `json:"state"`
	}{report, desk.StateOf(report.Deployment)}, nil)
}

func getRelease(c call) (reply, error) {
	if d, err := c.desk.Get(c.Context(), c.PathValue("id")); err != nil || d.Members == nil {
		return reply{}, cmp.Or(err, fmt.Errorf("release %s %w", c.PathValue("id"), store.ErrNotFound))
	}
	return getDeployment(c)
}

// Steps is how a deployment has gone since an event.
type Steps struct {
	Deployment
	Steps    []*store.Event   `json:"steps"`
	Readings []*store.Reading `json:"readings"`
	Idle     string           `json:"idle,omitempty"` // why nothing happens
}

func getSteps(c call) (reply, error) {
	d, err := c.desk.Get(c.Context(), c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	after, err := c.number("after", 0, 0, math.MaxInt)
	if err != nil {
		return reply{}, err
	}
	steps := Steps{Deployment: Deployment{d, desk.StateOf(d)}, Idle: c.desk.WhyIdle(c.Context(), d)}
	steps.Steps, err = c.desk.Events(c.Context(), d, after)
	if err == nil {
		steps.Readings, err = c.desk.Readings(c.Context(), d)
	}
	return ok(steps, err)
}

func getLogs(c call) (reply, error) {
	d, err := c.desk.Get(c.Context(), c.PathValue("id"))
	if err != nil {
		return reply{}, err
	}
	offset, err := c.number("offset", 0, 0, math.MaxInt)
	if err != nil {
		return reply{}, err
	}
	return ok(c.desk.Log(c.Context(), d, offset))
}

// Decision is the body of an approval or a rejection. What it names must still be what is due.
type Decision struct {
	Comment string  `json:"comment,omitempty"`
	Review  string  `json:"review,omitempty"`
	SHA256  string  `json:"sha256,omitempty"`
	Pause   *string `json:"pause,omitempty"`
}

// CheckComment returns an error if a comment is too long for the audit.
func CheckComment(comment string) error {
	if len(comment) > maxComment {
		return desk.Malformed(fmt.Sprintf("a comment may have up to %d bytes", maxComment))
	}
	return nil
}

func decide(approve bool) func(call) (reply, error) {
	return func(c call) (reply, error) {
		var d Decision
		if err := cmp.Or(c.read(&d), CheckComment(d.Comment)); err != nil {
			return reply{}, err
		}
		decision := deploy.Decision{Approve: approve, Comment: d.Comment, Review: d.Review, SHA256: d.SHA256, Pause: d.Pause}
		return done(c.desk.Decide(c.Context(), c.PathValue("id"), decision))
	}
}

func cancel(c call) (reply, error) {
	var body struct {
		Comment string `json:"comment"`
	}
	if err := cmp.Or(c.read(&body), CheckComment(body.Comment)); err != nil {
		return reply{}, err
	}
	return done(c.desk.Cancel(c.Context(), c.PathValue("id"), body.Comment))
}
