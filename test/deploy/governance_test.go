package deploy_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

func TestGovernance(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	const target = "deploy: {targets: [host: a]}\n"
	s.settings(`
governance:
  rules:
    - {name: careful, environments: [prod], requires: [test], approvals: {required: 1}}
    - {name: hasty, environments: [late], approvals: {required: 1, timeout: 1ms}}
  freezes:
    - {name: always, environments: [cold], cron: "* * * * *", duration: 1h}
    - {name: granite, environments: [ice], hard: true, from: 2001-01-01, to: 2999-01-01}`)
	s.run("deploy "+s.descriptor("shop", "prod", "1", target), 1, "has succeeded in test")
	s.run("deploy "+s.descriptor("shop", "test", "1", target), 0)
	p := s.start("deploy", "shop-prod-1")
	p.says("fixpoint approve")
	s.run("approve shop-prod-1", 1, "allow_self")
	s.run("reject shop-prod-1 --comment no", 0)
	p.wait(2, "rejected by")
	s.run("deploy "+s.descriptor("shop", "late", "2", target), 2, "not approved within")
	s.run("deploy "+s.descriptor("shop", "cold", "3", target), 1, "the freeze always")
	s.run("deploy shop-cold-3 --dry-run", 0)
	s.run("deploy shop-cold-3 --freeze-override outage", 0)
	s.run("deploy "+s.descriptor("shop", "ice", "4", target+"freezeOverride: outage"), 1, "the hard freeze granite")
	s.same("runs", s.read("log"), "a=1 a=3")

	s.run("audit", 0, "denied", "freeze override: outage")
	s.run("audit --verify", 0, "is whole")
	state := filepath.Join(s.dir, ".fixpoint", "state.db")
	if info, err := os.Stat(state); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the state is not private: %v, %v", info, err)
	}
	db, err := sql.Open("sqlite", state)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE fixpoint_audit SET line = replace(line, 'denied', 'success')`); err != nil {
		t.Fatal(err)
	}
	s.run("audit --verify", 1, "audit record 1 does not match")
	if _, err := db.Exec(`INSERT INTO fixpoint_schema VALUES (99)`); err != nil {
		t.Fatal(err)
	}
	s.run("status", 1, "version 99", "upgrade fixpoint")
}

func TestRegionalFreezePauses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.settings("governance: {freezes: [{name: sale, regions: [us], from: 2001-01-01, to: 2999-01-01}]}")
	p := s.start("deploy", s.descriptor("shop", "prod", "1", `
deploy: {targets: [{host: a, labels: {region: eu}}, {host: b, labels: {region: us}}]}
rollout: {waves: [{name: all, by: region}]}`))
	p.says("the freeze sale holds back the stage all/us")
	s.same("runs", s.read("log"), "a=1")
	s.settings("")
	p.wait(0)
	s.same("runs", s.read("log"), "a=1 b=1")
}

func TestAllMistakesAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", "params: {forks: 0}\ntenancy: {}\ntargets: [host: a]\nrollout: {waves: [{name: none, select: x=y}]}")
	id := s.descriptor("shop", "prod", "1", "tenants: {}\nrolout: {}")
	s.write(id, strings.Replace(s.read(id), "source:", "sha256: "+strings.Repeat("a", 64)+", source:", 1))
	s.run("deploy "+id, 1, "prod.yml:1:10: the param forks", "prod.yml:2:1: tenancy is not supported", "prod.yml:3:11: a is in no wave", "prod.yml:4:19: the wave none",
		"shop-prod-1:5:", "wrong checksum", "shop-prod-1:6:1: tenants is not supported", `shop-prod-1:7:1: unknown field rolout (did you mean "rollout"?)`)
	var answer struct{ Mistakes []struct{ Line int } }
	s.json("deploy "+id, 1, &answer)
	if len(answer.Mistakes) != 7 {
		t.Errorf("%v", answer)
	}
	s.run("status "+id, 1, "not found")
	s.same("runs", s.read("log"), "")
}

const plantedSecret = `pl4nted"s3cret{{ 7 * 7 }}`

// leakSecret runs deploys that print a secret in every way that they can, and returns all that fixpoint said.
func leakSecret(s *site) (said string) {
	s.project("shop", `
    - assert: {that: token is search('7 . 7')}
    - copy: {dest: "{{ lookup('env', 'HOME') }}/token", content: "{{ token }}"}
      diff: true
    - name: "a name with {{ token }}"
      file: {path: "{{ lookup('env', 'HOME') }}/{{ token }}", state: directory}
    - set_stats: {data: {out: "{{ token }}"}}
    - command: {argv: [sh, -c, 'echo "$0"; echo "$0" >&2; exit 1', "{{ token }} {{ token | to_json }}"]}
      when: manent_version == '1'`)
	s.write("envconfig/shop/site/prod.yml", `
targets: [host: a]
secrets: [{name: token, ref: "env:TOKEN"}]
params: {secret_var.token: token}
exports: {out: {from: deploy.out, pattern: ".*"}}`)
	said = s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 2, `non-zero return code`, `******** "********"`)
	said += s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 2, "holds a secret")
	said += s.run("deploy shop-prod-1 --plan", 0, "********") + s.run("deploy shop-prod-1 --dry-run --json", 0, "a name with")
	return said + s.run("status shop-prod-1 --json", 0) + s.run("status shop-prod-2 --json", 0) + s.run("audit --lines", 0)
}

func TestSecretIsFoundNowhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.env = append(s.env, "TOKEN="+plantedSecret)
	s.write("said", leakSecret(s))
	s.hasNowhere("s3cret")
}
