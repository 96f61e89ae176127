package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/artifact"
	"fixpoint/internal/deploy/spec"
	"fixpoint/internal/deploy/store"
	"fixpoint/internal/server/desk"
)

// BundleType is the content type of a spec.Sent. Any other body is one descriptor or release.
const BundleType = "application/vnd.fixpoint.bundle+json"

// Accepted is the answer to a submission.
type Accepted struct {
	ID       string       `json:"id,omitempty"`
	State    string       `json:"state,omitempty"`
	Status   store.Status `json:"status,omitempty"`
	New      bool         `json:"new"` // or else it was there already
	Schedule string       `json:"schedule,omitempty"`
}

// options refuses a parameter that it does not know, since a misspelt dry_run would deploy.
func (c call) options() (options deploy.Options, err error) {
	flags := map[string]*bool{"dry_run": &options.DryRun, "plan": &options.Plan, "replace_newer": &options.ReplaceNewer}
	query, err := url.ParseQuery(c.URL.RawQuery)
	if err != nil {
		return options, desk.Malformed(err.Error())
	}
	for name, values := range query {
		if name == "freeze_override" {
			options.FreezeOverride = values[0]
		} else if flags[name] == nil || len(values) > 1 {
			return options, desk.Malformed("the parameters are dry_run, plan, replace_newer and freeze_override, each once")
		} else if *flags[name], err = strconv.ParseBool(values[0]); err != nil {
			return options, desk.Malformed(name + " must be true or false")
		}
	}
	return options, nil
}

func (c call) sent() (*spec.Sent, error) {
	text, err := c.body()
	sent := &spec.Sent{}
	if err != nil || c.Header.Get("Content-Type") != BundleType {
		return &spec.Sent{Main: "descriptor", Files: map[string]string{"descriptor": string(text)}}, err
	} else if err := json.Unmarshal(text, sent); err != nil {
		return nil, desk.Malformed("the bundle: " + err.Error())
	}
	return sent, nil
}

// submitting reads the options and the body, and answers with what has been submitted.
func (c call) submitting(body any, submit func(deploy.Options) (deploy.Submitted, error)) (reply, error) {
	options, err := c.options()
	if err == nil && body != nil {
		err = c.read(body)
	}
	if err != nil {
		return reply{}, err
	}
	submitted, err := submit(options)
	if err != nil {
		return reply{}, err
	} else if submitted.Schedule != "" {
		c.writer.Header().Set("Location", Prefix+"/schedules")
		return reply{http.StatusAccepted, Accepted{Schedule: submitted.Schedule, New: true}}, nil
	}
	d, err := c.desk.Get(c.Context(), submitted.ID)
	if err != nil {
		return reply{}, err
	}
	kind := "/deployments/"
	if d.Members != nil {
		kind = "/releases/"
	}
	c.writer.Header().Set("Location", Prefix+kind+d.ID)
	return reply{http.StatusAccepted, Accepted{ID: d.ID, State: desk.StateOf(d), Status: d.Status, New: submitted.IsNew}}, nil
}

func submit(c call) (reply, error) {
	sent, err := c.sent()
	if err != nil {
		return reply{}, err
	}
	return c.submitting(nil, func(options deploy.Options) (deploy.Submitted, error) {
		return c.desk.Submit(c.Context(), sent, options)
	})
}

func validate(c call) (reply, error) {
	sent, err := c.sent()
	if err != nil {
		return reply{}, err
	}
	checked, err := c.desk.Submit(c.Context(), sent, deploy.Options{OnlyCheck: true})
	if err != nil {
		return reply{}, err
	}
	for i, job := range checked.Jobs {
		checked.Jobs[i] = c.desk.Shown(job)
	}
	return ok(struct {
		Valid    bool        `json:"valid"`
		Deploy   *spec.Job   `json:"deploy"` // the first
		Deploys  []*spec.Job `json:"deploys"`
		Warnings []string    `json:"warnings"`
	}{true, checked.Jobs[0], checked.Jobs, checked.Warnings}, nil)
}

// Move is the body of a promotion, a rollback or a reconciliation.
type Move struct {
	Application string `json:"application"`
	Artifact    string `json:"artifact,omitempty"`
	Environment string `json:"environment,omitempty"`
	From        string `json:"from,omitempty"`
	To          string `json:"to,omitempty"`
	Version     string `json:"version,omitempty"`
	Check       bool   `json:"check,omitempty"`
}

// needs returns an error, with the names of the fields that it takes, unless just those that are needed are given.
func needs(names string, needed []string, foreign ...string) error {
	if slices.Contains(needed, "") || slices.ContainsFunc(foreign, func(text string) bool { return text != "" }) {
		return desk.Malformed("the body has " + names)
	}
	return nil
}

func promote(c call) (reply, error) {
	var m Move
	return c.submitting(&m, func(options deploy.Options) (deploy.Submitted, error) {
		if err := needs("application, from and to, and may have version and artifact", []string{m.Application, m.From, m.To}, m.Environment); err != nil {
			return deploy.Submitted{}, err
		}
		return c.desk.Promote(c.Context(), deploy.Place{Application: m.Application, Environment: m.From, Artifact: m.Artifact}, m.To, m.Version, options)
	})
}

func (m Move) place() (deploy.Place, error) {
	err := needs("application and environment, and neither from nor to", []string{m.Application, m.Environment}, m.From, m.To)
	return deploy.Place{Application: m.Application, Environment: m.Environment, Artifact: m.Artifact}, err
}

func rollBack(c call) (reply, error) {
	var m Move
	return c.submitting(&m, func(options deploy.Options) (deploy.Submitted, error) {
		place, err := m.place()
		if err != nil {
			return deploy.Submitted{}, err
		}
		return c.desk.Rollback(c.Context(), place, m.Version, options)
	})
}

func retry(c call) (reply, error) {
	return c.submitting(&struct{}{}, func(options deploy.Options) (deploy.Submitted, error) {
		if options.DryRun || options.Plan {
			return deploy.Submitted{}, desk.Malformed("a retry cannot be a dry run")
		}
		return c.desk.Retry(c.Context(), c.PathValue("id"), options)
	})
}

func reconcile(c call) (reply, error) {
	var m Move
	if err := c.read(&m); err != nil {
		return reply{}, err
	}
	place, err := m.place()
	if err != nil {
		return reply{}, err
	}
	return ok(c.desk.Reconcile(c.Context(), place, m.Check))
}

// UploadTime is how long an artifact may take to arrive.
const UploadTime = 30 * time.Minute

func upload(c call) (reply, error) {
	_ = http.NewResponseController(c.writer).SetReadDeadline(time.Now().Add(UploadTime)) // without it, the usual limit holds
	sum, err := c.desk.Upload(c.Context(), c.PathValue("sha256"), http.MaxBytesReader(c.writer, c.Body, artifact.MaxBytes))
	return reply{http.StatusCreated, struct {
		SHA256 string `json:"sha256"`
		Source string `json:"source"`
	}{sum, spec.Uploaded}}, err
}
