package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRollbacksGoBackAndBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask+"    - {command: test ! -e $SITE/broken}")
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a]")
	for _, version := range []string{"1", "2", "3"} {
		s.run("deploy "+s.descriptor("shop", "prod", version, ""), 0)
	}
	s.write("log", "")
	s.write("broken", "")
	s.run("rollback shop prod", 2)
	s.same("live", s.live(), "prod:2[a]?")
	s.remove("broken")
	s.run("rollback shop prod", 0)
	s.run("rollback shop prod", 0)
	s.run("rollback shop prod", 1, "no earlier successful version")
	s.run("rollback shop prod --to 7", 1, "no successful deploy of 7")
	s.run("rollback shop prod --to 3", 0)
	s.same("runs", s.read("log"), "a=2 a=2 a=2 a=1 a=3")

	s.write("envconfig/shop/site/prod.yml", "targets: [host: b]\nparams: {release_marker: true, release_marker_dir: $SITE/markers}")
	s.run("reconcile shop prod", 2, "b  missing")
}

func TestPromote(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.settings("governance: {rules: [{name: tested, environments: [prod], requires: [test]}]}")
	s.project("shop", logTask+"    - shell: echo {{ image }}@{{ db }} >> $SITE/log")
	s.write("envconfig/shop/site/test.yml", "targets: [host: t]\nparams: {var.db: test}")
	s.write("envconfig/shop/site/prod.yml", "params: {var.db: prod, var.fail_on: c=2}"+threeHosts)
	s.run("promote shop test prod", 1, "nothing has been deployed")
	s.run("deploy "+s.descriptor("shop", "test", "1", "deploy: {params: {var.image: one}}"), 0)
	s.run("deploy "+s.descriptor("shop", "test", "2", "deploy: {params: {var.image: two}}"), 0)
	s.remove("shop")
	s.write("log", "")
	s.run("promote shop test prod --release 1", 0, "var.image=one")
	s.same("runs", s.read("log"), "a=1 one@prod b=1 one@prod c=1 one@prod")
	s.run("promote shop test prod", 2)
	s.same("live", s.live(), "prod:2[c]? prod:2[a b] test:2[t]")
	s.run("promote shop test nowhere", 1, "envconfig/shop/site/nowhere.yml does not exist")
	s.run("audit", 0, "the artifact of shop-test-1")
}

func TestApproversSeeWhatWillHappen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", `    - copy: {dest: "$SITE/page-{{ inventory_hostname }}", content: "{{ manent_version }}"}`)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a, host: b]\nparams: {var.colour: red}")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.settings("governance: {rules: [{name: all, approvals: {required: 1, allow_self: true}}]}")
	var waiting []*process
	for _, version := range []string{"2", "3"} {
		waiting = append(waiting, s.start("deploy", s.descriptor("shop", "prod", version, "")))
		waiting[len(waiting)-1].says("fixpoint approve")
	}
	s.run("status shop-prod-3", 0, "live      1, from shop-prod-1", "targets   a, b", "var.colour=red", "page-b")
	s.run("approve shop-prod-3 --review 0123", 1, "has moved on")
	s.run("approve shop-prod-3", 0, "page-b")
	waiting[1].wait(0)
	s.run("approve shop-prod-2", 0)
	waiting[0].wait(2, "it was overtaken: shop-prod-3")
	s.same("the page", s.read("page-a"), "3")
}

func TestLogs(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("TOKEN=" + plantedSecret)
	s.project("shop", `
    - {name: Tell, debug: {msg: "it is {{ token }}"}, loop: [x]}
    - {name: Wait, shell: "until test -e $SITE/go; do sleep 0.05; done"}
    - {name: Hide, debug: {msg: private}, no_log: true}
    - {name: Try, command: "false", ignore_errors: true}`)
	s.write("envconfig/shop/site/prod.yml", "{targets: [host: a], secrets: [{name: t, ref: 'env:TOKEN'}], params: {secret_var.token: t}}")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	p.says("Submitted")
	follower := s.start("logs", "shop-prod-1", "--follow")
	follower.says("a: Tell (item=x): it is ********")
	s.write("go", "")
	if out := follower.wait(0, "changed a: Wait", "ok      a: Hide\n", "ignored a: Try: "); out != s.run("logs shop-prod-1", 0) {
		t.Errorf("it followed:\n%s", out)
	}
	var answer struct {
		Lines []struct{ Where string }
		Done  bool
	}
	s.json("logs shop-prod-1", 0, &answer)
	s.same("the JSON", fmt.Sprint(answer), "{[{} {site.yml:5} {site.yml:6} {site.yml:7} {site.yml:8}] true}")
	p.wait(0)
	s.hasNowhere("s3cret")
}

func TestPruning(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a]")
	for _, version := range []string{"1", "2", "3", "4"} {
		s.project("shop", logTask+"# "+version)
		s.run("deploy "+s.descriptor("shop", "prod", version, ""), 0)
	}
	s.run("rollback shop prod", 0)
	s.run("deploy shop-prod-4 --dry-run", 0)
	s.run("prune", 0, "Removed 0 deploy(s)")
	s.settings("retention: {age: 1ns, versions: 2}")
	s.run("prune --dry-run", 0, "Would remove 2 deploy(s), 4 further log(s) and 1 artifact(s)")
	s.run("prune", 0, "shop-prod-1", "shop-prod-4.dry-run")
	if left, err := os.ReadDir(filepath.Join(s.dir, ".fixpoint", "artifacts")); len(left) != 3 {
		t.Error(left, err)
	}
	s.run("deploy shop-prod-1", 1, "has been pruned")
	s.same("a pruned log", s.run("logs shop-prod-3", 0), "")
	s.write("log", "")
	s.run("rollback shop prod", 0)
	s.run("deploy "+s.descriptor("shop", "prod", "5", "after: [shop-prod-1]"), 0)
	s.same("runs", s.read("log"), "a=2 a=5")
	if out := s.run("audit --verify", 0) + s.run("audit", 0, "shop-prod-1"); strings.Count(out, " prune ") != 1 {
		t.Error(out)
	}
}
