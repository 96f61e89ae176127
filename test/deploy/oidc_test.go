//go:build lab

package deploy_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"fixpoint/test/lab"
)

// A provider is npm's oidc-provider, from the node_modules that OIDC_PROVIDER names.
type provider struct {
	*site
	port, serverPort string
	running          *process
}

func startProvider(t *testing.T) *provider {
	lab.Need(t, "node")
	modules := os.Getenv("OIDC_PROVIDER")
	if modules == "" && os.Getenv("CI") == "" {
		t.Skip("set OIDC_PROVIDER to the node_modules of `npm install oidc-provider`")
	}
	p := &provider{site: newSite(t), port: freePort(t), serverPort: freePort(t)}
	script, err := os.ReadFile("testdata/provider.mjs")
	if err == nil {
		err = os.Symlink(modules, filepath.Join(p.dir, "node_modules"))
	}
	if err != nil {
		t.Fatal(err)
	}
	p.write("provider.mjs", string(script))
	p.binary = "node"
	p.restart("3600")
	return p
}

func (p *provider) restart(tokenSeconds string) {
	if p.running != nil {
		p.running.kill()
	}
	p.running = p.start("provider.mjs", p.port, "http://127.0.0.1:"+p.serverPort+"/auth/callback", tokenSeconds)
	p.running.says("listening")
}

func (p *provider) issuer() string { return "http://127.0.0.1:" + p.port }

func (p *provider) serverSettings() string {
	return "auth: {oidc: {issuer: '" + p.issuer() + "', audience: fixpoint, username_claim: name}}\n" +
		"rbac: {bindings: [{groups: [dev], role: deployer}, {groups: [ops], role: approver}]}\n"
}

// fillIn sends each form that it meets, from an address on, and returns the last page.
func (p *provider) fillIn(client *http.Client, address, login string) string {
	p.Helper()
	response, err := client.Get(address)
	for ; err == nil; p.Helper() {
		page, _ := io.ReadAll(response.Body)
		response.Body.Close()
		action := regexp.MustCompile(`<form[^>]* action="([^"]+)"`).FindSubmatch(page)
		if action == nil || response.Request.URL.Port() != p.port {
			return string(page)
		}
		fields := url.Values{"login": {login}, "password": {"any"}}
		for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllSubmatch(page, -1) {
			fields.Set(string(field[1]), string(field[2]))
		}
		next, _ := response.Request.URL.Parse(html.UnescapeString(string(action[1])))
		response, err = client.PostForm(next.String(), fields)
	}
	p.Fatal(err)
	return ""
}

func newBrowserless() *http.Client {
	jar, _ := cookiejar.New(nil)
	return &http.Client{Jar: jar}
}

// token gets an ID token by the device flow.
func (p *provider) token(clientID, login string) string {
	p.Helper()
	config := oauth2.Config{ClientID: clientID, Scopes: []string{"openid", "profile", "groups"}, Endpoint: oauth2.Endpoint{
		DeviceAuthURL: p.issuer() + "/device/auth", TokenURL: p.issuer() + "/token", AuthStyle: oauth2.AuthStyleInParams,
	}}
	device, err := config.DeviceAuth(p.Context())
	if err != nil {
		p.Fatal(err)
	}
	p.fillIn(newBrowserless(), device.VerificationURIComplete, login)
	device.Interval = 1
	token, err := config.DeviceAccessToken(p.Context(), device)
	if err != nil {
		p.Fatal(err)
	}
	return token.Extra("id_token").(string)
}

func TestSignInWithAProvider(t *testing.T) {
	t.Parallel()
	p, site := startProvider(t), newSite(t)
	site.settings(p.serverSettings())
	s := site.serve("127.0.0.1:" + p.serverPort)
	s.needConfinement()

	var callback *http.Request
	s.client = newBrowserless()
	s.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path == "/auth/callback" {
			callback = next
		}
		return nil
	}
	if page := p.fillIn(s.client, s.url+"/auth/login?next=//elsewhere.invalid", "ann-dev"); !strings.Contains(page, "oidc:ann") {
		t.Fatal(page)
	}
	s.api("GET /me", "", 200, `"role":"deployer"`)
	s.client = &http.Client{}
	s.expect("GET "+callback.URL.RequestURI(), "", 401, "not begun in this browser")
	if status, page := s.send("GET "+callback.URL.RequestURI(), "", "Cookie", callback.Header.Get("Cookie")); status != 401 || !strings.Contains(page, "invalid_grant") {
		t.Errorf("a code that is played again gets %d: %s", status, page)
	}

	bob := newSite(t).with("FIXPOINT_SERVER=" + s.url)
	bob.run("status", 1, "fixpoint login")
	login := bob.start("login")
	login.says("confirm the code")
	p.fillIn(newBrowserless(), strings.Fields(login.text())[1], "bob-ops")
	login.wait(0, "as oidc:bob")
	bob.run("status", 0)

	with := func(token string, status int, phrases ...string) {
		t.Helper()
		s.token = token
		s.api("GET /me", "", status, phrases...)
	}
	old := p.token("fixpoint", "cy-ops")
	with(old, 200, `"role":"approver"`)
	with(p.token("another", "cy-ops"), 401, "audience")
	with(p.token("fixpoint", "-ops"), 401, "no claim name")
	p.restart("3")
	with(p.token("fixpoint", "cy-dev"), 200, `"role":"deployer"`)
	s.eventually("the token expires", func() bool {
		status, text := s.send("GET /api/v1/me", "")
		return status == 401 && strings.Contains(text, "expired")
	})
	with(old, 401, "signature")
}

func TestTwoServersOnPostgres(t *testing.T) {
	t.Parallel()
	pg := startPostgres(t)
	var servers [2]*server
	for i := range servers {
		site := teamSite(t, approvalInProd).with("PGUSER=fixpoint")
		site.write("fixpoint.yml", site.read("fixpoint.yml")+"state: postgres://127.0.0.1:"+pg.port+"/postgres?sslmode=disable\nworker_timeout: 3s\n")
		servers[i] = site.serve("127.0.0.1:0")
		servers[i].needConfinement()
	}
	first, second := servers[0], servers[1]
	first.as("deployer").api("POST /deployments", first.as("deployer").upload("shop", "one", "shop", "prod"), 202)
	second.as("viewer").reaches("one", "AWAITING_APPROVAL")
	first.client = newBrowserless()
	first.expect("POST /auth/token", "token="+secretOf("approver"), 200, "Awaiting your approval")
	first.kill()
	second.client = first.client
	second.expect("POST /deploys/one/approval", "decision=approve", 200)
	second.reaches("one", "SUCCESS")
	for _, path := range []string{"/", "/deploys?status=succeeded", "/deploys/one?q=DEBUG", "/drift", "/freezes", "/audit?q=one&verify", "/metrics"} {
		second.expect("GET "+path, "", 200)
	}
	second.api("GET /deployments/one/events", "", 200, "event: log")
}
