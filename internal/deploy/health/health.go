// Package health reads the checks of a rollout's gate: HTTP probes, Prometheus metrics and alerts.
package health

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"fixpoint/internal/deploy/rollout"
	"fixpoint/internal/deploy/spec"
)

const (
	maxAnswer      = 32 << 20
	parallelProbes = 16
)

// A Checker knows where to ask.
type Checker struct {
	PrometheusURL   string
	AlertmanagerURL string // without one, alerts are read from Prometheus
	Timeout         time.Duration
}

// Read takes one reading for a stage, and returns why it is not healthy.
func (c Checker) Read(ctx context.Context, job *spec.Job, stage rollout.Stage) error {
	checks := job.Rollout.Health
	var probes []spec.Probe
	var places [][2]string // region and zone
	for _, target := range rollout.Targets(rollout.Batches(stage)) {
		for _, probe := range checks.Probes {
			probe.URL = strings.ReplaceAll(probe.URL, "{host}", target.Host)
			probes = append(probes, probe)
		}
		if place := [2]string{target.Labels["region"], target.Labels["az"]}; !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if err := c.Probe(ctx, probes); err != nil {
		return err
	}
	asked := map[spec.Metric]bool{}
	for _, place := range places {
		fill := strings.NewReplacer("{application}", job.Application, "{environment}", job.Environment, "{region}", quote(place[0]), "{az}", quote(place[1]))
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

// quote keeps a label's value inside the query's string.
func quote(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Probe returns the first probe that is not answered with its status. Redirects are not followed.
func (c Checker) Probe(ctx context.Context, probes []spec.Probe) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelProbes)
	for _, probe := range probes {
		group.Go(func() error {
			status, err := c.get(ctx, probe.URL, nil)
			if wanted := cmp.Or(probe.ExpectStatus, http.StatusOK); err == nil && status != wanted {
				return fmt.Errorf("%s answered %d, not %d", probe.URL, status, wanted)
			}
			return err
		})
	}
	return group.Wait()
}

func (c Checker) get(ctx context.Context, address string, answer any) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	client := http.Client{Timeout: c.Timeout, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if answer == nil {
		return response.StatusCode, nil
	}
	body := io.LimitReader(response.Body, maxAnswer)
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(body, 300)) // only to explain
		return 0, fmt.Errorf("%s answered %d: %q", request.URL.Host, response.StatusCode, text)
	}
	if err := json.NewDecoder(body).Decode(answer); err != nil {
		return 0, fmt.Errorf("the answer of %s: %w", request.URL.Host, err)
	}
	return response.StatusCode, nil
}

// metric holds every series of the result to the bounds.
func (c Checker) metric(ctx context.Context, metric spec.Metric) error {
	var answer struct {
		Data struct {
			ResultType string
			Result     json.RawMessage
		}
	}
	if _, err := c.get(ctx, strings.TrimSuffix(c.PrometheusURL, "/")+"/api/v1/query?query="+url.QueryEscape(metric.Query), &answer); err != nil {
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
		switch n, err := strconv.ParseFloat(fmt.Sprint(one.Value[1]), 64); {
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

type alert struct {
	Labels map[string]string
	State  string
}

func (c Checker) firing(ctx context.Context) (alerts []alert, err error) {
	if c.AlertmanagerURL != "" {
		_, err = c.get(ctx, strings.TrimSuffix(c.AlertmanagerURL, "/")+"/api/v2/alerts?active=true&silenced=false&inhibited=false", &alerts)
		return alerts, err
	}
	var answer struct{ Data struct{ Alerts []alert } }
	_, err = c.get(ctx, strings.TrimSuffix(c.PrometheusURL, "/")+"/api/v1/alerts", &answer)
	return slices.DeleteFunc(answer.Data.Alerts, func(a alert) bool { return a.State != "firing" }), err
}

func (c Checker) alerts(ctx context.Context, job *spec.Job, places [][2]string) error {
	selector, err := spec.ParseSelector(strings.Join(job.Rollout.Health.Alerts.BlockOn, ","))
	if err != nil || len(selector) == 0 {
		return err
	}
	alerts, err := c.firing(ctx)
	if err != nil {
		return fmt.Errorf("alerts: %w", err)
	}
	fits := func(label, ours string) bool { return label == "" || ours == "" || label == ours }
	for _, a := range alerts {
		here := slices.ContainsFunc(places, func(place [2]string) bool {
			return fits(a.Labels["region"], place[0]) && fits(a.Labels["az"], place[1])
		})
		if here && fits(cmp.Or(a.Labels["application"], a.Labels["app"]), job.Application) && selector.Matches(a.Labels) {
			return fmt.Errorf("the alert %q is firing", a.Labels["alertname"])
		}
	}
	return nil
}
