package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tool runs another program in the site.
func (s *site) tool(program, line string) string {
	s.Helper()
	other := *s
	other.binary = program
	return strings.TrimSpace(other.run(line, 0))
}

func (s *site) remove(name string) {
	s.Helper()
	if err := os.RemoveAll(filepath.Join(s.dir, name)); err != nil {
		s.Fatal(err)
	}
}

// live returns each version that `status --live` shows, with its hosts.
func (s *site) live() (text string) {
	s.Helper()
	var answer struct {
		Live []struct {
			Environment string
			Parts       []struct {
				Artifact  struct{ Version string }
				Hosts     []string
				Uncertain bool
			}
		}
	}
	s.json("status --live", 0, &answer)
	for _, place := range answer.Live {
		for _, part := range place.Parts {
			text += fmt.Sprint(" ", place.Environment, ":", part.Artifact.Version, part.Hosts)
			if part.Uncertain {
				text += "?"
			}
		}
	}
	return text
}

func TestProjectWithItsOwnInventory(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("shop/ansible.cfg", "[defaults]\ninventory = inventory\nroles_path = lib/roles\n[tags]\nskip = never_here")
	s.write("shop/lib/roles/web/tasks/main.yml", `
- shell: echo {{ inventory_hostname }}={{ release }}{{ mark | default('') }} >> $SITE/log
- {fail: {}, tags: never_here}`)
	s.write("shop/site.yml", `
- {hosts: localhost, gather_facts: false, tasks: [shell: echo -n . >> $SITE/local]}
- {hosts: web, gather_facts: false, roles: [web]}
- hosts: lb
  gather_facts: false
  tasks:
    - copy:
        dest: $SITE/backends
        content: "{{ groups.web | join(',') }} {{ groups.web | map('extract', hostvars, 'ansible_system') | unique | join }} {{ ansible_limit }}"`)
	release := func(version, hosts string) {
		s.write("shop/inventory/hosts", "[web]\n"+hosts+"\n[lb]\nlb1\n[db]\ndb1\n[all:vars]\nansible_connection=local")
		s.write("shop/inventory/group_vars/web.yml", "release: "+version)
		s.write("log", "")
	}
	s.write("envconfig/shop/site/prod.yml", `
inventory: inventory
params: {release_marker: true, release_marker_dir: $SITE/markers}
rollout: {waves: [{name: canary, select: "group=web, canary=true"}, {name: web, select: "group=web, canary!=true"}, {name: rest, select: group!=web}]}`)
	release("1", "old\nweb1 canary=true")
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0, "4 batch(es)", "ran no task on db1", "no task ran on 1 of its 4 targets")
	s.same("runs", s.read("log"), "web1=1 old=1")
	s.same("the balancer", s.read("backends"), "old,web1 Linux lb1")
	s.same("plays on localhost", s.read("local"), "....")
	s.same("live", s.live(), "prod:1[web1 old lb1]")
	if out := s.run("reconcile shop prod", 0); strings.Contains(out, "db1") {
		t.Error(out)
	}

	// An older version keeps its own variables, and goes to the hosts that there are now.
	release("2", "web1 canary=true\nnew")
	s.write("shop/host_vars/new.yml", "mark: +")
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 0)
	s.run("rollback shop prod", 0)
	s.same("runs", s.read("log"), "web1=2 new=2+ web1=1 new=1+")
	s.same("the balancer", s.read("backends"), "web1,new Linux lb1")
	s.run("reconcile shop prod", 0, "new")

	s.write("envconfig/shop/site/prod.yml", "inventory: absent")
	s.run("deploy "+s.descriptor("shop", "prod", "3", ""), 1, "prod.yml:1:1: the inventory absent is neither")
	s.write("envconfig/shop/site/hosts.ini", "[web]\nx\ny\n[web:vars]\nansible_connection=local\nrelease=3")
	s.write("envconfig/shop/site/prod.yml", "{inventory: hosts.ini, limit: y}")
	s.write("log", "")
	s.run("deploy shop-prod-3", 0, "1 host(s)")
	s.same("runs", s.read("log"), "y=3")
}

func TestFactsOfAHostThatIsDownFailTheBatch(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("shop/site.yml", `[{hosts: a, gather_facts: false, tasks: [{debug: {msg: "{{ hostvars.b.ansible_system | default('') }}"}, ignore_errors: true}]}]`)
	s.run("deploy "+s.descriptor("shop", "prod", "1", `rollout: {maxUnavailable: 1}
deploy: {targets: [{name: a, host: localhost}, {name: b, host: 127.0.0.1, vars: {ansible_ssh_executable: "false"}}]}`), 2, "the facts of b, which is outside this batch, cannot be gathered")
}

func TestTargetsWithNamesGroupsAndVariables(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("shop/site.yml", `[{hosts: web, gather_facts: false, tasks: [shell: "echo {{ inventory_hostname }} {{ ports[1] + 1 }} {{ on_ | type_debug }} {{ who }} >> $SITE/log"]}]`)
	s.write("envconfig/shop/site/prod.yml", `
targets:
  - {name: a, host: localhost, groups: [web], vars: &vars {ports: [80, 443], on_: yes, who: "{{ ansible_host }}"}}
  - {name: b, host: localhost, groups: [web, canary], vars: {<<: *vars, on_: "yes"}}
rollout: {waves: [{name: one, select: group=canary}, {name: two, select: "group notin (canary)"}]}`)
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
	s.same("runs", s.read("log"), "b 444 str localhost a 444 bool localhost")
}

func TestSettingsOutsideTheArtifact(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("shop/ansible.cfg", `[defaults]
roles_path = roles:../../shared:/etc/ansible/roles
vault_password_file = ~/.vault_pass
local_tmp = ~/.ansible/tmp
fact_caching = jsonfile
fact_caching_connection = $SITE/facts
[ssh_connection]
ssh_args = -o UserKnownHostsFile=/dev/null -F /etc/ssh/other`)
	out := s.run("deploy "+s.descriptor("shop", "prod", "1", "deploy: {targets: [host: a]}"), 1, "4 mistakes",
		"ansible.cfg:2: roles_path names ../../shared,", "ansible.cfg:3: vault_password_file names ~/.vault_pass", "ansible.cfg:6: fact_caching_connection", "ssh_args names /etc/ssh/other")
	if strings.Contains(out, ".fixpoint") {
		t.Error(out)
	}
	s.with("PASS=opensesame").run("deploy "+s.descriptor("shop", "prod", "1", `secrets: [{name: v, ref: "env:PASS"}]
deploy: {targets: [host: a], params: {vault_password_secret: v, ignore_settings: "roles_path, fact_caching, fact_caching_connection, ssh_args"}}`), 0)
	s.same("runs", s.read("log"), "a=1")
}

func TestGitSource(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	s.project("repo", "    - shell: echo {{ lookup('file', 'link') }} >> $SITE/log")
	s.tool("ln", "-s release repo/link")
	s.tool("git", "init -q -b main repo")
	commit := func(text string) string {
		s.write("repo/release", text)
		s.tool("git", "-C repo add .")
		s.tool("git", "-C repo commit -qm "+text)
		return s.tool("git", "-C repo rev-parse HEAD")
	}
	first := commit("one")
	s.tool("git", "-C repo tag -a v1 -m v1")
	commit("two")
	s.write("repo/release", "not committed")
	deploy := func(revision string, status int, phrases ...string) {
		t.Helper()
		s.write("d.yml", "{apiVersion: manent/v1, application: shop, environment: prod, deploy: {targets: [host: a]}, "+
			"artifact: {type: ansible, name: site, source: git+file://$SITE/repo, revision: '"+revision+"'}}")
		s.run("deploy d.yml", status, phrases...)
	}
	deploy("v1", 0, first[:12])
	deploy(first[:8], 0, first[:12])
	deploy("main", 0)
	deploy("absent", 1, "has no revision absent")
	deploy("--upload-pack=x", 1, "must be a branch")

	// Without its cached copy, a rollback fetches the commit, wherever the tag has gone.
	s.tool("git", "-C repo tag -f v1")
	s.remove(".fixpoint/artifacts")
	s.run("rollback shop prod", 0)
	s.same("runs", s.read("log"), "one one two one")
}

func TestDownloadLogsIn(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("TOKEN=t0ken-for-downloads")
	s.project("shop", logTask)
	s.run("pack shop", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		loggedIn := r.Header.Get("Private-Token") == "t0ken-for-downloads"
		switch {
		case r.URL.Path == "/public/shop.tgz" && !loggedIn:
			http.ServeFile(w, r, filepath.Join(s.dir, "shop.tgz"))
		case r.URL.Path == "/releases/shop.tgz" && loggedIn:
			http.Redirect(w, r, "/public/shop.tgz", http.StatusFound)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	deploy := func(path string, status int, phrases ...string) {
		t.Helper()
		s.write("d.yml", "{apiVersion: manent/v1, application: shop, environment: prod, deploy: {targets: [host: a]}, "+
			"artifact: {type: ansible, name: site, version: 1, source: '"+server.URL+path+"'}}")
		s.run("deploy d.yml", status, phrases...)
	}
	deploy("/releases/shop.tgz", 1, "give it a login")
	s.settings("artifacts: {allow_unlisted: false, sources: [{prefix: '" + server.URL + "/releases/', auth: {type: header, header: Private-Token, secret_ref: 'env:TOKEN'}}]}")
	deploy("/releases/../public/shop.tgz", 1, "is under no prefix")
	deploy("/releases-old/shop.tgz", 1, "is under no prefix")
	deploy("/releases/shop.tgz", 0)
	s.same("runs", s.read("log"), "a=1")
	s.hasNowhere("t0ken")
}

func TestFromAnyFolder(t *testing.T) {
	t.Parallel()
	outside := newSite(t)
	outside.remove("fixpoint.yml")
	s := *outside
	s.dir = filepath.Join(outside.dir, "top")
	s.settings("governance: {freezes: [{name: sale, environments: [prod], from: 2001-01-01, to: 2999-01-01}]}")
	s.project("shop", logTask)
	s.write("envconfig/shop/site/test.yml", "targets: [host: a]")
	inner := s
	inner.dir = filepath.Join(s.dir, "shop", "group_vars")
	inner.run("deploy ../../"+s.descriptor("shop", "test", "1", ""), 0)
	s.run("status shop-test-1", 0, "succeeded")
	inner.run("reconcile shop test", 2, "from shop-test-1", "could not be checked")
	outside.run("deploy top/"+s.descriptor("shop", "prod", "1", "deploy: {targets: [host: a]}"), 1, "the freeze sale")
}

func TestGitOverHTTPWithASubmodule(t *testing.T) {
	t.Parallel()
	s := newSite(t).with("GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com", "TOKEN=t0ken-for-git")
	s.write("team/role/tasks/main.yml", "- shell: echo from the submodule >> $SITE/log")
	s.project("team/shop", "    - import_role: {name: web}")
	for _, line := range []string{"init -q team/role", "-C team/role add .", "-C team/role commit -qm role", "init -q team/shop",
		"-C team/shop -c protocol.file.allow=always submodule add -q ../role roles/web", "-C team/shop add .", "-C team/shop commit -qm shop"} {
		s.tool("git", line)
	}
	backend := &cgi.Handler{Path: s.tool("git", "--exec-path") + "/git-http-backend", Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ci" || password != "t0ken-for-git" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	s.write("d.yml", "{apiVersion: manent/v1, application: shop, environment: prod, deploy: {targets: [host: a]}, "+
		"artifact: {type: ansible, name: site, source: 'git+"+server.URL+"/team/shop'}}")
	s.run("deploy d.yml", 1, "git fetch")
	s.settings("artifacts: {sources: [{prefix: '" + server.URL + "/team', auth: {type: basic, username: ci, secret_ref: 'env:TOKEN'}}]}")
	s.run("deploy d.yml", 0)
	s.same("runs", s.read("log"), "from the submodule")
	s.hasNowhere("t0ken")
}
