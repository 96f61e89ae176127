//go:build lab

package deploy_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"fixpoint/test/lab"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// A postgres is a private server in a scratch folder.
type postgres struct {
	*testing.T
	bin, dir, port string
}

const nobody = 65534 // PostgreSQL refuses to run as root

func postgresBin() string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(found) > 0 {
		return found[len(found)-1]
	}
	return "/usr/lib/postgresql/VERSION/bin"
}

func startPostgres(t *testing.T) *postgres {
	bin := postgresBin()
	lab.Need(t, filepath.Join(bin, "initdb"))
	dir, err := os.MkdirTemp("", "fixpoint-postgres-") // t.TempDir is inside a folder that only we may enter
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	pg := &postgres{T: t, bin: bin, dir: dir, port: freePort(t)}
	pg.tool("initdb", "-D", "data", "-U", "fixpoint", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	pg.start()
	t.Cleanup(pg.stop)
	return pg
}

func (pg *postgres) tool(name string, args ...string) string {
	pg.Helper()
	command := exec.Command(filepath.Join(pg.bin, name), args...)
	command.Dir, command.Env = pg.dir, []string{"PGHOST=127.0.0.1", "PGPORT=" + pg.port, "PGUSER=fixpoint", "PGDATABASE=postgres"}
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := command.CombinedOutput()
	if err != nil {
		pg.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (pg *postgres) start() {
	pg.tool("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off")
}

func (pg *postgres) stop() { pg.tool("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate") }

// site returns one whose state is on the server. The role comes from PGUSER.
func (pg *postgres) site(settings string) *site {
	s := newSite(pg.T)
	s.env = append(s.env, "PGUSER=fixpoint")
	s.settings(fmt.Sprintf("state: postgres://127.0.0.1:%s/postgres?sslmode=disable\nworker_timeout: 3s\n%s", pg.port, settings))
	return s
}

func (s *site) worker() *process {
	s.Helper()
	p := s.start("worker")
	p.says("is ready")
	return p
}

func TestApproversAreDatabaseRoles(t *testing.T) {
	pg := startPostgres(t)
	pg.tool("psql", "-c", "CREATE ROLE dev LOGIN IN ROLE fixpoint; CREATE ROLE ops1 LOGIN IN ROLE fixpoint; CREATE ROLE ops2 LOGIN IN ROLE fixpoint; ALTER ROLE ops1 SET role = fixpoint")
	s := pg.site("governance: {rules: [{name: two, approvals: {required: 2, approvers: [ops*]}}]}")
	s.project("shop", logTask)
	s.worker()
	// The submitter's own settings have no rule, but the worker's hold.
	dev := pg.site("").with("PGUSER=dev")
	dev.project("shop", strings.ReplaceAll(logTask, "$SITE", s.dir))
	p := dev.start("deploy", dev.descriptor("shop", "prod", "1", "deploy: {targets: [host: a]}"))
	p.says("needs 2 more")
	dev.run("approve shop-prod-1", 1, "dev is not among the approvers")
	s.with("PGUSER=ops1").run("approve shop-prod-1", 0, "as ops1")
	s.with("PGUSER=ops1").run("approve shop-prod-1", 1, "has approved already")
	s.same("runs", s.read("log"), "")
	s.with("PGUSER=ops2").run("approve shop-prod-1", 0)
	p.wait(0, "approved by ops2")
	s.same("runs", s.read("log"), "a=1")
}

func TestSecretIsNotInPostgres(t *testing.T) {
	pg := startPostgres(t)
	s := pg.site("")
	worker := s.with("TOKEN=" + plantedSecret).worker()
	said, dump := leakSecret(s), pg.tool("pg_dump")
	if !strings.Contains(dump, "a name with") {
		t.Fatal("the dump lacks the results")
	}
	s.write("said", said+worker.text()+dump)
	s.hasNowhere("s3cret")
}

func TestVault(t *testing.T) {
	lab.Need(t, "vault")
	address := "127.0.0.1:" + freePort(t)
	s := newSite(t)
	vault := s.with("VAULT_ADDR=http://"+address, "VAULT_TOKEN=root-token")
	vault.binary = "vault"
	vault.start("server", "-dev", "-dev-no-store-token", "-dev-root-token-id=root-token", "-dev-listen-address="+address).says("Development mode should NOT")
	s.write("policy.hcl", `path "secret/data/shop" { capabilities = ["read"] }`)
	for _, line := range []string{"kv put secret/shop key=from-kv2", "secrets enable -path=old -version=1 kv", "kv put old/shop key=from-kv1",
		"policy write shop policy.hcl", "auth enable approle", "write auth/approle/role/shop token_policies=shop role_id=shop-role"} {
		vault.run(line, 0)
	}
	secretID := strings.TrimSpace(vault.run("write -f -field=secret_id auth/approle/role/shop/secret-id", 0))

	s.project("shop", "    - shell: echo {{ key[::-1] }} >> $SITE/log")
	deploy := func(s *site, version, ref string, status int, phrases ...string) {
		t.Helper()
		s.run("deploy "+s.descriptor("shop", "prod", version, "secrets: [{name: key, ref: 'vault:"+ref+"'}]\ndeploy: {targets: [host: a], params: {secret_var.key: key}}"), status, phrases...)
	}
	token := s.with("VAULT_ADDR=http://"+address, "VAULT_TOKEN=root-token")
	deploy(token, "1", "secret/data/shop#key", 0)
	deploy(token, "2", "old/shop#key", 0)
	deploy(token, "3", "secret/data/shop#other", 1, "has no field other")
	deploy(token, "3", "secret/shop#key", 1, "has data/ after the mount")
	s.settings("vault: {address: 'http://" + address + "', approle: {role_id: shop-role, secret_id_ref: 'env:SECRET_ID'}}")
	deploy(s.with("SECRET_ID="+secretID), "3", "secret/data/shop#key", 0)
	deploy(s.with("SECRET_ID="+secretID), "4", "old/shop#key", 1, "permission denied")
	deploy(s.with("SECRET_ID=wrong"), "4", "secret/data/shop#key", 1, "AppRole login")
	s.same("what the runs got, backwards", s.read("log"), "2vk-morf 1vk-morf 2vk-morf")
	vault.run("kv put secret/shop key=second", 0)
	s.write("log", "")
	s.settings("")
	deploy(token, "5", "secret/data/shop?version=1#key", 0)
	deploy(token, "6", "secret/data/shop#key", 0)
	deploy(token, "7", "old/shop?version=1#key", 1, "only KV version 2")
	s.same("versions, backwards", s.read("log"), "2vk-morf dnoces")
	s.hasNowhere("from-kv")
	checkDynamicSecret(t, vault, address)
}

// checkDynamicSecret logs in to PostgreSQL with an account that Vault makes, after a login that works only once.
func checkDynamicSecret(t *testing.T, vault *site, address string) {
	pg := startPostgres(t)
	if err := os.WriteFile(filepath.Join(pg.dir, "data", "pg_hba.conf"), []byte("host all fixpoint all trust\nhost all all all scram-sha-256\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	pg.tool("psql", "-c", "SELECT pg_reload_conf()")
	vault.write("create.sql", `CREATE ROLE "{{name}}" LOGIN PASSWORD '{{password}}'`)
	vault.write("policy.hcl", `path "database/creds/shop" { capabilities = ["read"] }`)
	for _, line := range []string{"secrets enable database", "policy write db policy.hcl",
		"write database/config/pg plugin_name=postgresql-database-plugin allowed_roles=shop connection_url=postgresql://fixpoint@127.0.0.1:" + pg.port + "/postgres?sslmode=disable",
		"write database/roles/shop db_name=pg creation_statements=@create.sql", "write auth/approle/role/db token_policies=db role_id=db secret_id_num_uses=1"} {
		vault.run(line, 0)
	}
	s := newSite(t).with("SECRET_ID=" + strings.TrimSpace(vault.run("write -f -field=secret_id auth/approle/role/db/secret-id", 0)))
	s.settings("vault: {address: 'http://" + address + "', approle: {role_id: db, secret_id_ref: 'env:SECRET_ID'}}")
	s.project("shop", fmt.Sprintf(`    - {command: "%s/psql -w -h 127.0.0.1 -p %s -U {{ login }} -c select postgres", environment: {PGPASSWORD: "{{ word }}"}}`, pg.bin, pg.port))
	s.write("envconfig/shop/site/prod.yml", `
secrets: [{name: login, ref: "vault:database/creds/shop#username"}, {name: word, ref: "vault:database/creds/shop#password"}]
params: {secret_var.login: login, secret_var.word: word}`+threeHosts)
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0, "3 batch(es)")
	s.same("accounts made", pg.tool("psql", "-Atc", "SELECT count(*) FROM pg_roles WHERE rolname LIKE 'v-%'"), "1")
}

func TestGeneratedPasswordsOnPostgres(t *testing.T) {
	pg := startPostgres(t)
	s := pg.site("")
	s.project("shop", "    - shell: echo {{ lookup('password', 'db chars=ascii_lowercase') }} >> $SITE/log")
	s.write("envconfig/shop/site/prod.yml", twoRegions)
	first := s.worker()
	s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 2, "Set passwords.key_ref")
	s.project("cluster", "")
	s.write("cluster/site.yml", joinPlays)
	s.write("envconfig/cluster/site/prod.yml", leaderFirst+"}")
	s.run("deploy "+s.descriptor("cluster", "prod", "1", ""), 2, "made of a was set in another batch", "Set passwords.key_ref")
	first.kill()
	s.write("fixpoint.yml", s.read("fixpoint.yml")+"passwords: {key_ref: 'env:KEY'}")
	s.with("KEY=k").worker()
	s.with("KEY=k").worker()
	s.write("envconfig/shop/site/prod.yml", "targets: [{host: e, labels: {region: eu}}, {host: u, labels: {region: us}}]\nrollout: {waves: [{name: all, by: region, parallelRegions: 2}]}")
	s.run("deploy "+s.descriptor("shop", "prod", "2", ""), 0)
	got := strings.Fields(s.read("log"))
	if len(got) != 2 || got[0] != got[1] || strings.Contains(pg.tool("pg_dump"), got[0]) {
		t.Errorf("the passwords %q differ, or are in the database", got)
	}
}

func TestScheduleOnTwoWorkers(t *testing.T) {
	s := startPostgres(t).site("")
	s.project("shop", logTask)
	s.write("envconfig/shop/site/prod.yml", "targets: [host: a]")
	s.write("nightly.yml", `{apiVersion: manent/v1, application: shop, environment: prod, schedule: {cron: "*/2 * * * * *", name: nightly},
artifact: {type: ansible, name: site, version: 1, source: shop}}`)
	s.run("deploy nightly.yml", 0, "nightly")
	s.worker()
	s.worker()
	s.eventually("it has run", func() bool { return strings.Contains(s.read("log"), "a=1") })
	s.write("envconfig/shop/site/prod.yml", "targets: [host: b]")
	s.eventually("it has run on today's targets", func() bool { return strings.Contains(s.read("log"), "b=1") })
	s.run("schedule pause nightly", 0)
	s.run("schedule list", 0, "paused", "nightly@")
	time.Sleep(time.Second) // for a run that was being submitted
	s.eventually("all have ended", func() bool { return s.unfinished() == 0 })
	runs := s.read("log")
	s.same("deploys", fmt.Sprint(strings.Count(s.run("status", 0), "nightly@")), fmt.Sprint(len(strings.Fields(runs))))
	time.Sleep(2500 * time.Millisecond)
	s.same("runs while paused", strings.TrimPrefix(s.read("log"), runs), "")
	s.run("schedule resume nightly", 0)
	s.eventually("it runs again", func() bool { return s.read("log") != runs })
	s.run("schedule delete nightly", 0)
	s.run("schedule show nightly", 1, "not found")
}

func TestBehindPgBouncer(t *testing.T) {
	lab.NeedRoot(t)
	lab.Need(t, "pgbouncer")
	program, _ := exec.LookPath("pgbouncer")
	libraries, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "../lib/*-linux-gnu")) // where it was only unpacked
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			pg := startPostgres(t)
			through := *pg
			through.port = freePort(t)
			bouncer := newSite(t).with("LD_LIBRARY_PATH=" + strings.Join(libraries, ":"))
			bouncer.binary = program
			bouncer.dir = pg.dir
			bouncer.write("users", `"fixpoint" ""`)
			bouncer.write("pgbouncer.ini", fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\n"+
				"auth_type = trust\nauth_file = users\nunix_socket_dir =\npool_mode = %s\n", pg.port, through.port, mode))
			bouncer.start("-u", "nobody", "pgbouncer.ini").says("process up")
			s := through.site("")
			s.lockingApplication("shop")
			s.worker()
			s.worker()
			s.run("deploy "+s.descriptor("shop", "prod", "1", ""), 0)
			s.checkRuns([]string{"shop-prod-1"})
			s.run("logs shop-prod-1", 0, "changed u2")
			s.run("status --live", 0, "c, e1, e2, u1, u2")
		})
	}
}

func TestStoredDeploysOpen(t *testing.T) {
	lab.Need(t, filepath.Join(postgresBin(), "initdb"))
	lab.Tool(t, "checks", filepath.Join(lab.Root(), "testdata/cases/stored-deploys"))
}
