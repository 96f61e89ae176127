package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/api"
)

// Submit sends a descriptor or a release, after the artifacts that are on this machine.
func (c *Client) Submit(ctx context.Context, path string, options deploy.Options) (deploy.Submitted, error) {
	top, _ := settings.FindTop(c.world.WorkDir)
	if top != c.world.WorkDir {
		path = c.world.Abs(path)
	}
	sent, local, err := (&spec.Loader{WorkDir: top}).Gather(path)
	if err != nil {
		return deploy.Submitted{}, err
	}
	for name, a := range local {
		sent.Uploads[name], err = c.upload(ctx, a)
		if err != nil {
			return deploy.Submitted{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	text, _ := json.Marshal(sent) // only strings
	return c.submit(ctx, "/deployments", body{bytes.NewReader(text), api.BundleType}, options)
}

func (c *Client) upload(ctx context.Context, a spec.Artifact) (sum string, err error) {
	dir, err := os.MkdirTemp("", "fixpoint-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	cache := &artifact.Cache{Dir: dir, World: c.world, Sources: artifact.Sources{AllowUnlisted: true}}
	if err := cache.Fetch(ctx, &a); err != nil {
		return "", err
	}
	if folder, err := artifact.ReadFolder(a.Source, "", nil); err == nil && !a.IsGit() {
		c.Warn(folder.Warnings()...)
	}
	file, err := os.Open(cache.Path(a.SHA256))
	if err != nil {
		return "", err
	}
	defer file.Close()
	return a.SHA256, c.do(ctx, http.MethodPut, "/artifacts/"+a.SHA256, body{file, "application/gzip"}, nil)
}

func (c *Client) submit(ctx context.Context, path string, content any, options deploy.Options) (deploy.Submitted, error) {
	query := url.Values{
		"dry_run": {strconv.FormatBool(options.DryRun)}, "plan": {strconv.FormatBool(options.Plan)},
		"replace_newer": {strconv.FormatBool(options.ReplaceNewer)}, "freeze_override": {options.FreezeOverride},
	}
	var accepted api.Accepted
	err := c.do(ctx, http.MethodPost, path+"?"+query.Encode(), content, &accepted)
	return deploy.Submitted{ID: accepted.ID, IsNew: accepted.New, Schedule: accepted.Schedule}, err
}

// Promote is that of deploy.Service.
func (c *Client) Promote(ctx context.Context, from deploy.Place, to, version string, options deploy.Options) (deploy.Submitted, error) {
	return c.submit(ctx, "/promotions", api.Move{Application: from.Application, Artifact: from.Artifact, From: from.Environment, To: to, Version: version}, options)
}

// Rollback is that of deploy.Service.
func (c *Client) Rollback(ctx context.Context, place deploy.Place, to string, options deploy.Options) (deploy.Submitted, error) {
	return c.submit(ctx, "/rollbacks", api.Move{Application: place.Application, Artifact: place.Artifact, Environment: place.Environment, Version: to}, options)
}

// Reconcile is that of deploy.Service.
func (c *Client) Reconcile(ctx context.Context, place deploy.Place, check bool) (answer *deploy.Reconciliation, err error) {
	move := api.Move{Application: place.Application, Artifact: place.Artifact, Environment: place.Environment, Check: check}
	err = c.do(ctx, http.MethodPost, "/reconciliations", move, &answer)
	return answer, err
}

// Decide is that of deploy.Service.
func (c *Client) Decide(ctx context.Context, id string, decision deploy.Decision) error {
	verb := "/reject"
	if decision.Approve {
		verb = "/approve"
	}
	return c.do(ctx, http.MethodPost, pathOf(id)+verb, api.Decision{Comment: decision.Comment, Review: decision.Review}, nil)
}

// Cancel is that of deploy.Service.
func (c *Client) Cancel(ctx context.Context, id, comment string) error {
	return c.do(ctx, http.MethodPost, pathOf(id)+"/cancel", api.Decision{Comment: comment}, nil)
}

// ChangeSchedule is that of deploy.Service.
func (c *Client) ChangeSchedule(ctx context.Context, name string, change deploy.ScheduleChange) (*store.Schedule, error) {
	path := "/schedules/" + url.PathEscape(name)
	if change != deploy.DeleteSchedule {
		if err := c.do(ctx, http.MethodPost, path+"/"+string(change), nil, nil); err != nil {
			return nil, err
		}
		return c.Schedule(ctx, name)
	}
	last, err := c.Schedule(ctx, name)
	if err != nil {
		return nil, err
	}
	return last, c.do(ctx, http.MethodDelete, path, nil, nil)
}
