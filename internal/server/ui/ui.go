// Package ui is the server's page. It is rendered here, works without scripts, and loads nothing from elsewhere.
package ui

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"

	"fixpoint/internal/deploy/strict"
	"fixpoint/internal/report/page"
	"fixpoint/internal/server/api"
	"fixpoint/internal/server/desk"
	"fixpoint/internal/server/signin"
)

// OwnerPath takes the key that signs the owner in.
const OwnerPath = "/auth/owner"

//go:embed templates assets
var files embed.FS

// A UI is safe for concurrent use.
type UI struct {
	office    *desk.Office
	gate      *signin.Gate
	log       *slog.Logger
	templates *template.Template
}

// New reads the templates.
func New(office *desk.Office, gate *signin.Gate, log *slog.Logger) *UI {
	return &UI{office, gate, log, template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))}
}

// A visit is one request of someone who has signed in.
type visit struct {
	*http.Request
	desk   *desk.Desk
	writer http.ResponseWriter
}

// A screen is a template with its data, or else where to go next.
type screen struct {
	Name, Title string
	Section     string // of the navigation
	Data        any
	Desk        *desk.Desk
	Problem     string // with what was just sent

	status int
	next   string
}

func goTo(next string, err error) (screen, error) { return screen{next: next}, err }

func routes() map[string]func(visit) (screen, error) {
	return map[string]func(visit) (screen, error){
		"GET /{$}":                        overview,
		"POST /promote":                   promote,
		"POST /rollback":                  rollBack,
		"GET /new":                        newDeploy,
		"POST /new":                       planDeploy,
		"GET /deploys":                    listDeploys,
		"GET /deploys/{id}":               showDeploy,
		"GET /deploys/{id}/approval":      showApproval,
		"POST /deploys/{id}/approval":     decide,
		"POST /deploys/{id}/cancel":       cancel,
		"POST /deploys/{id}/retry":        retry,
		"POST /deploys/{id}/submit":       realize,
		"GET /drift":                      showDrift,
		"POST /drift":                     checkDrift,
		"GET /freezes":                    listFreezes,
		"POST /freezes":                   addFreeze,
		"POST /freezes/{name}/end":        endFreeze,
		"GET /schedules":                  listSchedules,
		"POST /schedules/{name}/{change}": changeSchedule,
		"GET /audit":                      listAudit,
	}
}

// Handler serves all that is not the API.
func (u *UI) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range routes() {
		mux.HandleFunc(pattern, u.signedIn(handle))
	}
	mux.HandleFunc("/", u.signedIn(func(visit) (screen, error) {
		return screen{Name: "problem", Title: "Not found", Problem: "There is no such page.", status: http.StatusNotFound}, nil
	}))
	u.addSignIn(mux)
	mux.Handle("GET /assets/", http.FileServerFS(files))
	mux.HandleFunc("GET /assets/report.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, page.Style()) // it fails only once the caller has gone
	})
	return mux
}

func (u *UI) signedIn(handle func(visit) (screen, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who, err := u.gate.Admit(r)
		if errors.Is(err, signin.ErrAnonymous) {
			u.show(w, r, u.signInScreen(r, ""), nil)
			return
		}
		var s screen
		if err == nil {
			v := visit{r, u.office.For(who), w}
			if r.Method == http.MethodPost && !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
				err = readForm(w, r)
			} else if r.URL.Path != "/new" { // the one form with a file
				r.Body = http.NoBody
			}
			if err == nil {
				s, err = handle(v)
			}
			s.Desk = v.desk
		}
		u.show(w, r, s, err)
	}
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, api.MaxBody)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return desk.Malformed(err.Error())
	}
	return err
}

// show renders a screen. With an error, that is the screen itself if it has a form to correct.
func (u *UI) show(w http.ResponseWriter, r *http.Request, s screen, err error) {
	if err == nil && s.next != "" {
		http.Redirect(w, r, s.next, http.StatusSeeOther)
		return
	}
	if err != nil {
		s.status, s.Problem = desk.StatusOf(err), err.Error()
		if errors.Is(err, signin.ErrTooOften) {
			s.status = http.StatusTooManyRequests
		} else if s.status == http.StatusInternalServerError {
			u.log.Error("a page failed", "method", r.Method, "path", r.URL.Path, "error", err)
			s.Problem = "The server has failed. Its log says why."
		}
		if mistakes, ok := errors.AsType[*strict.Mistakes](err); ok {
			s.Problem = inForm(mistakes)
		}
		if s.Name == "" || r.Method != http.MethodPost {
			s.Name, s.Title = "problem", http.StatusText(s.status)
		}
	}
	var text bytes.Buffer
	if err := u.templates.ExecuteTemplate(&text, s.Name, s); err != nil {
		u.log.Error("a page cannot be rendered", "path", r.URL.Path, "error", err)
		http.Error(w, "The page cannot be shown. The server's log says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(max(s.status, http.StatusOK))
	_, _ = text.WriteTo(w) // it fails only once the caller has gone
}

// inForm words mistakes. Those of a form's own fields have no place that its person could look up.
func inForm(mistakes *strict.Mistakes) string {
	var lines []string
	for _, mistake := range mistakes.List {
		line := mistake.Error()
		if path.Ext(mistake.Pos.File) == "" {
			line = mistake.Msg
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func deployPath(id string) string { return "/deploys/" + url.PathEscape(id) }
