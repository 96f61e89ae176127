//go:build lab

package deploy_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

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

func startPostgres(t *testing.T) *postgres {
	bin := "/usr/lib/postgresql/VERSION/bin"
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(found) > 0 {
		bin = found[len(found)-1]
	}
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

func (s *site) with(variables ...string) *site {
	other := *s
	other.env = slices.Concat(s.env, variables)
	return &other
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
	s.hasNowhere("from-kv")
}
