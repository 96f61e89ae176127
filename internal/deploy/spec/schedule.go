package spec

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"fixpoint/internal/deploy/strict"
)

// A Schedule puts a deploy off until At, or repeats it each time that Cron fires.
type Schedule struct {
	At       string `json:"at,omitempty"`
	Cron     string `json:"cron,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	Name     string `json:"name,omitempty"`
}

// Time returns At, or the zero time.
func (s Schedule) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, s.At) // check has reported its mistakes
	return at
}

// Next returns when Cron fires first after a moment.
func (s Schedule) Next(after time.Time) (time.Time, error) {
	zone := time.Local
	if s.Timezone != "" {
		var err error
		zone, err = time.LoadLocation(s.Timezone)
		if err != nil {
			return time.Time{}, err
		}
	}
	if strings.Contains(s.Cron, "TZ=") {
		return time.Time{}, errors.New("give the zone as timezone")
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	times, err := parser.Parse(s.Cron)
	if err != nil {
		return time.Time{}, err
	}
	next := times.Next(after.In(zone))
	if next.IsZero() {
		return next, errors.New("it names a day that never comes")
	}
	return next.UTC(), nil
}

func (s Schedule) check(doc *strict.Doc, id string) {
	switch {
	case !doc.Has("schedule"):
	case (s.At == "") == (s.Cron == ""):
		doc.Refuse("schedule", "schedule needs either at or cron")
	case s.At != "" && s.Time().IsZero():
		doc.Refuse("schedule.at", "schedule.at must be a time with its zone, such as 2030-10-10T02:00:00+02:00")
	case s.At != "" && s.Timezone+s.Name != "":
		doc.Refuse("schedule", "timezone and name go with cron, and not with at")
	case s.Cron != "":
		if _, err := s.Next(time.Now()); err != nil {
			doc.Refuse("schedule.cron", "schedule.cron: %v", err)
		}
		if s.Name != "" {
			checkName(doc, "schedule.name", s.Name)
		}
		if id != "" {
			doc.Refuse("id", "a deploy that repeats has no id: each run gets its own")
		}
	}
}
