package ui

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/governance"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/desk"
)

type freezesView struct {
	Freezes []*store.Freeze
	Typed   url.Values
}

func listFreezes(v visit) (screen, error) {
	freezes, err := v.desk.Freezes(v.Context())
	return screen{Name: "freezes", Title: "Freezes", Section: "freezes", Data: freezesView{freezes, v.PostForm}}, err
}

func addFreeze(v visit) (screen, error) {
	field := func(name string) string { return strings.TrimSpace(v.FormValue(name)) }
	names := func(name string) []string { return strings.Fields(strings.ReplaceAll(field(name), ",", " ")) }
	text, _ := json.Marshal(governance.Freeze{ // plain data
		Scope:  governance.Scope{Name: field("name"), Applications: names("applications"), Environments: names("environments")},
		Reason: field("reason"), From: field("from"), To: field("to"), Timezone: field("timezone"), Hard: field("hard") != "",
	})
	if _, err := v.desk.AddFreeze(v.Context(), text); err != nil {
		form, failure := listFreezes(v)
		return form, cmp.Or(failure, err)
	}
	return goTo("/freezes", nil)
}

func endFreeze(v visit) (screen, error) {
	return goTo("/freezes", v.desk.EndFreeze(v.Context(), v.PathValue("name")))
}

func listSchedules(v visit) (screen, error) {
	schedules, err := v.desk.Schedules(v.Context())
	return screen{Name: "schedules", Title: "Schedules", Section: "schedules", Data: schedules}, err
}

func changeSchedule(v visit) (screen, error) {
	switch change := deploy.ScheduleChange(v.PathValue("change")); change {
	case deploy.PauseSchedule, deploy.ResumeSchedule, deploy.DeleteSchedule:
		_, err := v.desk.ChangeSchedule(v.Context(), v.PathValue("name"), change)
		return goTo("/schedules", err)
	}
	return screen{}, desk.Malformed("a schedule can be paused, resumed or deleted")
}

type auditView struct {
	Search, Older string
	Records       []desk.Record
	Verdict       *desk.Verdict
}

func listAudit(v visit) (screen, error) {
	const perPage = 100
	given := v.URL.Query()
	view := auditView{Search: strings.TrimSpace(given.Get("q"))}
	before, _ := strconv.Atoi(given.Get("cursor")) // anything else is the end
	records, next, err := v.desk.Audit(v.Context(), view.Search, before, perPage)
	if err == nil && given.Has("verify") {
		view.Verdict = &desk.Verdict{}
		*view.Verdict, err = v.desk.VerifyAudit(v.Context())
		given.Del("verify")
	}
	view.Records, view.Older = records, onward("/audit", given, "cursor", strconv.Itoa(next))
	return screen{Name: "audit", Title: "Audit", Section: "audit", Data: view}, err
}
