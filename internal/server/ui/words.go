package ui

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"fixpoint/internal/deploy/access"
	"fixpoint/internal/plan"
	"fixpoint/internal/server/desk"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"tone":  tone,
		"ago":   ago,
		"stamp": func(moment time.Time) string { return moment.UTC().Format(time.RFC3339) },
		"clock": func(moment time.Time) string { return moment.UTC().Format(time.TimeOnly) },
		"words": func(word any) string { return strings.ReplaceAll(fmt.Sprint(word), "-", " ") },
		"join":  func(texts []string) string { return strings.Join(texts, ", ") },
		"short": func(sum string) string { return fmt.Sprintf("%.12s", sum) },
		"path":  deployPath,
		"plan":  (*plan.Plan).Fragment,
		"list":  func(texts ...string) []string { return texts },
		"may": func(d *desk.Desk, action access.Action, application, environment string) bool {
			return d.May(action, application, environment)
		},
		"mayAny": func(d *desk.Desk, action access.Action) bool { return d.MaySomewhere(action) },
	}
}

// tone returns the class that colours a status: of a deployment, a batch, a task or a record.
func tone(status any) string {
	switch strings.TrimPrefix(fmt.Sprint(status), "batch-") {
	case "succeeded", "success", "ok", "healthy", "in-sync", "approve":
		return "ok"
	case "failed", "unreachable", "rejected", "reject", "rollback-failed", "denied":
		return "failed"
	case "running", "started", "planning", "rolling-back":
		return "busy"
	case "changed", "awaiting-approval", "drifted", "warning", "retry", "ignored", "rescued", "rolled-back":
		return "changed"
	case "frozen", "unknown", "scheduled", "waiting":
		return "unknown"
	}
	return "note"
}

// ago words a moment as people speak of it.
func ago(moment time.Time) string {
	passed, form := time.Since(moment), "%d %s ago"
	if passed < 0 {
		passed, form = -passed, "in %d %s"
	}
	switch {
	case passed < time.Minute:
		return fmt.Sprintf(form, int(passed.Seconds()), "s")
	case passed < 90*time.Minute:
		return fmt.Sprintf(form, int(passed.Minutes()), "min")
	case passed < 48*time.Hour:
		return fmt.Sprintf(form, int(passed.Hours()), "h")
	}
	return moment.UTC().Format("2 Jan 2006")
}
