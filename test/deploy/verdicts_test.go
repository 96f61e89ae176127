package deploy_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	verdictHosts   = "targets: [host: w1, host: w2, host: d1]\n"
	verdictMarkers = "params: {release_marker: true, release_marker_dir: '$SITE/markers'}\n"
	verdictCopy    = `
    - copy: {dest: "$SITE/on-{{ inventory_hostname }}", content: "{{ manent_version }}"}`
)

func (s *site) reconciles(flags string, status int, want string) {
	s.Helper()
	var answer struct{ Hosts []struct{ State string } }
	s.json("reconcile shop prod "+flags, status, &answer)
	s.same("reconcile "+flags, fmt.Sprint(answer.Hosts), want)
}

func TestVerdictAfterAFailedDeploy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", verdictCopy+"\n    - {fail: {}, when: manent_version == '2'}")
	s.write("envconfig/shop/site/prod.yml", verdictHosts+verdictMarkers+"rollout: {maxUnavailable: 1}")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2)
	s.reconciles("", 2, "[{unknown} {in-sync} {in-sync}]")
	s.reconciles("--check", 2, "[{drifted} {in-sync} {in-sync}]")
	s.write("on-w1", "1")
	s.reconciles("--check", 0, "[{in-sync} {in-sync} {in-sync}]")
}

func TestVerdictOnAnIgnoredUnreachableHost(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", "    - debug:"+verdictCopy+"\n  ignore_unreachable: true")
	s.write("shop/hosts", "w1\nw2")
	s.write("shop/host_vars/w2.yml", "{ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}")
	s.write("envconfig/shop/site/prod.yml", "inventory: hosts")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0, "could not reach w2", "no task ran on 1 of its 2 targets")
	s.same("live", s.live(), "prod:1[w1]")
	s.reconciles("", 2, "[{in-sync} {unknown}]")
}

func TestVerdictOnAHostLostAfterItsFirstTask(t *testing.T) {
	t.Parallel()
	const lost = "    - ping:\n    - {ping: {}, ignore_unreachable: true, vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}}"
	for tasks, status := range map[string]int{lost: 2, lost + "\n    - ping:": 0} {
		s := newSite(t)
		s.project("shop", tasks)
		s.write("envconfig/shop/site/prod.yml", "targets: [host: w1]")
		s.run("deploy "+s.descriptor("shop", "prod", "1", ""), status)
	}
}

func TestVerdictOnARunWithoutRealTasks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		tasks  string
		status int
	}{
		"include":         {"    - {include_tasks: more.yml, tags: go}", 2},
		"looped include":  {"    - {include_tasks: more.yml, tags: go, loop: [1, 2]}", 2},
		"facts":           {"    - {setup: {gather_subset: min}, tags: always}\n    - {gather_facts: {gather_subset: min}, tags: always}", 2},
		"check mode":      {verdictCopy + "\n    - {ping: {}, when: false}\n    - {ping: {}, loop: [1]}\n  tags: go\n  check_mode: true", 2},
		"false condition": {"    - {ping: {}, when: false, tags: go}", 0},
		"skipped items":   {"    - {ping: {}, when: false, loop: [1], tags: go}", 0},
		"no items":        {"    - {ping: {}, loop: [], tags: go}", 0},
		"skipped include": {"    - {include_tasks: more.yml, when: false, tags: go}", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.project("shop", c.tasks)
			s.write("shop/more.yml", "- ping:")
			s.write("shop/ansible.cfg", "[tags]\nrun = go")
			s.write("envconfig/shop/site/prod.yml", "targets: [host: w1]\n"+verdictMarkers)
			for _, flags := range []string{" --dry-run", ""} {
				out := s.run("deploy "+s.descriptor("shop", "prod", "1", "")+flags, c.status)
				if strings.Contains(out, "ran no task") != (c.status != 0) {
					t.Error(out)
				}
			}
			if s.exists("markers") != (c.status == 0) {
				t.Error("the marker does not go with the verdict")
			}
		})
	}
}

func TestVerdictWhenCheckModeSkipsEveryTask(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", "    - {name: Install, shell: echo}\n    - {name: Start, command: echo, loop: [1, 2]}")
	s.write("envconfig/shop/site/prod.yml", "targets: [host: w1]")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.run("reconcile shop prod", 2, "w1  unknown", "could not be checked: Install, Start\n")
}

func TestVerdictOfLiveAfterAnAutomaticRollback(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", verdictCopy+"\n    - {fail: {}, when: \"inventory_hostname ~ manent_version in ['d12', 'w13']\"}")
	s.write("envconfig/shop/site/prod.yml", verdictHosts+"rollout: {maxUnavailable: 1}")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2)
	s.write("envconfig/shop/site/prod.yml", verdictHosts+"rollout: {maxUnavailable: 1, onFailure: rollback-all}")
	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 2, "back to 1")
	s.same("w1", s.read("on-w1"), "1")
	s.same("live", s.live(), "prod:2[d1]? prod:2[w2] prod:1[w1]")
}

func TestVerdictOfARollbackOfParams(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", `    - copy: {dest: $SITE/colour, content: "{{ colour }}"}`)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: w1]")
	first := s.descriptor("shop", "prod", "1", "deploy: {params: {var.colour: red}}")
	s.run("deploy "+first, 0)
	s.write("second", strings.NewReplacer("id: "+first, "id: second", "red", "blue").Replace(s.read(first)))
	s.run("deploy second", 0)
	s.run("rollback shop prod", 1, "give --to "+first)
	s.run("rollback shop prod --to "+first, 0)
	s.same("the colour", s.read("colour"), "red")
}
