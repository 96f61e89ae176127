// Package governance holds the rules on who may release what, and when.
package governance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
	Name         string   `json:"name,omitempty"`
	Applications []string `json:"applications,omitempty"`
	Environments []string `json:"environments,omitempty"`
}

func matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return fnmatch.Match(glob, name) })
}

// Covers reports whether a place is in the scope.
func (s Scope) Covers(application, environment string) bool {
	return matches(s.Applications, application) && matches(s.Environments, environment)
}

// Contains reports whether all of another scope is sure to be in this one.
func (s Scope) Contains(other Scope) bool {
	within := func(outer, inner []string) bool {
		if len(outer) == 0 || slices.Contains(outer, "*") {
			return true
		}
		return len(inner) > 0 && !slices.ContainsFunc(inner, func(glob string) bool {
			return !slices.Contains(outer, glob) && (strings.ContainsAny(glob, "*?[") || !matches(outer, glob))
		})
	}
	return within(s.Applications, other.Applications) && within(s.Environments, other.Environments)
}

// Overlaps reports whether two scopes seem to have a place in common. It can miss one that only two globs share.
func (s Scope) Overlaps(other Scope) bool {
	meet := func(a, b []string) bool {
		return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(name string) bool { return matches(b, name) }) ||
			slices.ContainsFunc(b, func(name string) bool { return matches(a, name) })
	}
	return meet(s.Applications, other.Applications) && meet(s.Environments, other.Environments)
}

// Where words the scope.
func (s Scope) Where() string {
	return cmp.Or(strings.Join(s.Applications, ", "), "all applications") + " in " + cmp.Or(strings.Join(s.Environments, ", "), "all environments")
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
	Approvers Approvers     `json:"approvers,omitempty"`
}

// RuleFor returns the first rule that covers a deploy, or nil.
func (p Policy) RuleFor(application, environment string) *Rule {
	for i, rule := range p.Rules {
		if rule.Covers(application, environment) {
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

// checkGlobs refuses a list or a regular expression in place of a glob. It would match no name, and
// the rule or freeze would never apply.
func checkGlobs(doc *strict.Doc, path string, globs []string, foreign string) {
	for i, glob := range globs {
		if glob == "" || strings.ContainsAny(glob, foreign) {
			doc.Refuse(fmt.Sprintf("%s[%d]", path, i), "%q matches nothing: write one name in each entry, with *, ? or [abc] if need be", glob)
		}
	}
}

// Check notes the mistakes of a scope that doc has at path.
func (s Scope) Check(doc *strict.Doc, path string) {
	const inNoName = `|,{}()^$\+~=/ `
	checkGlobs(doc, path+".applications", s.Applications, inNoName)
	checkGlobs(doc, path+".environments", s.Environments, inNoName)
}

// Check notes the mistakes of a policy that doc has at path.
func (p Policy) Check(doc *strict.Doc, path string) {
	for i, rule := range p.Rules {
		rule.Check(doc, fmt.Sprintf("%s.rules[%d]", path, i))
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
		freeze.Check(doc, fmt.Sprintf("%s.freezes[%d]", path, i))
	}
}
