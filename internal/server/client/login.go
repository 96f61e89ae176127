package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"fixpoint/internal/deploy"
	"fixpoint/internal/deploy/access"
	"fixpoint/internal/server/api"
	"fixpoint/internal/template"
)

const loginVersion = 1

// A login is kept in a private file for each server.
type login struct {
	Version      int       `json:"version"`
	Server       string    `json:"server"`
	Provider     api.Login `json:"provider"`
	IDToken      string    `json:"id_token"`
	Expires      time.Time `json:"expires"`
	RefreshToken string    `json:"refresh_token,omitempty"`
}

func (c *Client) loginPath() string {
	dir := cmp.Or(c.world.Getenv("XDG_CONFIG_HOME"), c.world.Abs("~/.config"))
	return filepath.Join(dir, "fixpoint", "logins", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(c.address))))
}

func (c *Client) provider(ctx context.Context, named api.Login) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	if !access.IsPrivate(named.Issuer) {
		return nil, nil, nil, fmt.Errorf("the provider %q is not reached over https", named.Issuer)
	}
	ctx = oidc.ClientContext(ctx, c.http)
	provider, err := oidc.NewProvider(ctx, named.Issuer)
	if err != nil {
		return nil, nil, nil, err
	}
	config := &oauth2.Config{ClientID: named.ClientID, Endpoint: provider.Endpoint(), Scopes: named.Scopes}
	config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	return ctx, provider, config, nil
}

// SignIn goes through the provider's device flow. ask tells the person where to confirm a code.
func (c *Client) SignIn(ctx context.Context, ask func(address, code string)) error {
	var named api.Login
	if err := c.send(ctx, "", http.MethodGet, "/login", nil, &named); err != nil {
		return err
	}
	ctx, provider, config, err := c.provider(ctx, named)
	if err != nil {
		return err
	}
	var offer struct {
		Scopes []string `json:"scopes_supported"`
	}
	if provider.Claims(&offer) == nil && slices.Contains(offer.Scopes, oidc.ScopeOfflineAccess) {
		config.Scopes = append(config.Scopes, oidc.ScopeOfflineAccess)
	}
	device, err := config.DeviceAuth(ctx)
	if err != nil {
		return fmt.Errorf("the provider does not offer its device flow to the client %s: %w", named.ClientID, err)
	}
	ask(cmp.Or(device.VerificationURIComplete, device.VerificationURI), device.UserCode)
	token, err := config.DeviceAccessToken(ctx, device)
	if err != nil {
		return err
	}
	return c.keep(ctx, provider, named, token)
}

func (c *Client) keep(ctx context.Context, provider *oidc.Provider, named api.Login, token *oauth2.Token) error {
	raw, _ := token.Extra("id_token").(string)
	verified, err := provider.Verifier(&oidc.Config{ClientID: named.ClientID}).Verify(ctx, raw)
	if err != nil {
		return err
	}
	c.login = &login{loginVersion, c.address, named, raw, verified.Expiry, token.RefreshToken}
	text, _ := json.Marshal(c.login) // plain data
	if err := os.MkdirAll(filepath.Dir(c.loginPath()), 0o700); err != nil {
		return err
	}
	return template.WritePrivate(c.loginPath(), string(text)+"\n", true)
}

// token returns that of the environment or else of the login, which it renews in time. It is "" if there is neither.
func (c *Client) token(ctx context.Context) (string, error) {
	if token := strings.TrimSpace(c.world.Getenv(TokenVariable)); token != "" {
		return token, nil
	}
	if c.login == nil {
		text, err := os.ReadFile(c.loginPath())
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		var kept login
		if err := cmp.Or(err, json.Unmarshal(text, &kept)); err != nil || kept.Version != loginVersion {
			return "", &deploy.Refusal{Reason: c.loginPath() + " cannot be read: run `fixpoint login`"}
		}
		c.login = &kept
	}
	if time.Until(c.login.Expires) > 30*time.Second || c.login.RefreshToken == "" {
		return c.login.IDToken, nil
	}
	ctx, provider, config, err := c.provider(ctx, c.login.Provider)
	if err != nil {
		return "", err
	}
	token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: c.login.RefreshToken}).Token()
	if _, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return "", &deploy.Refusal{Reason: "your sign-in has expired: run `fixpoint login`"}
	} else if err != nil {
		return "", err
	}
	err = c.keep(ctx, provider, c.login.Provider, token)
	return c.login.IDToken, err
}
