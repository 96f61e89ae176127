package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/report"
)

func (a *app) printDeployJSON(answer any) error {
	out := json.NewEncoder(a.out)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(answer)
}

// explainAsJSON returns err, and under --json also prints it, so that there is always a document.
func (a *app) explainAsJSON(asJSON bool, err error) error {
	ending, explicit := errors.AsType[*exit](err)
	onlyStatus := explicit && ending.err == nil
	if !asJSON || err == nil || onlyStatus {
		return err
	}
	type mistake struct {
		File    string `json:"file"`
		Line    int    `json:"line"`
		Message string `json:"message"`
	}
	answer := struct {
		Error    string    `json:"error"`
		Mistakes []mistake `json:"mistakes,omitempty"`
	}{Error: err.Error()}
	if mistakes, ok := errors.AsType[*strict.Mistakes](err); ok {
		for _, m := range mistakes.List {
			answer.Mistakes = append(answer.Mistakes, mistake{m.Pos.File, m.Pos.Line, m.Msg})
		}
	}
	return errors.Join(err, a.printDeployJSON(answer))
}

// say prints a line for people. Under --json it prints nothing.
func (c *deployCall) say(color report.Color, text string) {
	if !c.json {
		c.screen.Print(color, report.Printable(text, "\n"))
	}
}

func (c *deployCall) table(rows [][]string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, strings.Join(strings.Fields(cell), " "), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		c.say(report.Plain, strings.TrimRight(line, " \n"))
	}
}

// progress shows the events of a deployment as they come.
type progress struct {
	*deployCall
	id string
}

func (p progress) Stalled(reason string) { p.screen.Complain(report.Warn, "[WARNING]: "+reason) }

func (p progress) Event(e *store.Event) {
	color, text := report.Plain, e.Text
	switch store.Status(strings.TrimPrefix(strings.TrimPrefix(e.Kind, "batch-"), "rollback-")) {
	case store.Succeeded, "healthy":
		color = report.OK
	case store.Failed, store.RolledBack, store.Rejected, store.Cancelled:
		color = report.Error
	case store.Scheduled, store.AwaitingApproval, store.Frozen, store.Waiting, store.Skipped, "retry", "rollback":
		color = report.Changed
	case "warning":
		color, text = report.Warn, "[WARNING]: "+text
	case store.Queued, store.Planning, store.Running, store.RollingBack:
	}
	if strings.HasPrefix(e.Kind, "batch-") || strings.HasPrefix(e.Kind, "rollback-") {
		text = "  " + text
	}
	if e.Deployment != p.id {
		text = "[" + e.Deployment + "] " + text
	}
	p.say(color, e.Time.Local().Format(time.TimeOnly)+" "+text)
	if e.Review != nil {
		p.showReview(e.Review)
	}
	if e.Result == nil || p.json {
		return
	}
	const indent = "             "
	for _, host := range e.Result.Hosts {
		p.say(report.Plain, indent+host.String())
		if host.Failure != "" {
			p.say(report.Error, indent+"  "+strings.ReplaceAll(host.Failure, "\n", "\n"+indent+"  "))
		}
		if len(host.Changes) > 0 && e.Result.Plan == nil {
			p.say(report.Changed, indent+"  would change: "+strings.Join(host.Changes, ", "))
		}
	}
	if e.Result.Plan != nil {
		e.Result.Plan.Print(p.screen)
	}
}

func (c *deployCall) showReview(review *store.Review) {
	live := "nothing"
	if review.Live != nil {
		live = review.Live.Artifact.Label() + ", from " + review.Live.Deployment
	}
	rows := [][]string{
		{"", "artifact", review.Artifact.Name + " " + review.Artifact.Label() + ", sha256 " + review.Artifact.SHA256},
		{"", "live", live}, {"", "targets", strings.Join(review.Targets, ", ")},
	}
	for _, name := range slices.Sorted(maps.Keys(review.Params)) {
		rows = append(rows, []string{"", "param", name + "=" + review.Params[name]})
	}
	c.table(rows)
	if review.Plan != nil && !c.json {
		review.Plan.Print(c.screen)
	}
	if review.Binding {
		c.say(report.Plain, "The deploy is held to this plan.")
	}
	if review.PlanError != "" {
		c.say(report.Warn, "[WARNING]: The plan is not complete: "+review.PlanError)
	}
}

func (c *deployCall) showLastReview(ctx context.Context, id string) error {
	events, err := c.Events(ctx, id, 0)
	for _, e := range slices.Backward(events) {
		if err == nil && e.Review != nil {
			c.showReview(e.Review)
			break
		}
	}
	return err
}

func (c *deployCall) showReport(r *deploy.Report) {
	rows := [][]string{{"id", r.ID}, {"status", string(r.Status)}, {"detail", r.Detail}, {"application", r.Application}, {"environment", r.Environment},
		{"artifact", strings.TrimSpace(r.Artifact.Name + " " + r.Artifact.Version)}, {"sha256", r.Artifact.SHA256}, {"commit", r.Artifact.Commit}, {"release", r.Release},
		{"restores", r.Restores}, {"promotes", r.Promotes}, {"schedule", r.Schedule},
		{"submitted", r.SubmittedAt.Local().Format(time.DateTime) + " by " + r.SubmittedBy}}
	for _, name := range slices.Sorted(maps.Keys(r.Exports)) {
		rows = append(rows, []string{"export " + name, r.Exports[name]})
	}
	for _, member := range r.Deploys {
		rows = append(rows, []string{"member", member.ID + ": " + string(member.Status)})
	}
	for _, batch := range r.Batches {
		rows = append(rows, []string{"batch " + batch.Name, batch.Status + ": " + strings.Join(batch.Hosts, ", ")})
	}
	c.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	fmt.Fprintln(c.screen.Out)
	for _, e := range r.Events {
		progress{c, r.ID}.Event(e)
	}
}
