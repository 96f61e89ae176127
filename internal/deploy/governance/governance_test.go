package governance_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/strict"
)

func TestFreezeWindows(t *testing.T) {
	policy := governance.Policy{Freezes: []governance.Freeze{
		{Cron: "0 18 * * FRI", Duration: 62 * time.Hour, Timezone: "Europe/Rome"},
		{From: "2030-07-02", To: "2030-07-03 12:00", Timezone: "Europe/Rome"},
		{Cron: "0 0 30 2 *", Duration: time.Hour},
	}}
	for text, want := range map[string]bool{
		"2030-01-04T16:59:59Z": false, "2030-01-04T17:00:00Z": true, "2030-01-07T06:59:59Z": true, "2030-01-07T07:00:00Z": false,
		"2030-07-01T21:59:00Z": false, "2030-07-01T22:00:00Z": true, "2030-07-03T10:00:00Z": false,
	} {
		now, _ := time.Parse(time.RFC3339, text)
		if got := policy.Frozen("shop", "prod", nil, false, now) != nil; got != want {
			t.Errorf("%s: frozen is %v", text, got)
		}
	}
}

func TestFirstRuleWins(t *testing.T) {
	policy := governance.Policy{Rules: []governance.Rule{
		{Scope: governance.Scope{Applications: []string{"shop-*"}}, Approvals: governance.Approvals{Required: 1, When: "rollout"}},
		{Scope: governance.Scope{Environments: []string{"prod"}}},
	}}
	rule := policy.RuleFor("shop-web", "prod")
	if rule != &policy.Rules[0] || policy.RuleFor("blog", "prod") != &policy.Rules[1] || policy.RuleFor("blog", "test") != nil {
		t.Error("the wrong rule")
	}
	if rule.NeedsApprovalFirst(true) || !rule.NeedsApprovalFirst(false) {
		t.Error("a rollout without a pause must be approved first, and only such a one")
	}
}

func TestWhatCanNeverApplyIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"rules: [{environments: ['prod*', 'eu-[ab]']}]":                            "<nil>",
		"rules: [{environments: ['prod|staging']}]":                                "matches nothing",
		"rules: [{applications: ['^shop$']}]":                                      "matches nothing",
		"freezes: [{name: f, cron: '@daily', duration: 1h, regions: ['{eu,us}']}]": "matches nothing",
		"freezes: [{name: f, cron: '0 0 30 2 *', duration: 1h}]":                   "never comes",
		"freezes: [{name: f, cron: '0 0 29 2 *', duration: 1h}]":                   "<nil>",
	} {
		var settings struct {
			Governance governance.Policy `json:"governance"`
		}
		var mistakes strict.Mistakes
		doc := strict.Parse([]byte("governance: {"+text+"}"), "fixpoint.yml", &settings, &mistakes)
		settings.Governance.Check(doc, "governance")
		if got := fmt.Sprint(mistakes.Err()); !strings.Contains(got, want) {
			t.Errorf("%s: %s", text, got)
		}
	}
}
