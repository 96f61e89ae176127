//go:build lab

package deploy_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"fixpoint/test/lab"
)

// A person has a Chromium of their own. With SCREENSHOTS set to a folder, what they see is kept there.
type person struct {
	*testing.T
	ctx context.Context
}

func newPerson(t *testing.T, flags ...chromedp.ExecAllocatorOption) person {
	lab.Need(t, "chromium")
	flags = append(flags, chromedp.ExecPath("chromium"), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], flags...)...)
	t.Cleanup(stop)
	ctx, end := chromedp.NewContext(allocator)
	t.Cleanup(end)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return person{t, ctx}
}

func (p person) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.Fatalf("%v\n%s", err, p.text("body"))
	}
}

// text is that of all that a selector matches. It is "" while a page loads.
func (p person) text(selector string) string {
	text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join("|")`, selector)))
	return text
}

func (p person) sees(selector, phrase string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.text(selector), phrase); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s does not show %q:\n%s", selector, phrase, p.text("body"))
		}
	}
}

// presses works a control by the keyboard, once it has a text.
func (p person) presses(selector, phrase string) {
	p.Helper()
	p.sees(selector, phrase)
	if _, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`document.querySelector(%q).focus() ?? true`, selector))); err != nil {
		p.Fatal(err)
	}
	p.do(chromedp.KeyEvent("\r"))
}

func (p person) signsIn(address, login string) {
	p.Helper()
	p.do(chromedp.Navigate(address))
	p.presses("a.primary", "Sign in")
	p.sees("h1", "Sign-in")
	p.do(chromedp.SendKeys("[name=login]", login), chromedp.SendKeys("[name=password]", "any\r"))
	p.presses("button", "Continue")
	p.sees("h1", "Overview")
}

// looks checks that the page fits the window.
func (p person) looks(name string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		// A page's text is there before its style sheets are.
		if loaded, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`document.readyState == "complete"`)); loaded {
			break
		}
	}
	if over, err := chromedp.Run(p.ctx, chromedp.Evaluate[int](`document.documentElement.scrollWidth - document.documentElement.clientWidth`)); err != nil || over > 0 {
		p.Errorf("%s is %d pixels too wide: %v", name, over, err)
	}
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		if err != nil || os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644) != nil {
			p.Fatal("no screenshot: ", err)
		}
	}
}

const gatedPlaybook = `
- hosts: all
  gather_facts: false
  tasks:
    - {name: Write the version, copy: {content: "{{ manent_version }}", dest: /srv/version}}
    - {name: Remove the old banner, file: {path: /srv/banner, state: absent}}
    - {name: Say hello, debug: {msg: "<img src=x> from {{ inventory_hostname }}"}}
    - {name: Wait for the cache, wait_for: {path: /srv/hold, state: absent, timeout: 120}, when: manent_version == '2' and not ansible_check_mode}
`

func TestReleaseInTheBrowser(t *testing.T) {
	hosts, provider, site := lab.Up(t, 2, "--light"), startProvider(t), newSite(t)
	var asked atomic.Int32
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": {"resultType": "scalar", "result": [0, "0.%d"]}}`, 10+asked.Add(7)%23)
	}))
	defer prometheus.Close()
	site.settings(provider.serverSettings() + "known_hosts: " + hosts.File("known_hosts") + "\nrollout: {prometheus_url: '" + prometheus.URL + "'}\n" +
		"governance: {rules: [{name: prod, approvals: {required: 1, approvers: {groups: [ops]}}}]}")
	site.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
targets: [{name: web1, host: %s, user: deploy, labels: {canary: "true"}}, {name: web2, host: %s, user: deploy}]
secrets: [{name: key, ref: 'file:%s'}]
params: {ssh_key_secret: key, become: true}
rollout:
  waves: [{name: canary, select: canary=true, bake: 2s}, {name: rest, select: canary!=true}]
  health: {interval: 200ms, metrics: [{name: errors, query: errors, max: 0.5}]}`, hosts.Address(t, 1), hosts.Address(t, 2), hosts.Key()))
	site.write("shop/site.yml", gatedPlaybook)
	site.run("pack shop -o shop.tgz", 0)
	s := site.serve("127.0.0.1:" + provider.serverPort)
	ann, bob := newPerson(t), newPerson(t, chromedp.Flag("force-dark-mode", true))
	ann.do(chromedp.EmulateViewport(1100, 700))
	bob.do(chromedp.EmulateViewport(390, 800))
	ann.signsIn(s.url, "ann-dev")
	bob.signsIn(s.url, "bob-ops")
	ann.sees(".empty", "Nothing is live yet")

	submitAndApprove := func(button, version string) {
		t.Helper()
		ann.presses("#submit", button+" "+version)
		ann.sees("#status", "awaiting approval")
		bob.do(chromedp.Navigate(s.url))
		bob.presses(".due a", "Review")
		bob.sees(".due .version", version)
		bob.looks("approval-" + button[:4] + version)
		bob.do(chromedp.SendKeys("textarea", "Looks <right>"))
		bob.presses("[value=approve]", "Approve")
	}
	release := func(version string) {
		t.Helper()
		ann.do(chromedp.Navigate(s.url + "/new"))
		ann.presses(".rows a", "shop to prod")
		ann.sees("legend", "Which version")
		ann.do(chromedp.Click("#other"), chromedp.SendKeys("[name=version]", version), chromedp.SetUploadFiles("[name=file]", []string{filepath.Join(site.dir, "shop.tgz")}))
		ann.looks("new")
		ann.presses("main .primary", "See the plan")
		ann.sees(".plan", "/srv/version")
		ann.looks("plan")
		submitAndApprove("Deploy", version)
	}
	versions := func() string { return hosts.Sh(t, 1, "cat /srv/version") + " " + hosts.Sh(t, 2, "cat /srv/version") }
	release("1")
	ann.sees("#status", "succeeded")
	s.same("the hosts", versions(), "1 1")

	hosts.Sh(t, 2, "touch /srv/hold /srv/banner")
	release("2")
	ann.sees("[data-host=web1]", "succeeded")
	ann.sees("[data-tail]", "<img src=x> from web2")
	ann.sees("figcaption", "errors")
	ann.looks("deploy")
	s.kill()
	ann.sees("#lost", "lost")
	hosts.Sh(t, 2, "rm /srv/hold")
	s = site.serve("127.0.0.1:" + provider.serverPort)
	ann.sees("#status", "succeeded")
	ann.sees("[data-host=web2]", "succeeded")
	s.same("runs on web1 in the log", fmt.Sprint(strings.Count(ann.text("[data-tail]"), "from web1")), "1")
	s.same("the hosts", versions(), "2 2")

	hosts.Sh(t, 1, "echo by hand >/srv/version")
	ann.do(chromedp.Navigate(s.url + "/drift"))
	ann.presses("main button", "Check now")
	ann.sees(".row", "/srv/version")
	ann.looks("drift")
	ann.do(chromedp.Navigate(s.url))
	ann.looks("overview")
	ann.presses("[action='/rollback'] button", "Roll back")
	submitAndApprove("Roll back to", "1")
	ann.sees("#status", "succeeded")
	s.same("the hosts", versions(), "1 1")
	bob.do(chromedp.Navigate(s.url + "/audit?verify"))
	bob.sees("main", "is whole")
	bob.sees(".rows", "Looks <right>")
	bob.looks("audit")
}
