package ui

import (
	"slices"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/desk"
)

type overviewView struct {
	Approvals, Underway []*store.Deployment
	Freezes             []*store.Freeze
	Applications        []*applicationView
}

type applicationView struct {
	Name   string
	Places []placeView
}

type placeView struct {
	desk.Entry
	Others []string // the environments to which the caller could promote it
}

func overview(v visit) (screen, error) {
	var view overviewView
	entries, err := v.desk.Inventory(v.Context(), deploy.Place{})
	if err != nil {
		return screen{}, err
	}
	targets, err := v.desk.Environments(v.Context())
	if err != nil {
		return screen{}, err
	}
	for _, entry := range entries {
		if len(view.Applications) == 0 || view.Applications[len(view.Applications)-1].Name != entry.Application {
			view.Applications = append(view.Applications, &applicationView{Name: entry.Application})
		}
		place, application := placeView{Entry: entry}, view.Applications[len(view.Applications)-1]
		for _, target := range targets {
			isOther := target.Application == entry.Application && target.Environment != entry.Environment
			if isOther && (target.Artifact == "" || target.Artifact == entry.Artifact) && !slices.Contains(place.Others, target.Environment) {
				place.Others = append(place.Others, target.Environment)
			}
		}
		application.Places = append(application.Places, place)
	}
	ongoing, err := v.desk.Activity(v.Context())
	if err != nil {
		return screen{}, err
	}
	for _, d := range ongoing {
		if v.desk.WhyNotDecide(d, true) == "" {
			view.Approvals = append(view.Approvals, d)
		} else {
			view.Underway = append(view.Underway, d)
		}
	}
	view.Freezes, err = v.desk.Freezes(v.Context())
	view.Freezes = slices.DeleteFunc(view.Freezes, func(freeze *store.Freeze) bool { return !freeze.IsActive() })
	return screen{Name: "overview", Title: "Overview", Section: "overview", Data: view}, err
}

func (v visit) place() deploy.Place {
	return deploy.Place{Application: v.FormValue("application"), Environment: v.FormValue("environment"), Artifact: v.FormValue("artifact")}
}

func submitted(s deploy.Submitted, err error) (screen, error) {
	if s.Schedule != "" {
		return goTo("/schedules", err)
	}
	return goTo(deployPath(s.ID), err)
}

// promote and rollBack only make a plan, from whose page the deploy is submitted. So one click changes no host.
func promote(v visit) (screen, error) {
	return submitted(v.desk.Promote(v.Context(), v.place(), v.FormValue("to"), v.FormValue("version"), deploy.Options{Plan: true}))
}

func rollBack(v visit) (screen, error) {
	return submitted(v.desk.Rollback(v.Context(), v.place(), "", deploy.Options{Plan: true}))
}

func showDrift(v visit) (screen, error) {
	entries, err := v.desk.Inventory(v.Context(), deploy.Place{})
	drifted := func(entry desk.Entry) int {
		if entry.Drift == nil {
			return 0
		}
		return entry.Drift.Drifted()
	}
	slices.SortStableFunc(entries, func(a, b desk.Entry) int { return drifted(b) - drifted(a) })
	return screen{Name: "drift", Title: "Drift", Section: "drift", Data: entries}, err
}

func checkDrift(v visit) (screen, error) {
	_, err := v.desk.CheckDrift(v.Context(), v.place())
	return goTo("/drift", err)
}
