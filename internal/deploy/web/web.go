// Package web is how deploys reach HTTP servers: through the proxy that the environment names, and
// with a login whose secret is read at use.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/http/httpproxy"

	"fixpoint/internal/deploy/secrets"
	"fixpoint/internal/load/config"
)

// Client returns one that follows no redirect and keeps no connection. With caFile, it trusts only that authority.
func Client(world config.World, caFile string, timeout time.Duration) (*http.Client, error) {
	setting := func(name string) string { return cmp.Or(world.Getenv(name), world.Getenv(strings.ToLower(name))) }
	proxies := &httpproxy.Config{HTTPProxy: setting("HTTP_PROXY"), HTTPSProxy: setting("HTTPS_PROXY"), NoProxy: setting("NO_PROXY")}
	proxy := proxies.ProxyFunc()
	transport := &http.Transport{DisableKeepAlives: true, Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }}
	if caFile != "" {
		text, err := os.ReadFile(world.Abs(caFile))
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate", caFile)
		}
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Timeout: timeout, Transport: transport, CheckRedirect: stay}, nil
}

// A Scheme says how a secret is sent.
type Scheme struct {
	Type     string `json:"type,omitempty"`
	Username string `json:"username,omitempty"`
	Header   string `json:"header,omitempty"`
}

// Check returns what is wrong with a scheme, whose type may also be one of more.
func (s Scheme) Check(more ...string) error {
	types := append([]string{"basic", "bearer", "header"}, more...)
	switch {
	case !slices.Contains(types, s.Type):
		return fmt.Errorf("type must be one of %s", strings.Join(types, ", "))
	case (s.Type == "basic") != (s.Username != ""):
		return errors.New("the type basic needs a username, and no other takes one")
	case (s.Type == "header") != httpguts.ValidHeaderFieldName(s.Header):
		return errors.New("the type header needs the name of a header, and no other takes one")
	}
	return nil
}

// With returns the header that carries secret.
func (s Scheme) With(secret string) http.Header {
	header := http.Header{}
	switch s.Type {
	case "basic":
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(s.Username+":"+secret)))
	case "bearer":
		header.Set("Authorization", "Bearer "+secret)
	case "header":
		header.Set(s.Header, secret)
	}
	return header
}

// A Login is a scheme and a reference to its secret. The zero value sends nothing.
type Login struct {
	Scheme
	SecretRef string `json:"secret_ref"`
}

// Check returns what is wrong with a login.
func (l Login) Check() error {
	if l == (Login{}) {
		return nil
	}
	if err := secrets.CheckRef(l.SecretRef); err != nil {
		return fmt.Errorf("secret_ref: %w", err)
	}
	return l.Scheme.Check()
}

// Resolve reads the secret, and returns the header that carries it.
func (l Login) Resolve(ctx context.Context, resolver *secrets.Resolver) (http.Header, error) {
	if l.SecretRef == "" {
		return http.Header{}, nil
	}
	secret, err := resolver.Resolve(ctx, l.SecretRef)
	return l.With(secret), err
}
