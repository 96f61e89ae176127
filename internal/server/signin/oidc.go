package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"fixpoint/internal/deploy/access"
	"fixpoint/internal/deploy/settings"
	"fixpoint/internal/deploy/web"
)

// CallbackPath is where the provider sends a browser back to.
const CallbackPath = "/auth/callback"

const (
	flowCookie      = "fixpoint-flow"
	flowLifetime    = 10 * time.Minute
	providerTimeout = 10 * time.Second
)

// A Provider is an OpenID provider. It is first asked when someone needs it, so the server starts while it is down.
type Provider struct {
	access.OIDC
	settings *settings.Settings
	client   *http.Client
	callback string

	mu    sync.Mutex
	found *oidc.Provider
}

func newProvider(s *settings.Settings, callback string) (*Provider, error) {
	p := &Provider{OIDC: *s.Auth.OIDC, settings: s, callback: callback}
	p.ClientID = cmp.Or(p.ClientID, p.Audience)
	p.DeviceClientID = cmp.Or(p.DeviceClientID, p.ClientID)
	p.UsernameClaim = cmp.Or(p.UsernameClaim, "sub")
	p.GroupsClaim = cmp.Or(p.GroupsClaim, "groups")
	var err error
	p.client, err = web.Client(s.World, p.CAFile, providerTimeout)
	return p, err
}

// A Failure is a sign-in that did not work, for a reason that its person may be told.
type Failure struct{ Cause error }

func (f Failure) Error() string { return "the sign-in failed: " + f.Cause.Error() }

// Is makes it an ErrAnonymous.
func (f Failure) Is(target error) bool { return target == ErrAnonymous }

func (p *Provider) discover(ctx context.Context) (_ *oidc.Provider, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.found == nil {
		p.found, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	}
	if err != nil {
		return nil, Failure{fmt.Errorf("the provider does not answer: %w", err)}
	}
	return p.found, nil
}

// ScopesToAsk returns those of the settings or, without any, the usual ones that the provider has.
func (p *Provider) ScopesToAsk(ctx context.Context) ([]string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	var offer struct {
		Scopes []string `json:"scopes_supported"`
	}
	scopes := p.Scopes
	if scopes == nil && found.Claims(&offer) == nil {
		scopes = slices.DeleteFunc([]string{"profile", "email", "groups"}, func(scope string) bool { return !slices.Contains(offer.Scopes, scope) })
	}
	return slices.Compact(append([]string{oidc.ScopeOpenID}, scopes...)), nil
}

func (p *Provider) config(ctx context.Context) (*oauth2.Config, error) {
	scopes, err := p.ScopesToAsk(ctx)
	if err != nil {
		return nil, err
	}
	found, _ := p.discover(ctx) // it has just been
	config := &oauth2.Config{ClientID: p.ClientID, Endpoint: found.Endpoint(), RedirectURL: p.callback, Scopes: scopes}
	if p.ClientSecretRef == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
		return config, nil
	}
	config.ClientSecret, err = p.settings.Secrets("").Resolve(ctx, p.ClientSecretRef)
	return config, err
}

// verify returns whose a token is, if the provider has signed it for us and it has not expired.
func (p *Provider) verify(ctx context.Context, raw string) (who access.Identity, nonce string, err error) {
	found, err := p.discover(ctx)
	if err != nil {
		return who, "", err
	}
	token, err := found.Verifier(&oidc.Config{SkipClientIDCheck: true}).Verify(oidc.ClientContext(ctx, p.client), raw)
	if err != nil {
		return who, "", Failure{err}
	}
	if !slices.ContainsFunc(token.Audience, func(name string) bool { return name == p.Audience || name == p.ClientID || name == p.DeviceClientID }) {
		return who, "", Failure{fmt.Errorf("the token is not for the audience %s", p.Audience)}
	}
	var claims map[string]any // their names are the settings'
	if err := token.Claims(&claims); err != nil {
		return who, "", Failure{err}
	}
	name, _ := claims[p.UsernameClaim].(string)
	if name == "" || p.UsernameClaim == "email" && claims["email_verified"] == false {
		return who, "", Failure{fmt.Errorf("the token has no claim %s, or one that is not verified", p.UsernameClaim)}
	}
	who = access.Identity{Actor: "oidc:" + name, Groups: []string{}}
	groups, _ := claims[p.GroupsClaim].([]any)
	for _, group := range append(groups, claims[p.GroupsClaim]) {
		if text, ok := group.(string); ok {
			who.Groups = append(who.Groups, text)
		}
	}
	return who, token.Nonce, nil
}

func (d *Door) setFlow(w http.ResponseWriter, text string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: flowCookie, Value: text, Path: CallbackPath, MaxAge: int(lifetime.Seconds()), HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode,
	})
}

// ToProvider returns where a browser signs in. What must match when it comes back stays in a cookie, so strangers add nothing to the state.
func (d *Door) ToProvider(w http.ResponseWriter, r *http.Request, next string) (string, error) {
	config, err := d.provider.config(r.Context())
	if err != nil {
		return "", err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	d.setFlow(w, strings.Join([]string{state, nonce, verifier, url.QueryEscape(next)}, "|"), flowLifetime)
	return config.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), nil
}

// FromProvider signs in a browser that has come back, and returns where it wanted to go.
func (d *Door) FromProvider(w http.ResponseWriter, r *http.Request) (next string, err error) {
	var flow []string
	if cookie, err := r.Cookie(flowCookie); err == nil {
		flow = strings.Split(cookie.Value, "|")
	}
	d.setFlow(w, "", -time.Second)
	query := r.URL.Query()
	switch {
	case d.provider == nil || len(flow) != 4 || subtle.ConstantTimeCompare([]byte(flow[0]), []byte(query.Get("state"))) != 1:
		return "", Failure{fmt.Errorf("it was not begun in this browser in the last %.0f minutes", flowLifetime.Minutes())}
	case query.Has("error"):
		return "", Failure{fmt.Errorf("the provider says %.100s: %.300s", query.Get("error"), query.Get("error_description"))}
	}
	config, err := d.provider.config(r.Context())
	if err != nil {
		return "", err
	}
	token, err := config.Exchange(oidc.ClientContext(r.Context(), d.provider.client), query.Get("code"), oauth2.VerifierOption(flow[2]))
	if err != nil {
		return "", Failure{err}
	}
	raw, _ := token.Extra("id_token").(string)
	who, nonce, err := d.provider.verify(r.Context(), raw)
	if err != nil {
		return "", err
	} else if nonce != flow[1] {
		return "", Failure{fmt.Errorf("the token of %s is from another sign-in", who.Actor)}
	}
	next, _ = url.QueryUnescape(flow[3])
	return next, d.begin(w, r, session{Identity: who, Issuer: d.provider.Issuer})
}
