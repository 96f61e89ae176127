// Package governance holds the rules on who may release what, and when.
package governance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/lib/fnmatch"
)

// A Policy is the governance section of the settings.
type Policy struct {
	Rules   []Rule   `json:"rules"`
	Freezes []Freeze `json:"freezes"`
}

// A Scope is globs for applications and environments. No globs match everything.
type Scope struct {
	Name         string   `json:"name"`
	Applications []string `json:"applications,omitempty"`
	Environments []string `json:"environments,omitempty"`
}

func matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return fnmatch.Match(glob, name) })
}

func (s Scope) covers(application, environment string) bool {
	return matches(s.Applications, application) && matches(s.Environments, environment)
}

// A Rule says what a deploy needs before it may go ahead.
type Rule struct {
	Scope
	Requires  []string  `json:"requires,omitempty"` // environments that must have had the same artifact
	Approvals Approvals `json:"approvals"`
	Plan      string    `json:"plan,omitempty"`
}

// HoldsToPlan reports whether a deploy may do only what its approvers were shown.
func (r *Rule) HoldsToPlan() bool { return r != nil && r.Plan == "required" }

// Approvals say who must agree.
type Approvals struct {
	Required  int           `json:"required"`
	AllowSelf bool          `json:"allow_self"`
	Timeout   time.Duration `json:"timeout,omitempty"`
	When      string        `json:"when,omitempty"`
	Approvers []string      `json:"approvers,omitempty"`
}

// Admits reports whether actor is among the approvers.
func (a Approvals) Admits(actor string) bool { return matches(a.Approvers, actor) }

// RuleFor returns the first rule that covers a deploy, or nil.
func (p Policy) RuleFor(application, environment string) *Rule {
	for i, rule := range p.Rules {
		if rule.covers(application, environment) {
			return &p.Rules[i]
		}
	}
	return nil
}

// NeedsApprovalFirst reports whether a deploy waits before it starts. Approvals that are due during
// the rollout are asked for first when it has no pause.
func (r *Rule) NeedsApprovalFirst(rolloutPauses bool) bool {
	if r == nil || r.Approvals.Required <= 0 {
		return false
	}
	return r.Approvals.When != "rollout" || !rolloutPauses
}

// Gate returns what opens a pause. Without a rule, one approval by anyone does.
func (r *Rule) Gate() Approvals {
	gate := Approvals{AllowSelf: true}
	if r != nil {
		gate = r.Approvals
	}
	gate.Required = max(gate.Required, 1)
	if gate.Timeout == 0 {
		gate.Timeout = 72 * time.Hour
	}
	return gate
}

// A Freeze is a time in which nothing is released: once, or each time that Cron fires.
type Freeze struct {
	Scope
	Reason   string        `json:"reason"`
	Regions  []string      `json:"regions"`
	Hard     bool          `json:"hard"`
	From     string        `json:"from"`
	To       string        `json:"to"`
	Cron     string        `json:"cron"`
	Duration time.Duration `json:"duration"`
	Timezone string        `json:"timezone"`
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
		if active && here && f.covers(application, environment) && !overridden {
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

// checkGlobs refuses a list or a regular expression in place of a glob. It would match no name, and
// the rule or freeze would never apply.
func checkGlobs(doc *strict.Doc, path string, globs []string, foreign string) {
	for i, glob := range globs {
		if glob == "" || strings.ContainsAny(glob, foreign) {
			doc.Refuse(fmt.Sprintf("%s[%d]", path, i), "%q matches nothing: write one name in each entry, with *, ? or [abc] if need be", glob)
		}
	}
}

func (s Scope) check(doc *strict.Doc, path string) {
	const inNoName = `|,{}()^$\+~=/ `
	checkGlobs(doc, path+".applications", s.Applications, inNoName)
	checkGlobs(doc, path+".environments", s.Environments, inNoName)
}

// Check notes the mistakes of a policy that doc has at path.
func (p Policy) Check(doc *strict.Doc, path string) {
	for i, rule := range p.Rules {
		rule.check(doc, fmt.Sprintf("%s.rules[%d]", path, i))
		at := fmt.Sprintf("%s.rules[%d].approvals", path, i)
		if rule.Plan != "" && !rule.HoldsToPlan() {
			doc.Refuse(strict.Parent(at)+".plan", "plan must be required, or left out")
		} else if rule.HoldsToPlan() && !rule.NeedsApprovalFirst(true) {
			doc.Refuse(strict.Parent(at)+".plan", "plan: required holds a deploy to the plan that was approved, so it needs an approval before the start")
		}
		if rule.Approvals.Required < 0 {
			doc.Refuse(at+".required", "required must be 0 or more")
		}
		if !slices.Contains([]string{"", "before", "rollout"}, rule.Approvals.When) {
			doc.Refuse(at+".when", "when must be before or rollout")
		}
	}
	for i, freeze := range p.Freezes {
		at := fmt.Sprintf("%s.freezes[%d]", path, i)
		if freeze.Name == "" {
			doc.Refuse(at, "a freeze needs a name")
		}
		freeze.check(doc, at)
		checkGlobs(doc, at+".regions", freeze.Regions, `|,{}()^$\`)
		if _, err := freeze.active(time.Now()); err != nil {
			doc.Refuse(at, "the freeze %s: %v", freeze.Name, err)
		}
	}
}
