package deploy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"fixpoint/test/lab"
)

// owner signs in with the address that the server has printed.
func (s *server) owner() *server {
	s.Helper()
	s.client.Jar, _ = cookiejar.New(nil)
	s.expect("GET "+strings.TrimPrefix(s.entrance, s.url), "", 200, "Overview")
	return s
}

func TestServerIsForItsOwnerUntilThereIsSignIn(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	if err := os.CopyFS(filepath.Join(site.dir, ".fixpoint"), os.DirFS(filepath.Join(lab.Root(), "testdata/cases/stored-v1/sample/state"))); err != nil {
		t.Fatal(err)
	}
	site.settings("retention: {age: 0s}")
	var stored struct{ Deployments []struct{ ID, Status string } }
	site.json("status", 0, &stored)
	for _, d := range stored.Deployments { // their hosts are not this test's
		site.start("cancel", d.ID).says(d.ID)
	}
	site.run("server --listen 0.0.0.0:0", 1, "for its owner alone")
	s := site.serve("127.0.0.1:0")
	s.api("GET /deployments", "", 401)
	s.expect("GET /", "", 401, "for its owner alone")
	s.expect("GET /metrics", "", 200, "fixpoint_workers 1")
	s.expect("GET /readyz", "", 200)
	s.owner()
	for _, d := range stored.Deployments {
		s.api("GET /deployments/"+d.ID, "", 200)
		s.expect("GET /deploys/"+d.ID, "", 200, d.ID)
		s.expect("GET /deploys/"+d.ID+"/approval", "", 200)
	}
	if status, _ := s.send("POST /api/v1/freezes", "{}", "Sec-Fetch-Site", "cross-site"); status != 403 {
		t.Errorf("a forged request got %d", status)
	}
	s.api("POST /deployments", strings.Repeat("#", 1<<20+1), 413)
	s.api("POST /deployments?dryrun=true", "", 400)
	s.expect("POST /auth/logout", "", 401)
	s.expect("GET "+strings.TrimPrefix(s.entrance, s.url), "", 401, "used or expired")
	status := 0
	for i := 0; i < 5000 && status != 429; i++ {
		status, _ = s.send("GET /auth/owner?key=guess", "")
	}
	s.same("after many guesses", fmt.Sprint(status), "429")

	site.settings("auth:\n" + tokens("ci"))
	site.run("server --listen 0.0.0.0:0", 1, "in the clear")
}

func TestCommandsThroughTheServer(t *testing.T) {
	t.Parallel()
	s := teamSite(t, approvalInProd).serve("127.0.0.1:0")
	s.needConfinement()
	ann, bob, root := s.as("deployer").cli(), s.as("approver").cli(), s.as("root")
	ann.project("shop", "    - debug: {msg: '<b>{{ manent_version }}</b>'}\n    - {fail: {}, when: manent_version == 'bad'}")
	ann.run("deploy "+ann.descriptor("shop", "test", "1", ""), 0, "Submitted shop-test-1", "succeeded")
	ann.run("deploy "+ann.descriptor("shop", "test", "2", ""), 0)
	ann.run("deploy "+ann.descriptor("shop", "test", "bad", ""), 2, "the playbook failed on localhost")
	ann.run("deploy "+ann.descriptor("shop", "test", "3", "aftr: []"), 1, "shop-test-3:6:1: unknown field aftr")
	for _, line := range []string{"status", "status --json", "status shop-test-1", "status shop-test-bad --json", "status --live", "logs shop-test-2", "audit --verify"} {
		s.same(line, ann.run(line, 0), strings.Join(strings.Fields(s.run(line, 0)), " "))
	}
	root.expect("GET /deploys/shop-test-1", "", 200, "&lt;b&gt;1&lt;/b&gt;")
	root.expect("GET /deploys/shop-test-bad", "", 200, `class="failure"`)
	ann.run("rollback shop test --to 1", 0)

	promoting := s.as("admin").cli().start("promote", "shop", "test", "prod")
	promoting.says("fixpoint approve")
	id := regexp.MustCompile(`fixpoint approve (\S+)`).FindStringSubmatch(promoting.text())[1]
	s.as("admin").api("POST /deployments/"+id+"/approve", "", 403, "allow_self")
	s.as("approver").api("GET /approvals", "", 200, id)
	for _, stale := range []string{`{"review": "0123"}`, `{"sha256": "0123"}`, `{"pause": "canary"}`} {
		s.as("approver").api("POST /deployments/"+id+"/approve", stale, 422)
	}
	ann.run("approve "+id, 1, "may not approve")
	bob.run("approve "+id+" --comment fine", 0, "as token:approver")
	promoting.wait(0, "approved by token:approver: fine")

	s.as("release-manager").api("POST /freezes", `{"name": "wide", "from": "2020-01-01", "to": "2999-01-01"}`, 403)
	s.as("release-manager").api("POST /freezes", `{"name": "sale", "applications": ["shop"], "from": "2020-01-01", "to": "2999-01-01"}`, 201, `"active":true`)
	ann.run("deploy "+ann.descriptor("shop", "test", "4", ""), 1, "the freeze sale is in force")
	ann.run("deploy shop-test-4 --freeze-override now", 1, "may not override-freeze")
	s.as("release-manager").api("DELETE /freezes/sale", "", 204)
	ann.run("deploy shop-test-4", 0)

	ann.run("deploy --plan "+ann.descriptor("shop", "test", "5", "after: [later]"), 0)
	root.expect("POST /deploys/shop-test-5.dry-run.plan/submit", "", 422, "submit the descriptor itself")
	s.write("fixpoint.yml", s.read("fixpoint.yml")+"governnace: {}")
	ann.run("deploy shop-test-5", 1, "is mended")

	page := root.api("GET /deployments?state=SUCCESS&environment=test&limit=4", "", 200)
	root.api("GET /deployments?state=SUCCESS&environment=test&cursor="+root.field(page, "next_cursor"), "", 200, `[{"id":"shop-test-1"`, `"next_cursor":""`)
	stream := root.api("GET /deployments/shop-test-1/events", "", 200, "event: status", "event: end")
	lines := regexp.MustCompile(`id: (\d+)`).FindAllStringSubmatch(stream, -1)
	_, rest := root.send("GET /api/v1/deployments/shop-test-1/events", "", "Last-Event-ID", lines[0][1])
	s.same("lines after the first", fmt.Sprint(strings.Count(rest, "event: log")), fmt.Sprint(len(lines)-1))
}

// listening returns the address of a server of the test's own, and how often it was asked.
func listening(t *testing.T) (string, *atomic.Int32) {
	var asked atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(w, "reached")
	}))
	t.Cleanup(web.Close)
	return strings.TrimPrefix(web.URL, "http://"), &asked
}

func TestSubmitterIsConfined(t *testing.T) {
	t.Parallel()
	open, askedOpen := listening(t)
	closed, askedClosed := listening(t)
	_, port, _ := strings.Cut(closed, ":")
	site := teamSite(t, fmt.Sprintf("server: {confine: {reach: ['%s', '127.0.0.2:%s']}}", open, port)).with("OWN=own-secret", "OTHER=other-secret")
	site.write("private", "of the server")
	site.write("envconfig/shop/site/test.yml", `
targets: [host: localhost]
secrets: [{name: own, ref: "env:OWN"}, {name: unused, ref: "env:OTHER"}]
params: {secret_var.own: own}`)
	site.project("shop", `
    - assert:
        that:
          - own == 'own-' ~ 'secret'
          - lookup('env', 'OTHER') == ''
          - lookup('file', '$SITE/private', errors='ignore') is none
          - "'$SITE/.fixpoint/state.db' is not exists"
          - lookup('url', 'http://`+open+`/') == 'reached'
          - lookup('url', 'http://`+closed+`/', errors='ignore') != 'reached'
          - lookup('password', 'made') == lookup('password', 'made')
    - shell: '! grep -qs other-secret /proc/*/environ && ! touch /usr/x /fixpoint && grep -q "^CapPrm:.0*$" /proc/self/status'`)
	s := site.serve("127.0.0.1:0")
	s.needConfinement()
	ann := s.as("deployer")
	descriptor := ann.upload("shop", "one", "shop", "test")
	for _, more := range []string{
		"deploy: {targets: [host: web]}", "deploy: {inventory: private}", "secrets: [{name: x, ref: 'env:OTHER'}]",
		"deploy: {params: {secret_var.x: unused}}", "imports: {x: {terraform: private}}", "rollout: {approvalsBetween: [all]}",
	} {
		ann.api("POST /deployments", descriptor+more, 400, "belongs in the environment")
	}
	for _, more := range []string{"postTest: {http: [url: 'http://" + closed + "']}", "postTest: {http: [url: 'http://{host}:" + port + "']}", "callbacks: [url: 'http://" + closed + "']"} {
		ann.api("POST /deployments", descriptor+more, 422, "is not covered")
	}
	for _, source := range []string{"shop", "http://" + closed + "/x.tgz"} {
		ann.api("POST /deployments", strings.Replace(descriptor, "sha256:", "source: '"+source+"', sha256:", 1), 422, "artifacts.sources")
	}
	ann.api("POST /deployments", descriptor+"imports: {x: {current: {application: other}}}", 403)
	ann.api("POST /deployments", descriptor+"after: [later]\nimports: {x: {deployment: later}}", 403)
	ann.api("POST /deployments", strings.Replace(descriptor, "application", "app", 1), 400, "descriptor:3:1")
	ann.api("POST /deployments", descriptor, 202)
	if clash := s.as("outsider").api("POST /deployments", strings.Replace(descriptor, "shop", "other", 1), 422); strings.Contains(clash, "shop") {
		t.Error(clash)
	}
	if report := ann.reaches("one", "SUCCESS"); !strings.Contains(report, "may not reach "+closed) {
		t.Error(report)
	}
	// What a submitter has brought stays confined, whoever runs it again.
	site.run("reconcile shop test", 2, "could not be checked")
	s.same("requests", fmt.Sprint(askedOpen.Load(), askedClosed.Load()), "2 0")
}

func TestRetryRunsWhatHasFailed(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.project("shop", `
    - set_fact: {learnt: "{{ inventory_hostname }}"}
    - shell: test {{ inventory_hostname }} = a -o -e $SITE/mended && echo {{ inventory_hostname }}:{{ hostvars.a.learnt }} >>$SITE/log`)
	site.write("envconfig/shop/site/prod.yml", "{targets: [host: a, host: b, host: c], rollout: {maxUnavailable: 1}}")
	site.run("deploy "+site.descriptor("shop", "prod", "1", ""), 2)
	site.write("mended", "")
	s := site.serve("127.0.0.1:0").owner()
	s.reaches(s.field(s.api("POST /deployments/shop-prod-1/retry", "", 202), "id"), "SUCCESS")
	s.same("runs", s.read("log"), "a:a b:a c:a")
	s.same("live", s.live(), "prod:1[a b c]")
	s.api("POST /deployments/shop-prod-1/retry", "", 422, "has run there since")
}

func TestDriftIsFoundAndToldOnce(t *testing.T) {
	t.Parallel()
	told := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		told <- r.Header.Get("X-Manent-Signature") + string(body)
	}))
	defer hook.Close()
	site := newSite(t).with("HOOK=key")
	site.settings("server: {drift: {interval: 1s, webhook: {url: '" + hook.URL + "', secret_ref: 'env:HOOK'}}}")
	site.project("shop", "    - copy: {content: right, dest: '$SITE/{{ inventory_hostname }}.txt'}")
	site.write("envconfig/shop/site/prod.yml", "targets: [host: a, host: b]")
	site.run("deploy "+site.descriptor("shop", "prod", "1", ""), 0)
	site.write("b.txt", "wrong")
	s := site.serve("127.0.0.1:0").owner()
	s.eventually("the webhook is sent", func() bool { return len(told) > 0 })
	if message := <-told; !strings.HasPrefix(message, "sha256=") || !strings.Contains(message, `"hosts":["b"]`) {
		t.Error(message)
	}
	const check = "application=shop&environment=prod&artifact=site"
	since := regexp.MustCompile(`"host":"b","since":"[^"]+"`).FindString(s.api("GET /inventory", "", 200, `"in_sync":1`, "b.txt"))
	s.expect("POST /drift", check, 200, "1 drifted", "b.txt")
	s.api("GET /inventory", "", 200, since+",")
	s.same("the host", s.read("b.txt"), "wrong")
	site.write("b.txt", "right")
	s.expect("POST /drift", check, 200, "2 in sync")
	s.same("further webhooks", fmt.Sprint(len(told)), "0")
}
