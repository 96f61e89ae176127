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
	targets := rollout.Targets(rollout.Batches(stage))
	for _, target := range targets {
		for _, probe := range checks.Probes {
			probe.URL = strings.ReplaceAll(probe.URL, "{host}", target.Host)
			probes = append(probes, probe)
		}
	}
	if err := c.Probe(ctx, probes); err != nil {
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
	address := strings.TrimSuffix(c.PrometheusURL, "/") + "/api/v1/query?query=" + url.QueryEscape(metric.Query)
	if _, err := c.get(ctx, address, &answer); err != nil {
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
