package deploy_test

import (
	"fmt"
	"testing"
)

func (s *site) release(id, onFailure, failOn string) {
	s.project("infra", logTask+`    - set_stats: {data: {vms: ["{{ inventory_hostname }}-vm"], db: "{% raw %}{{ 7 * 7 }}{% endraw %}"}, aggregate: false}`)
	s.project("app", "    - shell: echo {{ db | quote }} > $SITE/db"+logTask)
	s.project("docs", logTask)
	s.write("tf.json", `{"hosts": {"sensitive": false, "value": [{"host": "x", "labels": {"n": 1}}, "y"]}}`)
	head := "apiVersion: manent/v1\nenvironment: prod\napplication: %s\nartifact: {type: ansible, name: site, version: %s, source: ../%[1]s}\n"
	s.write("parts/infra.yml", fmt.Sprintf(head, "infra", id)+`
imports: {tf: {terraform: tf.json}}
deploy: {targetsFrom: [{import: tf, export: hosts}]}
rollout: {maxUnavailable: 1}
exports: {vms: {from: deploy.vms, format: targets}, db: {from: deploy.db, pattern: ".+"}}`)
	s.write("parts/app.yml", fmt.Sprintf(head, "app", id)+`
imports: {infra: {deployment: infra}}
rollout: {maxUnavailable: 1}
deploy:
  targetsFrom: [{import: infra, export: vms}]
  paramsFrom: {var.db: {import: infra, export: db}}
  params: {var.fail_on: "`+failOn+`"}`)
	s.write("parts/docs.yml", fmt.Sprintf(head, "docs", id)+"deploy: {targets: [host: z]}")
	s.write("release.yml", fmt.Sprintf(`
apiVersion: manent/v1
kind: Release
id: %s
onFailure: %s
deploys:
  - {name: docs, file: parts/docs.yml, after: [app]}
  - {name: app, file: parts/app.yml, after: [infra]}
  - {name: infra, file: parts/infra.yml}`, id, onFailure))
	s.write("log", "")
}

func TestComposedRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.release("r1", "stop", "")
	s.run("deploy release.yml --dry-run", 0, "only known once its deploy has really run")
	s.run("deploy release.yml", 0)
	s.same("runs", s.read("log"), "x=r1 y=r1 x-vm=r1 y-vm=r1 z=r1")
	s.same("the imported param, which is no template", s.read("db"), "{{ 7 * 7 }}")
	s.same("the export", s.status("r1.infra").Exports["vms"], `["x-vm","y-vm"]`)

	s.release("r2", "rollback", "x-vm=r2")
	s.run("deploy release.yml", 2, "r2.app failed", "r2.docs skipped")
	s.same("runs", s.read("log"), "x=r2 y=r2 x-vm=r2 x-vm=r2 y=r1 x=r1")
	s.same("status", s.status("r2.infra").Status, "rolled-back")

	s.write("log", "")
	s.run("deploy "+s.descriptor("docs", "prod", "3", "imports: {i: {current: {application: infra}}}\ndeploy: {targetsFrom: [{import: i, export: vms}]}\nrollout: {maxUnavailable: 50%}"), 0)
	s.same("runs", s.read("log"), "x-vm=3 y-vm=3")
	s.run("deploy "+s.descriptor("docs", "prod", "4", "after: [absent]\nafterTimeout: 1ms\ndeploy: {targets: [host: z]}"), 2, "gave up after 1ms")
}

func TestReleaseOnFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.settings("governance: {rules: [{name: ask, environments: [slow], approvals: {required: 1, allow_self: true}}]}")
	s.project("shop", logTask)
	release := func(onFailure string) *process {
		bad := s.descriptor("shop", "bad", onFailure, "deploy: {targets: [host: a], params: {var.fail_on: a="+onFailure+"}}")
		slow := s.descriptor("shop", "slow", onFailure, "deploy: {targets: [host: b]}")
		s.write("release.yml", fmt.Sprintf("{apiVersion: manent/v1, kind: Release, id: %s, onFailure: %[1]s, deploys: [{name: a, file: %s}, {name: b, file: %s}]}", onFailure, bad, slow))
		return s.start("deploy", "release.yml")
	}
	release("stop").wait(2, "shop-slow-stop skipped")
	p := release("continue")
	p.says("[shop-bad-continue] failed")
	p.says("fixpoint approve")
	s.run("approve shop-slow-continue", 0)
	p.wait(2)
	s.same("runs", s.read("log"), "a=stop a=stop a=continue a=continue b=continue")
}
