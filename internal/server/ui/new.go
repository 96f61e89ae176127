package ui

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
)

type newView struct {
	Places   []deploy.Place
	Chosen   deploy.Place // the zero value until there is one
	Versions []*store.Deployment
	Drafts   []spec.Artifact
	Typed    spec.Artifact
}

func newDeploy(v visit) (screen, error) {
	view := newView{Typed: spec.Artifact{Version: v.FormValue("version"), Source: v.FormValue("source"), Revision: v.FormValue("revision")}}
	var err error
	view.Places, err = v.desk.Environments(v.Context())
	if err == nil && slices.Contains(view.Places, v.place()) {
		view.Chosen, view.Drafts = v.place(), v.desk.Drafts(v.place().Application)
		view.Versions, err = v.desk.Versions(v.Context(), view.Chosen)
	}
	return screen{Name: "new", Title: "New deploy", Section: "new", Data: view}, err
}

func planDeploy(v visit) (screen, error) {
	if strings.HasPrefix(v.Header.Get("Content-Type"), "multipart/") && v.desk.MaySomewhere(access.DryRun) {
		_ = http.NewResponseController(v.writer).SetReadDeadline(time.Now().Add(api.UploadTime)) // without it, the usual limit holds
		v.Body = http.MaxBytesReader(v.writer, v.Body, artifact.MaxBytes+api.MaxBody)
		if err := v.ParseMultipartForm(api.MaxBody); err != nil {
			return screen{}, desk.Malformed("the form cannot be read: " + err.Error())
		}
		defer v.MultipartForm.RemoveAll() //nolint:errcheck // only temporary files
	} else {
		v.Body = http.NoBody
	}
	s, err := v.plan()
	if err == nil {
		return submitted(s, nil)
	}
	form, failure := newDeploy(v)
	return form, cmp.Or(failure, err)
}

func (v visit) plan() (deploy.Submitted, error) {
	place, options := v.place(), deploy.Options{Plan: true}
	kind, which, _ := strings.Cut(v.FormValue("choice"), " ")
	a := spec.Artifact{
		Type: "ansible", Name: cmp.Or(place.Artifact, "site"), Version: strings.TrimSpace(v.FormValue("version")),
		Source: strings.TrimSpace(v.FormValue("source")), Revision: strings.TrimSpace(v.FormValue("revision")),
	}
	drafts := v.desk.Drafts(place.Application)
	switch n, _ := strconv.Atoi(which); {
	case kind == "deploy":
		return v.desk.DeployAgain(v.Context(), which, place.Environment, options)
	case kind == "draft" && n >= 0 && n < len(drafts):
		a = drafts[n]
	default:
		if file, _, err := v.FormFile("file"); err == nil {
			defer file.Close()
			a.Source, a.Revision = spec.Uploaded, ""
			a.SHA256, err = v.desk.Upload(v.Context(), "", file)
			if err != nil {
				return deploy.Submitted{}, err
			}
		}
	}
	text, _ := json.MarshalIndent(struct { // only strings
		APIVersion  string        `json:"apiVersion"`
		Application string        `json:"application"`
		Environment string        `json:"environment"`
		Artifact    spec.Artifact `json:"artifact"`
	}{"manent/v1", place.Application, place.Environment, a}, "", " ")
	return v.desk.Submit(v.Context(), &spec.Sent{Main: "form", Files: map[string]string{"form": string(text)}}, options)
}
