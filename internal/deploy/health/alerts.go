package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fixpoint/internal/deploy/selector"
	"fixpoint/internal/deploy/spec"
)

type alert struct {
	Labels map[string]string
	State  string
}

func (c Checker) firing(ctx context.Context) (alerts []alert, err error) {
	if c.AlertmanagerURL != "" {
		const query = "/api/v2/alerts?active=true&silenced=false&inhibited=false"
		err = c.get(ctx, strings.TrimSuffix(c.AlertmanagerURL, "/")+query, c.alertmanagerLogin, &alerts)
	} else {
		var answer struct {
			reply
			Data struct{ Alerts []alert }
		}
		err = c.get(ctx, strings.TrimSuffix(c.PrometheusURL, "/")+"/api/v1/alerts", c.prometheusLogin, &answer)
		err = cmp.Or(err, answer.whole())
		alerts = slices.DeleteFunc(answer.Data.Alerts, func(a alert) bool { return a.State != "firing" })
	}
	// Both send an empty list when nothing fires. Without one, something else has answered.
	if err == nil && alerts == nil {
		return nil, errors.New("the answer has no list of alerts")
	}
	return alerts, err
}

func (c Checker) alerts(ctx context.Context, job *spec.Job, places []place) error {
	blockOn, err := selector.ForAlerts(job.Rollout.Health.Alerts.BlockOn...)
	if err != nil || len(blockOn) == 0 {
		return err
	}
	alerts, err := c.firing(ctx)
	if err != nil {
		return fmt.Errorf("alerts: %w", err)
	}
	for _, a := range alerts {
		if a.concerns(job.Application, places) && blockOn.Matches(a.Labels) {
			return fmt.Errorf("the alert %q is firing", a.Labels["alertname"])
		}
	}
	return nil
}

// concerns reports whether the alert is not labelled for another application or place.
func (a alert) concerns(application string, places []place) bool {
	fits := func(label, ours string) bool { return label == "" || ours == "" || label == ours }
	here := slices.ContainsFunc(places, func(p place) bool {
		return fits(a.Labels["region"], p.region) && fits(a.Labels["az"], p.zone)
	})
	return here && fits(cmp.Or(a.Labels["application"], a.Labels["app"]), application)
}

// CheckAlerts refuses a blockOn that matches only alerts which the gate passes over, because they
// are labelled for another application or place.
func CheckAlerts(job *spec.Job) error {
	if job.Rollout == nil {
		return nil
	}
	blockOn, _ := selector.ForAlerts(job.Rollout.Health.Alerts.BlockOn...) // spec reports its mistakes
	if blockOn.Contradiction() != "" {
		return nil
	}
	allows := func(label, ours string) bool {
		return ours == "" || blockOn.Allows(label, ours) || blockOn.Allows(label, "")
	}
	applicationLabel := "app"
	if blockOn.Names("application") {
		applicationLabel = "application"
	}
	if !allows(applicationLabel, job.Application) {
		return fmt.Errorf("no alert can meet blockOn: those for another application than %s do not count", job.Application)
	}
	allKnown := len(job.Targets) > 0 && len(job.TargetsFrom) == 0
	allowed := func(p place) bool { return allows("region", p.region) && allows("az", p.zone) }
	if allKnown && !slices.ContainsFunc(placesOf(job.Targets), allowed) {
		return errors.New("no alert can meet blockOn: those for a region or zone without targets do not count")
	}
	return nil
}
