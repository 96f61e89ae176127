package deploy_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestCallbacks(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("KEY=s1gning-key")
	var got output
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte("s1gning-key"))
		fmt.Fprintf(mac, "%s.%s", r.Header.Get("X-Manent-Timestamp"), body)
		var message struct{ ID, Step, Status, State string }
		if json.Unmarshal(body, &message) != nil || r.Header.Get("X-Manent-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if !s.exists("busy") {
			s.write("busy", "")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(&got, strings.TrimPrefix(message.ID, "shop-prod-"), message.Step, message.Status, message.State)
	}))
	defer server.Close()
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", "secrets: [{name: theirs, ref: 'env:KEY'}]\nparams: {var.fail_on: b=1}"+threeHosts+"  approvalsBetween: [canary]")
	callbacks := func(address, secret string) string {
		return fmt.Sprintf("secrets: [{name: key, ref: 'env:KEY'}]\ncallbacks: [{url: '%s', auth: {type: hmac, secret: %s}}, {url: '%s/unsigned', events: [deployment]}]", address, secret, server.URL)
	}
	s.run("deploy "+s.descriptor("shop", "prod", "1", callbacks("http://hooks.invalid", "theirs")), 1, "needs callbacks.allow_http", "secrets of the same file")

	p := s.start("deploy", s.descriptor("shop", "prod", "1", callbacks(server.URL, "key")))
	s.eventually("the pause is told", func() bool { return strings.Contains(got.String(), "paused") })
	s.run("approve shop-prod-1", 0)
	p.wait(2, "was not delivered", "answered 403")
	s.same("callbacks", got.String(), "1:1 started 1:2 deploy@canary#1 succeeded 1:3 paused awaiting-approval 1:4 deploy@rest#1 failed 1:5 failed failed")

	// With no worker left, cancel tells of the end.
	p = s.start("deploy", s.descriptor("shop", "prod", "2", callbacks(server.URL, "key")))
	p.says("fixpoint approve")
	p.kill()
	s.run("cancel shop-prod-2", 0)
	if !strings.HasSuffix(got.String(), "2:4  failed cancelled\n") {
		t.Error(got.String())
	}
	s.hasNowhere("s1gning-key")
}

func TestScheduleAt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a]")
	s.run("deploy "+s.descriptor("shop", "prod", "1", "schedule: {at: 2001-01-01T00:00:00Z}"), 1, "schedule.at has passed")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", "schedule: {at: 2200-01-01T00:00:00+02:00}"))
	p.says("scheduled for 2200")
	s.run("deploy shop-prod-1 --dry-run", 0)
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 0)
	s.run("cancel shop-prod-1", 0)
	p.wait(2)
	s.same("runs", s.read("log"), "a=2")
}

func TestDrainWithAHealthFlag(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("TOKEN=fl4g")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Header.Get("Authorization") == "Bearer fl4g" {
			s.write("log", s.read("log")+r.Method+r.URL.Path+"\n")
		}
	}))
	defer server.Close()
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
targets: [host: a, host: b]
params: {var.fail_on: b=2}
secrets: [{name: token, ref: "env:TOKEN"}]
rollout: {onFailure: rollback-all}
traffic: {pool: {provider: health-flag, settings: {drain_url: "%s/{host}", health_url: "%[1]s/", token_secret: token, drain_delay: 0s}}}`, server.URL))
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.run("deploy shop-prod-1 --dry-run", 0)
	s.same("a deploy", s.read("log"), "PUT/a a=1 DELETE/a PUT/b b=1 DELETE/b")
	s.write("log", "")
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2, "still drained: b", "rolled-back")
	s.same("a rollback", s.read("log"), "PUT/a a=2 DELETE/a PUT/b b=2 b=2 PUT/b b=1 DELETE/b PUT/a a=1 DELETE/a")
	s.write("log", "")
	s.project("shop", "    - debug: [")
	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 2, "no host was touched")
	s.same("a mistake in the project", s.read("log"), "PUT/a DELETE/a")
}

func TestRolledBackMeansHealthy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.read("serves-"+r.URL.Path[1:]) == "2" || s.exists("damage") {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	s.project("shop", `
    - copy: {dest: "$SITE/serves-{{ inventory_hostname }}", content: "{{ manent_version }}"}
    - {copy: {dest: $SITE/damage, content: x}, when: manent_version == '3'}`)
	s.write("envconfig/shop/site/prod.yml", threeHosts+"  onFailure: rollback-all")
	postTest := fmt.Sprintf("postTest: {http: [url: '%s/{host}']}", server.URL)
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.run("deploy "+s.descriptor("shop", "prod", "2", postTest), 2, "rolled-back: ")
	s.same("live", s.live(), "prod:1[a b c]")
	s.run("deploy "+s.descriptor("shop", "prod", "3", postTest), 2, "back to 1, but the post-test failed")
	s.same("status", s.status("shop-prod-3").Status, "failed")
}
