// Package health reads the checks of a rollout's gate: HTTP probes, Prometheus metrics and alerts.
package health

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/web"
)

const (
	maxAnswer      = 32 << 20
	parallelProbes = 16
)

// A Checker knows where to ask.
type Checker struct {
	PrometheusURL   string
	AlertmanagerURL string // without one, alerts are read from Prometheus
	// Values, if set, is given each metric's series that is nearest to its bound.
	Values map[string]float64

	probes, monitoring                 *http.Client
	prometheusLogin, alertmanagerLogin web.Login
	secrets                            *secrets.Resolver
}

// New returns a checker for one reading by a deployment.
func New(s *settings.Settings, deployment string) (c Checker, err error) {
	r := s.Rollout
	c = Checker{
		PrometheusURL: r.PrometheusURL, AlertmanagerURL: r.AlertmanagerURL,
		prometheusLogin: r.PrometheusAuth, alertmanagerLogin: r.AlertmanagerAuth, secrets: s.Secrets(deployment),
	}
	c.probes, err = web.Client(s.World, "", r.CheckTimeout)
	if err != nil {
		return c, err
	}
	c.monitoring, err = web.Client(s.World, r.CAFile, r.CheckTimeout)
	return c, err
}

// Read takes one reading for a stage, and returns why it is not healthy.
func (c Checker) Read(ctx context.Context, job *spec.Job, stage rollout.Stage) error {
	checks := job.Rollout.Health
	targets := rollout.Targets(rollout.Batches(stage))
	if err := c.Probe(ctx, checks.Probes, targets); err != nil {
		return err
	}
	places := placesOf(targets)
	asked := map[spec.Metric]bool{}
	for _, place := range places {
		fill := strings.NewReplacer("{application}", job.Application, "{environment}", job.Environment,
			"{region}", quote(place.region), "{az}", quote(place.zone))
		for _, metric := range checks.Metrics {
			metric.Query = fill.Replace(metric.Query)
			if asked[metric] {
				continue
			}
			asked[metric] = true
			if err := c.metric(ctx, metric); err != nil {
				return fmt.Errorf("metric %s: %w", metric.Name, err)
			}
		}
	}
	return c.alerts(ctx, job, places)
}

// A place is where a target is. Either part is empty if the target has no such label.
type place struct{ region, zone string }

func placesOf(targets []spec.Target) (places []place) {
	for _, target := range targets {
		here := place{target.Labels["region"], target.Labels["az"]}
		if !slices.Contains(places, here) {
			places = append(places, here)
		}
	}
	return places
}

// quote keeps a label's value inside the query's string.
func quote(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Probe asks each address that the probes have for the targets, and returns the first that is not
// answered with its status. Redirects are not followed.
func (c Checker) Probe(ctx context.Context, probes []spec.Probe, targets []spec.Target) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelProbes)
	asked := map[spec.Probe]bool{}
	for _, target := range targets {
		for _, probe := range probes {
			probe.URL = target.Fill(probe.URL, url.PathEscape)
			if !asked[probe] {
				asked[probe] = true
				group.Go(func() error { return c.probe(ctx, probe) })
			}
		}
	}
	return group.Wait()
}

func (c Checker) probe(ctx context.Context, probe spec.Probe) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, probe.URL, nil)
	if err != nil {
		return err
	}
	response, err := c.probes.Do(request)
	if err != nil {
		return err
	}
	response.Body.Close()
	if wanted := cmp.Or(probe.ExpectStatus, http.StatusOK); response.StatusCode != wanted {
		return fmt.Errorf("%s answered %d, not %d", probe.URL, response.StatusCode, wanted)
	}
	return nil
}

func (c Checker) get(ctx context.Context, address string, login web.Login, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header, err = login.Resolve(ctx, c.secrets)
	if err != nil {
		return fmt.Errorf("the login to %s: %w", request.URL.Host, err)
	}
	response, err := c.monitoring.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := io.LimitReader(response.Body, maxAnswer)
	switch status := response.StatusCode; status {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden: // the text could repeat the login
		return fmt.Errorf("%s answered %d: see rollout.prometheus_auth and alertmanager_auth in %s", request.URL.Host, status, settings.File)
	default:
		text, _ := io.ReadAll(io.LimitReader(body, 300)) // only to explain
		return fmt.Errorf("%s answered %d: %q", request.URL.Host, status, text)
	}
	if err := json.NewDecoder(body).Decode(answer); err != nil {
		return fmt.Errorf("the answer of %s: %w", request.URL.Host, err)
	}
	return nil
}

// A reply is what every answer of Prometheus has beside its data. It warns when a remote store has
// not answered, as Thanos and Mimir do; VictoriaMetrics says isPartial.
type reply struct {
	Status    string
	Error     string
	Warnings  []string
	IsPartial bool
}

func (r reply) whole() error {
	switch {
	case r.Status == "error":
		return fmt.Errorf("the answer is an error: %.300q", r.Error)
	case len(r.Warnings) > 0:
		return fmt.Errorf("the answer may be partial: it warns %.300q", r.Warnings[0])
	case r.IsPartial:
		return errors.New("the answer is partial")
	}
	return nil
}

// metric holds every series of the result to the bounds.
func (c Checker) metric(ctx context.Context, metric spec.Metric) error {
	var answer struct {
		reply
		Data struct {
			ResultType string
			Result     json.RawMessage
		}
	}
	address := strings.TrimSuffix(c.PrometheusURL, "/") + "/api/v1/query?query=" + url.QueryEscape(metric.Query)
	if err := c.get(ctx, address, c.prometheusLogin, &answer); err != nil {
		return err
	}
	if err := answer.whole(); err != nil {
		return err
	}
	series := make([]struct{ Value [2]any }, 1)
	var result any = &series
	if answer.Data.ResultType == "scalar" {
		result = &series[0].Value
	} else if answer.Data.ResultType != "vector" {
		return fmt.Errorf("the query gives %q, not a vector or a scalar", answer.Data.ResultType)
	}
	if err := json.Unmarshal(answer.Data.Result, result); err != nil {
		return err
	} else if len(series) == 0 {
		return fmt.Errorf("no data for %s", metric.Query)
	}
	for _, one := range series {
		n, err := strconv.ParseFloat(fmt.Sprint(one.Value[1]), 64)
		c.note(metric, n)
		switch {
		case err != nil || math.IsNaN(n):
			return fmt.Errorf("no data for %s: it gives %v", metric.Query, one.Value[1])
		case metric.Max != nil && n > *metric.Max:
			return fmt.Errorf("%v is above %v", n, *metric.Max)
		case metric.Min != nil && n < *metric.Min:
			return fmt.Errorf("%v is below %v", n, *metric.Min)
		}
	}
	return nil
}

func (c Checker) note(metric spec.Metric, n float64) {
	known, isKnown := c.Values[metric.Name]
	if isNearer := !isKnown || n > known == (metric.Max != nil); isNearer && c.Values != nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
		c.Values[metric.Name] = n
	}
}
