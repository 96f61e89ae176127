package governance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"fixpoint/internal/deploy/strict"
)

// A Freeze is a time in which nothing is released: once, or each time that Cron fires.
type Freeze struct {
	Scope
	Reason   string        `json:"reason,omitempty"`
	Regions  []string      `json:"regions,omitempty"`
	Hard     bool          `json:"hard,omitempty"`
	From     string        `json:"from,omitempty"`
	To       string        `json:"to,omitempty"`
	Cron     string        `json:"cron,omitempty"`
	Duration time.Duration `json:"duration,omitempty"`
	Timezone string        `json:"timezone,omitempty"`
}

func (f *Freeze) String() string {
	text := "the freeze " + f.Name
	if f.Hard {
		text = "the hard freeze " + f.Name
	}
	if f.Reason != "" {
		text += " (" + f.Reason + ")"
	}
	return text
}

// Frozen returns a freeze that holds a deploy back at now, or nil. Regional ones count only for
// the regions given. An override passes all that are not hard.
func (p Policy) Frozen(application, environment string, regions []string, override bool, now time.Time) *Freeze {
	for i, f := range p.Freezes {
		here := len(f.Regions) == 0 || slices.ContainsFunc(regions, func(region string) bool { return matches(f.Regions, region) })
		overridden := override && !f.Hard
		active, _ := f.active(now) // Check has reported its mistakes
		if active && here && f.Covers(application, environment) && !overridden {
			return &p.Freezes[i]
		}
	}
	return nil
}

func (f *Freeze) active(now time.Time) (bool, error) {
	zone, err := time.LoadLocation(f.Timezone)
	if err != nil {
		return false, err
	}
	if f.Cron != "" {
		if f.Duration == 0 || f.From+f.To != "" {
			return false, errors.New("cron goes with a duration, and not with from or to")
		}
		isShorthand := strings.HasPrefix(f.Cron, "@") && !strings.HasPrefix(f.Cron, "@every")
		if len(strings.Fields(f.Cron)) != 5 && !isShorthand {
			return false, errors.New("cron needs five fields: minute, hour, day, month and weekday")
		}
		schedule, err := cron.ParseStandard(f.Cron)
		if err != nil {
			return false, fmt.Errorf("cron: %w", err)
		}
		began := schedule.Next(now.In(zone).Add(-f.Duration))
		if began.IsZero() {
			return false, errors.New("its cron names a day that never comes")
		}
		return !began.After(now), nil
	}
	from, errFrom := parseTime(f.From, zone)
	to, errTo := parseTime(f.To, zone)
	if errFrom != nil || errTo != nil || !to.After(from) || f.Duration != 0 {
		return false, errors.New("it needs from and a later to, such as 2030-12-24T00:00:00Z, or else cron and duration")
	}
	return !now.Before(from) && now.Before(to), nil
}

func parseTime(text string, zone *time.Location) (moment time.Time, err error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		moment, err = time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone)
		if err == nil {
			break
		}
	}
	return moment, err
}

// IsActive reports whether the freeze is in force.
func (f *Freeze) IsActive() bool {
	active, _ := f.active(time.Now()) // Check has reported its mistakes
	return active
}

// When words the freeze's time.
func (f *Freeze) When() string {
	text := "from " + f.From + " to " + f.To
	if f.Cron != "" {
		text = fmt.Sprintf("for %s at %s", f.Duration, f.Cron)
	}
	return strings.TrimSpace(text + " " + f.Timezone)
}

// Check notes the mistakes of a freeze that doc has at path.
func (f *Freeze) Check(doc *strict.Doc, path string) {
	if f.Name == "" {
		doc.Refuse(path, "a freeze needs a name")
	}
	f.Scope.Check(doc, path)
	checkGlobs(doc, path+".regions", f.Regions, `|,{}()^$\`)
	if _, err := f.active(time.Now()); err != nil {
		doc.Refuse(path, "the freeze %s: %v", f.Name, err)
	}
}
