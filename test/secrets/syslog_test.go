//go:build lab

package secrets

import (
	"os/exec"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

// A plain play hides nothing on the screen, as Ansible does not, but the host's journal is read by others.
func TestAPlayLogsNoVaultValueOnTheHost(t *testing.T) {
	hosts := lab.Up(t, 1)
	b := &bench{T: t, dir: t.TempDir()}
	b.write("password", "open sesame")
	b.write("vault.yml", "token: canary-of-a-vault")
	b.write("site.yml", `
- hosts: all
  gather_facts: false
  vars_files: [vault.yml]
  tasks: [lineinfile: {path: ~/settings, line: "token={{ token }} {{ token.split('-') | first }}", create: true}]`)
	for _, args := range [][]string{{"vault", "encrypt", "vault.yml"}, {"play", "-i", hosts.Inventory, "site.yml"}} {
		command := exec.Command(lab.Binary(t), append(args, "--vault-password-file", "password")...)
		command.Dir = b.dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	journal := hosts.Sh(t, 1, "journalctl --sync; journalctl -t ansible-lineinfile")
	if !strings.Contains(journal, "line=token=******** ********") || strings.Contains(journal, "canary") {
		t.Errorf("the journal has:\n%s", journal)
	}
}
