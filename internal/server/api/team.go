package api

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/desk"
)

func me(c call) (reply, error) { return ok(c.desk.Caller, nil) }

func inventory(c call) (reply, error) {
	given := c.URL.Query()
	entries, err := c.desk.Inventory(c.Context(), deploy.Place{Application: given.Get("application"), Environment: given.Get("environment")})
	return ok(map[string][]desk.Entry{"inventory": entries}, err)
}

func workers(c call) (reply, error) {
	alive, err := c.desk.Workers(c.Context())
	return ok(map[string][]string{"workers": alive}, err)
}

// A freeze is shown as it is written.
type freeze struct {
	*store.Freeze
	Duration string `json:"duration,omitempty"`
	Active   bool   `json:"active"`
}

func shownFreeze(f *store.Freeze) freeze {
	shown := freeze{Freeze: f, Active: f.IsActive()}
	if f.Duration != 0 {
		shown.Duration = f.Duration.String()
	}
	return shown
}

func listFreezes(c call) (reply, error) {
	found, err := c.desk.Freezes(c.Context())
	list := []freeze{}
	for _, f := range found {
		list = append(list, shownFreeze(f))
	}
	return ok(map[string][]freeze{"freezes": list}, err)
}

func addFreeze(c call) (reply, error) {
	text, err := c.body()
	if err != nil {
		return reply{}, err
	}
	added, err := c.desk.AddFreeze(c.Context(), text)
	if err != nil {
		return reply{}, err
	}
	return reply{http.StatusCreated, shownFreeze(added)}, nil
}

func endFreeze(c call) (reply, error) {
	return done(c.desk.EndFreeze(c.Context(), c.PathValue("name")))
}

func listSchedules(c call) (reply, error) {
	schedules, err := c.desk.Schedules(c.Context())
	return ok(map[string][]*store.Schedule{"schedules": schedules}, err)
}

func changeSchedule(change deploy.ScheduleChange) func(call) (reply, error) {
	return func(c call) (reply, error) {
		_, err := c.desk.ChangeSchedule(c.Context(), c.PathValue("name"), change)
		return done(err)
	}
}

// AuditPage is part of the chain, the last record first.
type AuditPage struct {
	Records    []json.RawMessage `json:"records"`
	Lines      []string          `json:"lines"` // the same, as they are hashed
	NextCursor string            `json:"next_cursor"`
}

func listAudit(c call) (reply, error) {
	limit, err := c.number("limit", 100, 1, MaxPage)
	if err != nil {
		return reply{}, err
	}
	before, err := c.number("cursor", 0, 0, math.MaxInt)
	if err != nil {
		return reply{}, err
	}
	records, next, err := c.desk.Audit(c.Context(), c.URL.Query().Get("q"), before, limit)
	page := AuditPage{Records: []json.RawMessage{}, Lines: []string{}}
	for _, record := range records {
		page.Lines = append(page.Lines, record.Line)
		if json.Valid([]byte(record.Line)) {
			page.Records = append(page.Records, json.RawMessage(record.Line))
		}
	}
	if next > 0 {
		page.NextCursor = strconv.Itoa(next)
	}
	return ok(page, err)
}

func verifyAudit(c call) (reply, error) { return ok(c.desk.VerifyAudit(c.Context())) }
