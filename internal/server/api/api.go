// Package api serves the desk as JSON, under /api/v1. The paths and words are manent's; openapi.yaml describes them.
package api

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/server/desk"
	"fixpoint/internal/server/signin"
)

// Prefix starts every path.
const Prefix = "/api/v1"

// MaxBody is the size of a descriptor, or of any other request but an artifact.
const MaxBody = 1 << 20

//go:embed openapi.yaml
var document []byte

// An API is safe for concurrent use.
type API struct {
	Office *desk.Office
	Gate   *signin.Gate
	Log    *slog.Logger

	streams atomic.Int32
}

// A call is one request of someone who has signed in.
type call struct {
	*http.Request
	desk   *desk.Desk
	writer http.ResponseWriter
}

// A reply with a nil body has none. The zero value means that the handler has written its own.
type reply struct {
	status int
	body   any
}

func ok(body any, err error) (reply, error) { return reply{http.StatusOK, body}, err }

func done(err error) (reply, error) { return reply{status: http.StatusNoContent}, err }

func (a *API) routes() map[string]func(call) (reply, error) {
	return map[string]func(call) (reply, error){
		"POST /deployments":              submit,
		"POST /deployments/validate":     validate,
		"GET /deployments":               listDeployments,
		"GET /deployments/{id}":          getDeployment,
		"GET /deployments/{id}/steps":    getSteps,
		"GET /deployments/{id}/logs":     getLogs,
		"GET /deployments/{id}/events":   a.stream,
		"POST /deployments/{id}/approve": decide(true),
		"POST /deployments/{id}/reject":  decide(false),
		"POST /deployments/{id}/cancel":  cancel,
		"POST /deployments/{id}/retry":   retry,
		"POST /promotions":               promote,
		"POST /rollbacks":                rollBack,
		"POST /reconciliations":          reconcile,
		"POST /releases":                 submit,
		"GET /releases":                  listReleases,
		"GET /releases/{id}":             getRelease,
		"POST /releases/{id}/cancel":     cancel,
		"PUT /artifacts/{sha256}":        upload,
		"GET /me":                        me,
		"GET /approvals":                 approvals,
		"GET /activity":                  activity,
		"GET /inventory":                 inventory,
		"GET /workers":                   workers,
		"GET /freezes":                   listFreezes,
		"POST /freezes":                  addFreeze,
		"DELETE /freezes/{name}":         endFreeze,
		"GET /schedules":                 listSchedules,
		"POST /schedules/{name}/pause":   changeSchedule("pause"),
		"POST /schedules/{name}/resume":  changeSchedule("resume"),
		"DELETE /schedules/{name}":       changeSchedule("delete"),
		"GET /audit":                     listAudit,
		"GET /audit/verify":              verifyAudit,
	}
}

// Handler serves the paths under Prefix.
func (a *API) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range a.routes() {
		mux.HandleFunc(pattern, a.signedIn(handle))
	}
	mux.HandleFunc("/", a.signedIn(func(c call) (reply, error) {
		return reply{http.StatusNotFound, Problem{Error: fmt.Sprintf("there is no %s %.200s", c.Method, Prefix+c.URL.Path)}}, nil
	}))
	mux.HandleFunc("GET /openapi.json", a.public(describe))
	mux.HandleFunc("GET /login", a.public(a.login))
	return http.StripPrefix(Prefix, mux)
}

func (a *API) signedIn(handle func(call) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer reply
		who, err := a.Gate.Admit(r)
		if err == nil {
			answer, err = handle(call{r, a.Office.For(who), w})
		}
		a.answer(w, r, answer, err)
	}
}

func (a *API) public(handle func(*http.Request) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := reply{}, signin.ErrTooOften
		if a.Gate.AdmitStranger(r) {
			answer, err = handle(r)
		}
		a.answer(w, r, answer, err)
	}
}

// A Problem is the body of every error.
type Problem struct {
	Error    string    `json:"error"`
	Mistakes []Mistake `json:"mistakes,omitempty"`
}

// A Mistake is one of a descriptor's.
type Mistake struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func (a *API) answer(w http.ResponseWriter, r *http.Request, answer reply, err error) {
	if err != nil {
		answer = a.explain(w, r, err)
	}
	if answer.status != 0 {
		Write(w, answer.status, answer.body)
	}
}

// Write sends a status, and a body as JSON unless it is nil.
func Write(w http.ResponseWriter, status int, body any) {
	if body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	if body != nil {
		_ = json.NewEncoder(w).Encode(body) // it fails only once the caller has gone
	}
}

func (a *API) explain(w http.ResponseWriter, r *http.Request, err error) reply {
	status, problem := desk.StatusOf(err), Problem{Error: err.Error()}
	switch {
	case errors.Is(err, signin.ErrAnonymous):
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", "Bearer")
	case errors.Is(err, signin.ErrTooOften):
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", "1")
	case status == http.StatusInternalServerError:
		problem.Error = "the server has failed: its log says why"
		if r.Context().Err() == nil {
			a.Log.Error("a request failed", "method", r.Method, "path", r.URL.Path, "error", err)
		}
	}
	if mistakes, ok := errors.AsType[*strict.Mistakes](err); ok {
		for _, m := range mistakes.List {
			problem.Mistakes = append(problem.Mistakes, Mistake{m.Pos.File, m.Pos.Line, m.Pos.Column, m.Msg, m.Hint})
		}
	}
	return reply{status, problem}
}

func (c call) body() ([]byte, error) {
	return io.ReadAll(http.MaxBytesReader(c.writer, c.Body, MaxBody))
}

// read fills a struct from the body, which may be empty.
func (c call) read(into any) error {
	text, err := c.body()
	if err != nil {
		return err
	}
	var mistakes strict.Mistakes
	if len(text) > 0 && !json.Valid(text) {
		return desk.Malformed("the body is not JSON")
	}
	strict.Parse(text, "body", into, &mistakes)
	return mistakes.Err()
}

// number returns a parameter of the address, which must lie between two bounds.
func (c call) number(name string, usual, least, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(c.URL.Query().Get(name), strconv.Itoa(usual)))
	if err != nil || n < least || n > most {
		return 0, desk.Malformed(fmt.Sprintf("%s must be a number from %d to %d", name, least, most))
	}
	return n, nil
}

func describe(*http.Request) (reply, error) {
	var whole any
	err := yaml.Unmarshal(document, &whole)
	return ok(whole, err)
}

// Login is what fixpoint login needs to know.
type Login struct {
	Issuer   string   `json:"issuer"`
	ClientID string   `json:"client_id"`
	Scopes   []string `json:"scopes"`
}

func (a *API) login(r *http.Request) (reply, error) {
	provider := a.Gate.Provider()
	if provider == nil {
		return reply{http.StatusNotFound, Problem{Error: "this server has no auth.oidc: set FIXPOINT_TOKEN to one of its tokens"}}, nil
	}
	scopes, err := provider.ScopesToAsk(r.Context())
	return ok(Login{provider.Issuer, provider.DeviceClientID, scopes}, err)
}
