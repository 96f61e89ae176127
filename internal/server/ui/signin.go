package ui

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"fixpoint/internal/server/signin"
)

type signInView struct {
	Next                   string
	HasProvider, HasTokens bool
}

func (u *UI) signInScreen(r *http.Request, problem string) screen {
	view := signInView{Next: "/", HasProvider: u.gate.Provider() != nil, HasTokens: u.gate.TakesTokens()}
	if r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path, "/auth/") {
		view.Next = r.URL.RequestURI()
	}
	return screen{Name: "signin", Title: "Sign in", Data: view, Problem: problem, status: http.StatusUnauthorized}
}

// ownPage returns path if it leads to a page of this server, and else the first one.
func ownPage(path string) string {
	parsed, err := url.Parse(path)
	if err != nil || parsed.Host != "" || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}

func (u *UI) addSignIn(mux *http.ServeMux) {
	steps := map[string]func(http.ResponseWriter, *http.Request) (next string, err error){
		"GET " + OwnerPath: func(w http.ResponseWriter, r *http.Request) (string, error) {
			return "/", u.gate.AsOwner(w, r, r.URL.Query().Get("key"))
		},
		"GET /auth/login": func(w http.ResponseWriter, r *http.Request) (string, error) {
			if u.gate.Provider() == nil {
				return "/", nil
			}
			return u.gate.ToProvider(w, r, r.URL.Query().Get("next"))
		},
		"GET " + signin.CallbackPath: func(w http.ResponseWriter, r *http.Request) (string, error) {
			next, err := u.gate.FromProvider(w, r)
			return ownPage(next), err
		},
		"POST /auth/token": func(w http.ResponseWriter, r *http.Request) (string, error) {
			if err := readForm(w, r); err != nil {
				return "", err
			}
			return ownPage(r.PostForm.Get("next")), u.gate.WithToken(w, r, r.PostForm.Get("token"))
		},
		"POST /auth/logout": func(w http.ResponseWriter, r *http.Request) (string, error) { return "/", u.gate.SignOut(w, r) },
	}
	for pattern, step := range steps {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			next, err := "", signin.ErrTooOften
			if u.gate.AdmitStranger(r) {
				next, err = step(w, r)
			}
			if failure, ok := errors.AsType[signin.Failure](err); ok {
				u.show(w, r, u.signInScreen(r, failure.Error()), nil)
			} else if errors.Is(err, signin.ErrAnonymous) {
				u.show(w, r, u.signInScreen(r, "That key or token is unknown, used or expired."), nil)
			} else {
				u.show(w, r, screen{next: next}, err)
			}
		})
	}
}
