//go:build lab

package deploy_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

const servicePlaybook = `
- hosts: all
  gather_facts: false
  tasks:
    - shell: date +%s%N > /srv/down-{{ manent_version }}; sleep 0.5
    - copy: {dest: /srv/version, content: "{{ manent_version }}"}
    - command: test {{ manent_version }} != 3
    - shell: date +%s%N > /srv/up-{{ manent_version }}
    - set_stats:
        data: {vms: [{host: "{{ inventory_hostname }}", user: deploy}]}
      when: "'az_b' in group_names"
    - set_stats: {data: {address: "db-{{ manent_version }}"}, aggregate: false}
`

func TestSixHostsInTwoZones(t *testing.T) {
	hosts := lab.Up(t, 6, "--light")
	t.Run("rollouts", func(t *testing.T) { checkRollouts(t, hosts) })
	t.Run("verify", func(t *testing.T) { checkVerifyGate(t, hosts) })
}

func checkRollouts(t *testing.T, hosts *lab.Lab) {
	s := newSite(t)
	s.settings("known_hosts: " + hosts.File("known_hosts"))
	login := "secrets: [{name: key, ref: 'file:" + hosts.Key() + "'}]\n"
	targets := "targets:\n"
	for n := 1; n <= 6; n++ {
		targets += fmt.Sprintf("  - {host: %s, user: deploy, labels: {az: %c, canary: %v}}\n", hosts.Address(t, n), "ab"[(n-1)/3], n == 1)
	}
	environment := login + targets + `
params: {ssh_key_secret: key, become: true, release_marker: true}
exports: {vms: {from: deploy.vms, format: targets}, address: {from: deploy.address, pattern: 'db-\d'}}
`
	s.write("envconfig/shop/site/prod.yml", environment)
	s.write("project/site.yml", servicePlaybook)
	var packed struct{ SHA256 string }
	s.json("pack project -o shop", 0, &packed)
	onHosts := func(script string) (answers string) {
		for n := 1; n <= 6; n++ {
			answers += hosts.Sh(t, n, script) + " "
		}
		return answers
	}
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0, "1 batch(es)")
	s.same("after v1", onHosts("cat /srv/version"), "1 1 1 1 1 1")

	s.write("envconfig/shop/site/prod.yml", environment+`
rollout:
  waves: [{name: canary, select: canary=true}, {name: rest, select: canary=false, by: az}]
  maxUnavailable: 2
  approvalsBetween: [canary]
  onFailure: rollback-all`)
	p := s.start("deploy", s.descriptor("shop", "prod", "2", ""))
	p.says("fixpoint approve shop-prod-2")
	s.same("at the pause", onHosts("cat /srv/version"), "2 1 1 1 1 1")
	s.run("approve shop-prod-2", 0)
	p.wait(0, "approved by")
	s.same("after v2", onHosts("cat /srv/version"), "2 2 2 2 2 2")
	s.same("most hosts down at once", fmt.Sprint(mostAtOnce(strings.Fields(onHosts("cat /srv/down-2 /srv/up-2")))), "2")

	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 2, "batch canary#1: the playbook failed", "rolled 1 batch(es) back to 2")
	s.same("hosts that v3 reached", onHosts("ls /srv | grep -c down-3; true"), "1 0 0 0 0 0")
	s.same("after v3", onHosts("cat /srv/version"), "2 2 2 2 2 2")
	const marker = "/var/lib/manent/releases/shop/site/prod.json"
	s.same("the marker", hosts.Sh(t, 1, "stat -c %a "+marker+"; cat "+marker), `644 {"version":"2","deployment":"shop-prod-2","sha256":"`+packed.SHA256+`"}`)

	reconcile := func(flags string, status int, want string) {
		t.Helper()
		var answer struct{ Hosts []struct{ State string } }
		s.json("reconcile shop prod "+flags, status, &answer)
		s.same("reconcile "+flags, fmt.Sprint(answer.Hosts), want)
	}
	reconcile("", 0, "[{in-sync} {in-sync} {in-sync} {in-sync} {in-sync} {in-sync}]")
	hosts.Sh(t, 2, `sed -i 's/"2"/"1"/' `+marker)
	hosts.Sh(t, 3, "rm "+marker)
	hosts.Sh(t, 4, "echo by hand > /srv/version")
	hosts.Sh(t, 5, "echo garbage > "+marker)
	reconcile("", 2, "[{in-sync} {drifted} {missing} {in-sync} {unknown} {in-sync}]")
	reconcile("--check", 2, "[{in-sync} {drifted} {missing} {drifted} {unknown} {in-sync}]")

	s.write("client/site.yml", `[{hosts: all, gather_facts: false, tasks: [copy: {dest: /tmp/db, content: "{{ db }}"}]}]`)
	client := login + `
after: [shop-prod-2]
imports: {shop: {deployment: shop-prod-2}}
deploy:
  params: {ssh_key_secret: key}
  targetsFrom: [{import: shop, export: vms}]
  paramsFrom: {var.db: {import: shop, export: address}}`
	s.run("deploy "+s.descriptor("client", "prod", "1", client), 0)
	s.same("the chain", onHosts("cat /tmp/db 2>/dev/null || echo -"), "- - - db-2 db-2 db-2")
	s.run("audit --verify", 0)

	s.settings("known_hosts: none")
	s.run("deploy "+s.descriptor("client", "prod", "2", client), 2, "unreachable=1", "Host key verification failed")
	s.settings("known_hosts: none\ninsecure_ignore_host_key: true")
	s.run("deploy "+s.descriptor("client", "prod", "3", client), 0)
	s.hasNowhere("PRIVATE KEY")
}

func checkVerifyGate(t *testing.T, hosts *lab.Lab) {
	s := newSite(t)
	s.settings("known_hosts: " + hosts.File("known_hosts"))
	s.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
secrets: [{name: key, ref: 'file:%s'}]
params: {ssh_key_secret: key, release_marker: true, release_marker_dir: /srv/markers}
targets: [{host: %s, user: root, labels: {canary: true}}, {host: %s, user: root}]
rollout: {waves: [{name: canary, select: canary=true, verify: true}, {name: rest, select: canary!=true}]}`, hosts.Key(), hosts.Address(t, 1), hosts.Address(t, 2)))
	const head = "- hosts: all\n  gather_facts: false\n  tasks:\n"
	s.write("shop/site.yml", head+"    - lineinfile: {path: /etc/shop.conf, line: port=80, create: true}")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0, hosts.Address(t, 1)+": ok=1 changed=1")
	s.write("shop/site.yml", head+"    - {shell: echo port=80 >> /etc/shop.conf, changed_when: false}")
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2, "not idempotent", "site.yml:4")
	s.same("lines on the canary and the other host", hosts.Sh(t, 1, "wc -l </etc/shop.conf")+" "+hosts.Sh(t, 2, "wc -l </etc/shop.conf"), "3 1")
	s.run("reconcile shop prod", 2, hosts.Address(t, 1)+"  unknown", hosts.Address(t, 2)+"  in-sync")
}

// mostAtOnce takes pairs of start and end times.
func mostAtOnce(texts []string) (most int) {
	times := make([]int64, len(texts))
	for i, text := range texts {
		times[i], _ = strconv.ParseInt(text, 10, 64)
	}
	for i := 0; i < len(times); i += 2 {
		count := 0
		for j := 0; j < len(times); j += 2 {
			if times[j] <= times[i] && times[i] < times[j+1] {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}
