package deploy_test

import (
	"slices"
	"strings"
	"testing"
)

const failOnce = `
    - shell: test -e $SITE/tried || { touch $SITE/tried; exit 1; }
`

const handlers = `
  handlers:
    - {name: reload, shell: echo reload >> $SITE/log, notify: check}
    - {name: restart, listen: service, shell: echo restart >> $SITE/log}
    - {name: check, shell: echo check >> $SITE/log}
`

func TestWhatATryHasSetOffOutlastsIt(t *testing.T) {
	t.Parallel()
	const change = "\n    - {copy: {dest: $SITE/conf, content: new}, register: conf, notify: "
	for name, c := range map[string]struct {
		tasks, want string
		status      int
	}{
		"one that has run is not repeated": {tasks: change + "reload}\n    - meta: flush_handlers\n    - {copy: {dest: $SITE/other, content: x}, notify: service}" + failOnce, want: "reload check restart"},
		"a registered change":              {tasks: change + "[]}" + failOnce + "    - {shell: echo migrate >> $SITE/log, when: conf is changed}", want: "migrate"},
		"a task that is now skipped":       {tasks: "    - {stat: {path: $SITE/conf}, register: old}" + change + "service, when: not old.stat.exists}" + failOnce, want: "restart"},
		"an include that is now skipped":   {tasks: "    - {stat: {path: $SITE/conf}, register: old}\n    - {include_tasks: more.yml, when: not old.stat.exists}" + failOnce, want: "restart"},
		"a loop that failed half way": {want: "restart", tasks: `
    - shell: "{{ item }}"
      register: out
      changed_when: out.stdout == 'made'
      notify: service
      loop: ["mkdir $SITE/made && echo made; true", "test -e $SITE/tried || { touch $SITE/tried; exit 1; }"]`},
		"a host that now ends early":  {status: 2, tasks: "    - {stat: {path: $SITE/conf}, register: old}\n    - {meta: end_host, when: old.stat.exists}" + change + "service}" + failOnce},
		"a task that changed nothing": {tasks: "    - {file: {path: $SITE, state: directory}, notify: service}" + failOnce},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.project("shop", c.tasks+handlers)
			s.write("shop/more.yml", "- {copy: {dest: $SITE/conf, content: new}, notify: service}")
			out := s.run("deploy "+s.descriptor("shop", "prod", "1", "deploy: {targets: [host: a]}"), c.status, "trying again")
			s.same("handlers", s.read("log"), c.want)
			if c.status != 0 && !strings.Contains(out, "notified a handler at site.yml:6 on a") {
				t.Error(out)
			}
		})
	}
}

func TestHandlerOutlastsAFailedDeploy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const change = "    - {copy: {dest: $SITE/conf, content: new}, notify: service}\n"
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a]")
	s.project("shop", change+"    - fail:"+handlers)
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 2)
	s.project("shop", "    - ping:\n"+change+"    - meta: flush_handlers\n    - shell: echo test >> $SITE/log"+handlers)
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 0)
	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 0)
	s.same("runs", s.read("log"), "restart test test")
}

// The kill comes when the host has been changed, and before the worker has heard of it.
func TestHandlersAndPasswordsOutlastAKill(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", `
    - shell: echo {{ lookup('password', 'credentials/db chars=ascii_lowercase') | reverse }} >> $SITE/passwords
    - assert: {that: "lookup('file', 'credentials/db') == lookup('password', 'credentials/db')"}
    - shell: {cmd: "touch $SITE/changed; sleep 80", creates: $SITE/changed}
      notify: service`+handlers)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a, host: b]\nrollout: {maxUnavailable: 1}")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	s.eventually("the host is changed", func() bool { return s.exists("changed") || p.ended() })
	if !p.kill() {
		t.Fatal(p.text())
	}
	backwards := strings.TrimSpace(s.read("passwords"))
	password := []byte(backwards)
	slices.Reverse(password)
	s.hasNowhere(string(password))
	s.run("deploy shop-prod-1", 0)
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 0)
	s.same("handlers", s.read("log"), "restart")
	s.same("passwords", s.read("passwords"), strings.TrimSpace(strings.Repeat(backwards+" ", 5)))
	s.hasNowhere(string(password))

	s.write(".fixpoint/state.db.key", "another")
	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 2, "credentials/db was encrypted with another key")
}

const joinPlays = `
- hosts: role_leader
  gather_facts: false
  tasks:
    - {command: "echo {{ 'nekot-ni0j' | reverse }}", register: made, no_log: true}
    - set_fact: {peers: {count: 2, names: [a]}, odd: {1: one}}
- hosts: role_follower
  gather_facts: false
  tasks:
    - shell: echo {{ hostvars.a.made.stdout | default('none') | reverse }} {{ hostvars.a.peers.count + 1 }} >> $SITE/log
    - debug: {var: hostvars.a.made.stdout}
    - {debug: {msg: "{{ hostvars.a.odd | default('none') }}"}, when: manent_version == '2', ignore_errors: true}`

const leaderFirst = `
targets: [{host: a, labels: {role: leader}}, {host: b, labels: {role: follower}}]
rollout: {waves: [{name: first, select: role=leader}, {name: then, select: role=follower}]`

func TestVariablesOfEarlierBatchesOutlastAKill(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", "")
	s.write("shop/site.yml", joinPlays)
	s.write("envconfig/shop/site/prod.yml", leaderFirst+", approvalsBetween: [first]}")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", ""))
	p.says("fixpoint approve")
	p.kill()
	s.hasNowhere("j0in-token")
	s.run("approve shop-prod-1", 0)
	s.run("deploy shop-prod-1", 0)
	s.same("what the second batch saw", s.read("log"), "nekot-ni0j 3")
	s.write("envconfig/shop/site/prod.yml", leaderFirst+"}")
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2, "odd of a was set in another batch")
	s.run("deploy shop-prod-1 --plan", 0)
	s.hasNowhere("j0in-token")
}
