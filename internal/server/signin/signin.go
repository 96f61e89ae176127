// Package signin finds out who a request is from: by a bearer token, or by the cookie of a session.
package signin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/alexedwards/scs/v2"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/store"
)

// A session has the groups that the provider gave when it began, so it does not last long.
const sessionLifetime = 12 * time.Hour

// ErrAnonymous means that a request has no identity, or none that holds.
var ErrAnonymous = errors.New("sign in, or send a valid token as Authorization: Bearer")

// A Door is safe for concurrent use.
type Door struct {
	service  *deploy.Service
	auth     access.Auth
	provider *Provider // nil without OIDC
	sessions *scs.SessionManager
	ownerKey atomic.Pointer[string] // nil once it has been used, or with sign-in
}

// A session is stored as JSON. What it rests on is checked again at each request.
type session struct {
	access.Identity
	TokenHash string `json:"token,omitempty"`
	Issuer    string `json:"issuer,omitempty"`
}

// New returns the door of a server that people reach at an address.
func New(service *deploy.Service, address string) (*Door, error) {
	d := &Door{service: service, auth: service.Settings.Auth, sessions: scs.New()}
	d.sessions.Store, d.sessions.HashTokenInStore, d.sessions.Lifetime = service.Store.Sessions(), true, sessionLifetime
	// Safari keeps no secure cookie from http://127.0.0.1, where an owner works.
	d.sessions.Cookie.Name, d.sessions.Cookie.Secure = "fixpoint", d.auth.IsSet() || strings.HasPrefix(address, "https:")
	if !d.auth.IsSet() {
		d.ownerKey.Store(new(rand.Text()))
	}
	if d.auth.OIDC == nil {
		return d, nil
	}
	var err error
	d.provider, err = newProvider(service.Settings, address+CallbackPath)
	return d, err
}

// OwnerKey returns what signs the owner in once, or "" if the server has sign-in.
func (d *Door) OwnerKey() string {
	if key := d.ownerKey.Load(); key != nil {
		return *key
	}
	return ""
}

// Provider returns nil if there is none.
func (d *Door) Provider() *Provider { return d.provider }

// TakesTokens reports whether the settings have any.
func (d *Door) TakesTokens() bool { return len(d.auth.Tokens) > 0 }

// load returns a context with the request's session.
func (d *Door) load(r *http.Request) (context.Context, error) {
	token := ""
	if cookie, err := r.Cookie(d.sessions.Cookie.Name); err == nil {
		token = cookie.Value
	}
	return d.sessions.Load(r.Context(), token)
}

// Identify returns who a request is from, or ErrAnonymous.
func (d *Door) Identify(r *http.Request) (access.Identity, error) {
	if header := r.Header.Get("Authorization"); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return access.Identity{}, ErrAnonymous
		}
		return d.bearer(r.Context(), strings.TrimSpace(token))
	}
	ctx, err := d.load(r)
	if err != nil {
		return access.Identity{}, err
	}
	var s session
	if json.Unmarshal(d.sessions.GetBytes(ctx, "who"), &s) != nil {
		return access.Identity{}, ErrAnonymous
	}
	if who, ok := d.auth.ByHash(s.TokenHash, time.Now()); ok {
		return who, nil
	}
	isOwner := s.TokenHash+s.Issuer == "" && !d.auth.IsSet()
	if isOwner || d.provider != nil && s.Issuer == d.auth.OIDC.Issuer {
		return s.Identity, nil
	}
	return access.Identity{}, ErrAnonymous
}

func (d *Door) bearer(ctx context.Context, token string) (access.Identity, error) {
	if who, ok := d.auth.ByHash(access.Hash(token), time.Now()); ok {
		return who, nil
	} else if d.provider == nil || strings.Count(token, ".") != 2 {
		return who, ErrAnonymous
	}
	who, _, err := d.provider.verify(ctx, token)
	return who, err
}

// begin starts a session under a new cookie.
func (d *Door) begin(w http.ResponseWriter, r *http.Request, s session) error {
	ctx, err := d.load(r)
	if err != nil {
		return err
	}
	if err := d.sessions.RenewToken(ctx); err != nil {
		return err
	}
	text, _ := json.Marshal(s) // only strings
	d.sessions.Put(ctx, "who", text)
	token, expiry, err := d.sessions.Commit(ctx)
	if err != nil {
		return err
	}
	d.sessions.WriteSessionCookie(ctx, w, token, expiry)
	return d.service.Store.Write(ctx, func(t *store.Tx) error {
		return t.Audit(ctx, &store.Deployment{}, store.Act{Actor: s.Actor, Action: "sign-in", Outcome: "success"})
	})
}

// AsOwner signs in whoever has the key, once.
func (d *Door) AsOwner(w http.ResponseWriter, r *http.Request, given string) error {
	key := d.ownerKey.Load()
	if key == nil || subtle.ConstantTimeCompare([]byte(*key), []byte(given)) != 1 || !d.ownerKey.CompareAndSwap(key, nil) {
		return ErrAnonymous
	}
	return d.begin(w, r, session{Identity: access.Identity{Actor: d.service.Actor, Groups: []string{}}})
}

// WithToken signs a browser in with one of the settings' tokens.
func (d *Door) WithToken(w http.ResponseWriter, r *http.Request, token string) error {
	hash := access.Hash(strings.TrimSpace(token))
	who, ok := d.auth.ByHash(hash, time.Now())
	if !ok {
		return ErrAnonymous
	}
	return d.begin(w, r, session{Identity: who, TokenHash: hash})
}

// SignOut ends the request's session.
func (d *Door) SignOut(w http.ResponseWriter, r *http.Request) error {
	ctx, err := d.load(r)
	if err != nil {
		return err
	}
	d.sessions.WriteSessionCookie(ctx, w, "", time.Time{})
	return d.sessions.Destroy(ctx)
}
