package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fixpoint/test/lab"
)

const threeHosts = `
targets: [{host: a, labels: {canary: true}}, {host: b}, {host: c}]
rollout:
  waves: [{name: canary, select: canary=true}, {name: rest, select: canary!=true}]
`

func TestExample(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.remove("fixpoint.yml")
	if err := os.CopyFS(s.dir, os.DirFS(filepath.Join(lab.Root(), "examples", "deploy"))); err != nil {
		t.Fatal(err)
	}
	const environment = "envconfig/hello/site/demo.yml"
	s.write(environment, strings.Replace(s.read(environment), "/tmp/fixpoint-example", "$SITE/out", 1))
	s.run("deploy deploy.yml", 0, "stage 3 of 3")
	s.same("the page", s.read("out/web3/index.html"), "<p>Hello from web3, version 1.0.0</p>")
	s.run("reconcile hello demo", 0)
	s.write("out/web2/index.html", "edited")
	s.run("reconcile hello demo", 2, "web2  drifted  these tasks would change it: Write the page", "web3  in-sync")
	s.run("deploy deploy.yml --dry-run", 0, "would change: Write the page")
	s.run("deploy deploy.yml --plan", 0, "web1: nothing to do", "out/web2/index.html")
	s.same("after dry runs", s.read("out/web2/index.html"), "edited")
}

func TestOnFailure(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]struct{ status, log string }{
		"stop":          {"failed", "a=2 b=2 c=2 c=2"},
		"rollback-wave": {"failed", "a=2 b=2 c=2 c=2 c=1 b=1"},
		"rollback-all":  {"rolled-back", "a=2 b=2 c=2 c=2 c=1 b=1 a=1"},
	} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.project("shop", logTask)
			s.write("envconfig/shop/site/prod.yml", "params: {var.fail_on: c=2}"+threeHosts+"  onFailure: "+policy)
			s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
			s.write("log", "")
			s.write("shop/new", "the source no longer has version 1")
			s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2, "c: ok=1 changed=1 unreachable=0 failed=1", "trying again", "site.yml:6")
			s.run("deploy shop-prod-2", 2, "is not repeated")
			s.same("status", s.status("shop-prod-2").Status, want.status)
			s.same("runs", s.read("log"), want.log)
			s.write("log", "")
			if policy == "stop" {
				s.run("rollback shop prod", 0)
				s.same("a manual rollback", s.read("log"), "a=1 b=1 c=1")
			}
		})
	}
}

func TestRollbackPlaybook(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("shop/undo.yml", "- {hosts: all, gather_facts: false, tasks: [shell: 'echo undo-{{ inventory_hostname }} >> $SITE/log']}")
	s.write("envconfig/shop/site/prod.yml", "params: {var.fail_on: b=1, rollback_playbook: undo.yml, release_marker: true, release_marker_dir: $SITE/markers}"+threeHosts+"  onFailure: rollback-all")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 2, "rolled 2 batch(es) back with undo.yml")
	s.same("runs", s.read("log"), "a=1 b=1 b=1 undo-b undo-a")
	s.same("the marker", s.read("markers/shop/site/prod.json"), "")
}

func TestMistakesAreNotRetried(t *testing.T) {
	t.Parallel()
	for name, tasks := range map[string]string{
		"syntax":        "    - debug: [",
		"imported role": "    - import_role: {name: absent}",
		"included role": "    - include_role: {name: absent}",
		"option":        "    - file: {path: $SITE/x, onwer: me}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.project("shop", tasks)
			if out := s.run("deploy "+s.descriptor("shop", "prod", "1", "deploy: {targets: [host: a]}"), 2, "site.yml:"); strings.Contains(out, "trying again") {
				t.Error(out)
			}
		})
	}
}

func TestRunHasItsOwnWorld(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.env = append(s.env, "LEAK=1", "ANSIBLE_SKIP_TAGS=wanted", "TZ=UTC")
	s.project("shop", `
    - shell: env | cut -d= -f1 | sort | grep -vx 'PWD\|OLDPWD\|SHLVL\|_' > $SITE/env; test "$HOME" != $SITE
      vars: {ansible_python_interpreter: /usr/bin/python3}
      tags: wanted
    - copy:
        dest: $SITE/seen
        content: "{{ lookup('env', 'LEAK') }}|{{ group_names | join(',') }}|{{ groups.all | join }}|{{ sum }}|{{ ansible_forks }}|{{ from_role }}"
      run_once: true
      tags: wanted
    - fail:
`)
	s.write("shop/site.yml", strings.Replace(s.read("shop/site.yml"), "  tasks:", "  roles: [extra]\n  tasks:", 1))
	s.write("extra/defaults/main.yml", "from_role: installed")
	s.write("extra/meta/main.yml", "dependencies: []")
	if out, err := exec.Command("tar", "-C", s.dir, "-czf", s.dir+"/extra.tar.gz", "extra").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	s.write("shop/requirements.yml", "- {name: extra, src: 'file://$SITE/extra.tar.gz'}")
	s.run("deploy "+s.descriptor("shop", "prod", "1", `
deploy:
  targets: [host: a, {host: b, labels: {az: eu-1a}}]
  params: {tags: wanted, forks: 7, var.sum: "{{ 1 + 1 }}", galaxy: install}
rollout: {maxUnavailable: 1}`), 0)
	s.same("variables", s.read("env"), "HOME PATH TMPDIR TZ")
	s.same("what the last batch saw", s.read("seen"), "|az_eu_1a|ab|2|7|installed")
}

func TestHealthGateAndPostTest(t *testing.T) {
	t.Parallel()
	var broken atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == broken.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", threeHosts+fmt.Sprintf("  health: {probes: [url: '%s/{host}']}", server.URL))
	postTest := fmt.Sprintf("postTest: {http: [url: '%s/all']}", server.URL)
	broken.Store("/a")
	s.run("deploy "+s.descriptor("shop", "prod", "1", postTest), 2, "the health gate of canary failed", "answered 503")
	broken.Store("/all")
	s.run("deploy "+s.descriptor("shop", "prod", "2", postTest), 2, "batch canary#1: the post-test failed")
	s.same("runs", s.read("log"), "a=1 a=2")
}

func TestOneDeployAtATimeAndCancel(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask+"    - {command: sleep 80, when: manent_version == '1'}")
	s.write("envconfig/shop/site/prod.yml", threeHosts)
	first := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	s.eventually("the first is on a host", func() bool { return s.read("log") != "" })
	s.run("deploy --detach "+s.descriptor("shop", "prod", "2", ""), 0)
	s.eventually("the second waits", func() bool { return s.status("shop-prod-2").Status == "waiting" })
	s.same("runs", s.read("log"), "a=1")
	s.run("cancel shop-prod-1", 0, "cancelled")
	first.wait(2, "cancelled: by")
	s.eventually("the detached worker has ended", func() bool {
		workers, _ := os.ReadDir(filepath.Join(s.dir, ".fixpoint", "runs"))
		return len(workers) == 0
	})
	s.same("status", s.status("shop-prod-2").Status, "succeeded")
	s.same("runs", s.read("log"), "a=1 a=2 b=2 c=2")
}

func TestInterruptedDeployKeepsItsFirstReading(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", threeHosts+"  approvalsBetween: [canary]")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	p.says("fixpoint approve")
	_ = p.command.Process.Signal(os.Interrupt)
	p.wait(99, "is paused")
	s.write("envconfig/shop/site/prod.yml", "targets: [host: other]")
	s.run("approve shop-prod-1", 0)
	s.run("deploy shop-prod-1", 0, "Resuming")
	s.same("runs", s.read("log"), "a=1 b=1 c=1")
	s.write("shop-prod-1", strings.Replace(s.read("shop-prod-1"), "version: 1", "version: 2", 1))
	s.run("deploy shop-prod-1", 1, "is taken")
}

func TestFirstDeploysStartTogether(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	var all []*process
	for n := range 4 {
		all = append(all, s.start("deploy", s.descriptor("shop", fmt.Sprint("e", n), "1", "deploy: {targets: [host: a]}")))
	}
	for _, p := range all {
		p.wait(0)
	}
	s.same("runs", s.read("log"), "a=1 a=1 a=1 a=1")
}
