package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/runner"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/plan"
	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
)

const (
	deploysPerPage = 50
	linesPerPage   = 500
	mostFailures   = 10
)

type listView struct {
	desk.Query
	Deploys  []*store.Deployment
	Statuses []store.Status
	Older    string // the address of the next page
}

func listDeploys(v visit) (screen, error) {
	given := v.URL.Query()
	view := listView{Statuses: desk.Statuses(), Query: desk.Query{
		Application: strings.TrimSpace(given.Get("application")), Environment: strings.TrimSpace(given.Get("environment")),
		State: cmp.Or(given.Get("status"), given.Get("state")), Cursor: given.Get("cursor"), Limit: deploysPerPage,
	}}
	deploys, next, err := v.desk.List(v.Context(), view.Query)
	view.Deploys, view.Older = deploys, onward("/deploys", given, "cursor", next)
	return screen{Name: "deploys", Title: "Deploys", Section: "deploys", Data: view}, err
}

// onward returns the address of the same search from another place, or "" if there is none.
func onward(path string, query url.Values, name, place string) string {
	if place == "" || place == "0" {
		return ""
	}
	query.Set(name, place)
	return path + "?" + query.Encode()
}

type deployView struct {
	*deploy.Report
	Stages   []*stageView
	Charts   []chart
	Plan     *plan.Plan // of a dry run
	Failures []*store.LogLine
	Idle     string

	MayCancel, MayRetry, MaySubmit bool
	Log                            logView
}

type stageView struct {
	Name  string
	Hosts []hostView
}

type hostView struct{ Name, Status, Batch string }

type logView struct {
	Search  string
	Lines   []*store.LogLine
	Earlier string // the address of the lines before these
	IsTail  bool   // no line comes after these, so new ones can be added
	Last    int
}

func showDeploy(v visit) (screen, error) {
	report, err := v.desk.Report(v.Context(), v.PathValue("id"))
	if err != nil {
		return screen{}, err
	}
	d := report.Deployment
	may := func(action access.Action) bool { return v.desk.May(action, d.Application, d.Environment) }
	isSingle := d.Members == nil
	view := deployView{
		Report: report, Stages: stagesOf(report), Plan: planOf(report), Idle: v.desk.WhyIdle(v.Context(), d),
		MayCancel: !d.Ended() && (may(access.Cancel) || d.DryRun && may(access.DryRun) || !isSingle && v.desk.MaySomewhere(access.Cancel)),
		MayRetry:  isSingle && may(access.Submit) && !d.DryRun && !d.StartedAt.IsZero() && (d.Status == store.Failed || d.Status == store.RolledBack),
		MaySubmit: isSingle && may(access.Submit) && d.DryRun && d.Release == "" && d.Ended(),
	}
	readings, err := v.desk.Readings(v.Context(), d)
	view.Charts = chartsOf(readings)
	if err == nil && slices.ContainsFunc(report.Events, func(e *store.Event) bool { return e.Result != nil && e.Result.Error != "" }) {
		view.Failures, err = v.failures(d)
	}
	if v.URL.Query().Has("live") {
		return screen{Name: "live", Data: view}, err
	}
	if err == nil {
		view.Log, err = v.log(d)
	}
	return screen{Name: "deploy", Title: d.ID, Section: "deploys", Data: view}, err
}

func (v visit) failures(d *store.Deployment) (lines []*store.LogLine, err error) {
	for _, status := range []string{"failed", "unreachable"} {
		more, failure := v.desk.SearchLog(v.Context(), d, store.LogSearch{Status: status, Limit: mostFailures})
		lines, err = append(lines, more...), cmp.Or(err, failure)
	}
	return lines, err
}

func (v visit) log(d *store.Deployment) (view logView, err error) {
	given := v.URL.Query()
	search := store.LogSearch{Text: strings.TrimSpace(given.Get("q")), Limit: linesPerPage}
	search.Before, _ = strconv.Atoi(given.Get("before")) // anything else is the end
	if line, err := strconv.Atoi(given.Get("line")); err == nil {
		search.Before = line + linesPerPage/10
	}
	view = logView{Search: search.Text, IsTail: search.Before == 0 && search.Text == ""}
	view.Lines, err = v.desk.SearchLog(v.Context(), d, search)
	if len(view.Lines) > 0 {
		view.Last = view.Lines[len(view.Lines)-1].Seq
	}
	if len(view.Lines) == linesPerPage {
		given.Del("line")
		view.Earlier = onward(deployPath(d.ID), given, "before", strconv.Itoa(view.Lines[0].Seq)) + "#log"
	}
	return view, err
}

// stagesOf gives each host its batch's status. In a batch that has failed, those without a failure of their own were only stopped.
func stagesOf(report *deploy.Report) (stages []*stageView) {
	spared := map[[2]string]bool{}
	for _, e := range report.Events {
		if e.Kind != "batch-failed" || e.Result == nil || !slices.ContainsFunc(e.Result.Hosts, hasFailed) {
			continue
		}
		for _, host := range e.Result.Hosts {
			spared[[2]string{e.Batch, host.Host}] = !hasFailed(host)
		}
	}
	for _, batch := range report.Batches {
		if len(stages) == 0 || stages[len(stages)-1].Name != batch.Stage {
			stages = append(stages, &stageView{Name: batch.Stage})
		}
		for _, name := range batch.Hosts {
			host := hostView{name, batch.Status, batch.Name}
			switch {
			case host.Status == "failed" && spared[[2]string{batch.Name, name}], host.Status == "started" && report.Ended():
				host.Status = "stopped"
			case host.Status == "pending" && report.Ended():
				host.Status = "not-reached"
			}
			stages[len(stages)-1].Hosts = append(stages[len(stages)-1].Hosts, host)
		}
	}
	return stages
}

func hasFailed(host runner.Host) bool { return host.Failed+host.Unreachable > 0 }

func planOf(report *deploy.Report) *plan.Plan {
	var plans []*plan.Plan
	for _, e := range report.Events {
		if e.Result != nil && e.Result.Plan != nil && e.Kind != "batch-retry" {
			plans = append(plans, e.Result.Plan)
		}
	}
	if len(plans) == 0 {
		return nil
	}
	return plan.Join(plans)
}

func cancel(v visit) (screen, error) {
	return goTo(deployPath(v.PathValue("id")), v.desk.Cancel(v.Context(), v.PathValue("id"), ""))
}

func retry(v visit) (screen, error) {
	return submitted(v.desk.Retry(v.Context(), v.PathValue("id"), deploy.Options{}))
}

func realize(v visit) (screen, error) {
	return submitted(v.desk.Realize(v.Context(), v.PathValue("id"), deploy.Options{FreezeOverride: strings.TrimSpace(v.FormValue("freeze_override"))}))
}

type approvalView struct {
	*store.Deployment
	Gate                        *store.Gate // nil if none is open
	Review                      *store.Review
	Removals                    []string
	WhyNotApprove, WhyNotReject string
	Comment                     string
}

func showApproval(v visit) (screen, error) {
	report, err := v.desk.Report(v.Context(), v.PathValue("id"))
	if err != nil {
		return screen{}, err
	}
	d := report.Deployment
	view := approvalView{
		Deployment: d, Gate: d.OpenGate(), Comment: v.FormValue("comment"),
		WhyNotApprove: v.desk.WhyNotDecide(d, true), WhyNotReject: v.desk.WhyNotDecide(d, false),
	}
	// The events are read after the deployment, so they may hold a later review than its gate's.
	for _, e := range report.Events {
		if e.Review != nil && e.Deployment == d.ID && (view.Gate == nil || strings.HasSuffix(e.Text, view.Gate.Review)) {
			view.Review = e.Review
		}
	}
	if view.Review != nil && view.Review.Plan != nil {
		view.Removals = view.Review.Plan.Removals()
	}
	return screen{Name: "approval", Title: "Approval of " + d.ID, Section: "deploys", Data: view}, nil
}

func decide(v visit) (screen, error) {
	decision := deploy.Decision{
		Approve: v.FormValue("decision") == "approve", Comment: strings.TrimSpace(v.FormValue("comment")),
		Review: v.FormValue("review"), SHA256: v.FormValue("sha256"), Pause: new(v.FormValue("pause")),
	}
	err := api.CheckComment(decision.Comment)
	if !decision.Approve && v.FormValue("decision") != "reject" {
		err = desk.Malformed("decision is approve or reject")
	}
	if err == nil {
		err = v.desk.Decide(v.Context(), v.PathValue("id"), decision)
	}
	if err == nil {
		return goTo(deployPath(v.PathValue("id")), nil)
	}
	again, _ := showApproval(v) // err says more
	return again, err
}
