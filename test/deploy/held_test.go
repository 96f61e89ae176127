package deploy_test

import "testing"

const planRequired = "governance: {rules: [{name: held, plan: required, approvals: {required: 1, allow_self: true}}]}"

func TestHeldToTheApprovedPlan(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("TOKEN=" + plantedSecret)
	s.settings(planRequired)
	s.project("shop", `
    - set_fact: {colour: "{{ lookup('file', '$SITE/colour') }}"}
    - copy: {dest: "$SITE/page-{{ inventory_hostname }}", content: "{{ manent_version }} {{ colour }} {{ hostvars.a.colour }}"}
      notify: restart
    - copy: {dest: "$SITE/where-{{ inventory_hostname }}", content: "{{ playbook_dir }} {{ lookup('password', 'db') }} {{ token | hash }}"}
    - {shell: echo green > $SITE/colour, when: manent_version == '3'}
  handlers:
    - {name: restart, shell: "echo {{ inventory_hostname }}={{ manent_version }} >> $SITE/log"}`)
	s.write("envconfig/shop/site/prod.yml", `
targets: [host: a, host: b]
rollout: {maxUnavailable: 1}
secrets: [{name: t, ref: "env:TOKEN"}]
params: {secret_var.token: t, release_marker: true, release_marker_dir: $SITE/markers}`)
	deploy := func(version string, meanwhile func(), status int, phrases ...string) {
		t.Helper()
		s.write("colour", "red")
		p := s.start("deploy", s.descriptor("shop", "prod", version, ""))
		p.says("fixpoint approve")
		meanwhile()
		s.run("approve shop-prod-"+version, 0, "page-b", "is held to this plan")
		p.wait(status, phrases...)
	}
	deploy("1", func() {}, 0)
	s.run("reconcile shop prod", 0)
	deploy("2", func() { s.write("page-b", "by hand") }, 2, "nothing was changed", "page-b is not as the plan found it")
	s.same("after a refusal", s.read("page-a"), "1 red red")
	deploy("3", func() {}, 2, "b stopped at a change outside the approved plan")
	s.same("the pages", s.read("page-a")+" / "+s.read("page-b"), "3 red red / by hand")
	s.same("restarts", s.read("log"), "a=1 b=1 a=3")
	s.hasNowhere("s3cret")

	s.project("shop", "    - fail: {msg: broken}")
	s.run("deploy "+s.descriptor("shop", "prod", "4", ""), 2, "the rule requires a plan", "broken")
	s.settings("governance: {rules: [{name: held, plan: required}]}")
	s.run("status", 1, "needs an approval before the start")
}

func TestHeldDeployGoesOnAfterAKillAndAPause(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.settings(planRequired)
	s.project("shop", `
    - {copy: {dest: "$SITE/page-{{ inventory_hostname }}", content: new}, notify: restart}
    - shell: test -e $SITE/reached || { touch $SITE/reached; sleep 80; }
  handlers:
    - {name: restart, shell: "echo {{ inventory_hostname }} >> $SITE/log"}`)
	s.write("envconfig/shop/site/prod.yml", threeHosts+"  approvalsBetween: [canary]")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	p.says("before the start: fixpoint approve")
	s.run("approve shop-prod-1", 0, "a, b, c")
	s.eventually("the canary is changed", func() bool { return s.exists("reached") })
	p.kill()
	p = s.start("deploy", "shop-prod-1")
	p.says("after the wave canary: fixpoint approve")
	s.run("approve shop-prod-1", 0, "targets   b, c")
	p.wait(0)
	s.same("restarts", s.read("log"), "a b c")
}
