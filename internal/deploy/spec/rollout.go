package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy/selector"
	"fixpoint/internal/deploy/strict"
)

// A Rollout says in which order targets get a release.
type Rollout struct {
	Regions          []string           `json:"regions,omitempty"`
	Waves            []Wave             `json:"waves,omitempty"`
	MaxUnavailable   string             `json:"maxUnavailable,omitempty"`
	OnFailure        string             `json:"onFailure,omitempty"`
	ApprovalsBetween []string           `json:"approvalsBetween,omitempty"`
	Health           Health             `json:"health"`
	Strategy         strict.Unsupported `json:"strategy,omitzero"`
	Traffic          strict.Unsupported `json:"traffic,omitzero"`
	Drain            strict.Unsupported `json:"drain,omitzero"`
}

// A Wave is the targets that a selector matches.
type Wave struct {
	Name            string        `json:"name"`
	Select          string        `json:"select,omitempty"`
	By              string        `json:"by,omitempty"`
	ParallelRegions int           `json:"parallelRegions,omitempty"`
	Bake            time.Duration `json:"bake,omitempty"`
	Verify          bool          `json:"verify,omitempty"`
}

// Health is the gate after each stage.
type Health struct {
	Interval       time.Duration `json:"interval,omitempty"`
	FailuresToStop int           `json:"failuresToStop,omitempty"`
	Probes         []Probe       `json:"probes,omitempty"`
	Metrics        []Metric      `json:"metrics,omitempty"`
	Alerts         struct {
		BlockOn []string `json:"blockOn,omitempty"`
	} `json:"alerts"`
}

// IsEmpty reports whether there is nothing to read.
func (h Health) IsEmpty() bool { return len(h.Probes)+len(h.Metrics)+len(h.Alerts.BlockOn) == 0 }

// A Metric is a Prometheus query and its bounds.
type Metric struct {
	Name  string   `json:"name"`
	Query string   `json:"query"`
	Min   *float64 `json:"min,omitempty"`
	Max   *float64 `json:"max,omitempty"`
}

// Labels returns those that the rollout reads of a target.
func (r *Rollout) Labels() []string {
	labels := []string{"region", "az"}
	for _, wave := range r.Waves {
		chosen, _ := selector.ForTargets(wave.Select) // check reports its mistakes
		labels = append(labels, chosen.Labels()...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == selector.Group })
}

// BatchSize returns how many of a pass's targets go together, or 0 if maxUnavailable is not valid.
// A percentage is rounded down, to no less than one.
func (r *Rollout) BatchSize(targets int) int {
	text, percent := strings.CutSuffix(cmp.Or(r.MaxUnavailable, "1"), "%")
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case err != nil, n < 1, percent && n > 100:
		return 0
	case percent:
		return max(targets*n/100, 1)
	}
	return n
}

func (r *Rollout) check(doc *strict.Doc) {
	if r.BatchSize(1) == 0 {
		doc.Refuse("rollout.maxUnavailable", "maxUnavailable must be a count of 1 or more, or 1%% to 100%%")
	}
	if !slices.Contains([]string{"", Stop, RollBackWave, RollBackAll}, r.OnFailure) {
		doc.Refuse("rollout.onFailure", "onFailure must be stop, rollback-wave or rollback-all")
	}
	names := map[string]bool{}
	for i, wave := range r.Waves {
		path := fmt.Sprintf("rollout.waves[%d]", i)
		checkName(doc, path+".name", wave.Name)
		if names[wave.Name] {
			doc.Refuse(path+".name", "two waves are called %q", wave.Name)
		}
		names[wave.Name] = true
		if _, err := selector.ForTargets(wave.Select); err != nil {
			doc.Refuse(path+".select", "%v", err)
		}
		if !slices.Contains([]string{"", "az", "region"}, wave.By) {
			doc.Refuse(path+".by", "by must be az or region")
		}
		nothingToSplitBy := wave.ParallelRegions > 1 && wave.By == ""
		if wave.ParallelRegions < 0 || nothingToSplitBy {
			doc.Refuse(path+".parallelRegions", "parallelRegions must be 1 or more, and needs by: az or by: region")
		}
	}
	for i, name := range r.ApprovalsBetween {
		if path := fmt.Sprintf("rollout.approvalsBetween[%d]", i); !names[name] {
			doc.Refuse(path, "approvalsBetween names %q, which is no wave", name)
		} else if name == r.Waves[len(r.Waves)-1].Name {
			doc.Refuse(path, "approvalsBetween names the last wave, after which there is nothing to approve")
		}
	}
	r.Health.check(doc, "rollout.health")
}

func (h Health) check(doc *strict.Doc, path string) {
	if h.FailuresToStop < 0 {
		doc.Refuse(path+".failuresToStop", "failuresToStop must be 1 or more")
	}
	for i, probe := range h.Probes {
		probe.check(doc, fmt.Sprintf("%s.probes[%d]", path, i))
	}
	for i, metric := range h.Metrics {
		at := fmt.Sprintf("%s.metrics[%d]", path, i)
		unbounded := metric.Min == nil && metric.Max == nil
		if metric.Name == "" || metric.Query == "" || unbounded {
			doc.Refuse(at, "a metric needs a name, a query, and min or max")
		} else if metric.Min != nil && metric.Max != nil && *metric.Min > *metric.Max {
			doc.Refuse(at, "the min of the metric %s is above its max", metric.Name)
		}
	}
	for i, entry := range h.Alerts.BlockOn {
		if _, err := selector.ForAlerts(entry); err != nil {
			doc.Refuse(fmt.Sprintf("%s.alerts.blockOn[%d]", path, i), "%v", err)
		}
	}
	blockOn, _ := selector.ForAlerts(h.Alerts.BlockOn...) // reported above
	if label := blockOn.Contradiction(); label != "" {
		doc.Refuse(path+".alerts.blockOn", "no alert can meet blockOn: all of it must hold, and no value of %s does that. "+
			"For one value or another, write %[1]s=~a|b", label)
	}
}
