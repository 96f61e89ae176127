//go:build lab

// Package secrets plants a canary through each source of secrets, sends it through each native module
// and the common filters, and searches all that each command prints or stores.
package secrets

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fixpoint/internal/action/control"
	"fixpoint/internal/action/direct"
	"fixpoint/internal/action/transfer"
	"fixpoint/internal/host/module/catalog"
	"fixpoint/test/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func TestEveryNativeModuleIsGivenASecret(t *testing.T) {
	var names []string
	for _, declared := range catalog.All() {
		names = append(names, declared.Name)
	}
	for _, declared := range slices.Concat(control.Actions(), direct.Actions(), transfer.Actions()) {
		names = append(names, declared.Name())
	}
	for _, name := range names {
		if calls[name] == nil {
			t.Errorf("add a call of %s", name)
		}
	}
}

// A bench is a project, and a folder beside it for all that the commands write.
type bench struct {
	*testing.T
	dir      string
	canaries []string
}

func (b *bench) write(name, text string) {
	path := filepath.Join(b.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) fixpoint(args ...string) string {
	command := exec.Command(lab.Binary(b), args...)
	command.Dir = b.dir
	command.Env = append(os.Environ(), "ANSIBLE_VAULT_PASSWORD_FILE=password", "ANSIBLE_SHOW_CUSTOM_STATS=true")
	out, _ := command.CombinedOutput() // many of the tasks are meant to fail
	return string(out)
}

// learnCanaries asks a play, which hides nothing, what each expression comes to.
func (b *bench) learnCanaries(inventory string) {
	text := "- hosts: all\n  gather_facts: false\n  become: true\n  tasks:" + opening
	text += fmt.Sprintf("    - {copy: {dest: %q, content: %q}, delegate_to: localhost, become: false}\n",
		filepath.Join(b.dir, "canaries.json"), "{{ ["+strings.Join(expressions(), ", ")+"] | to_json }}")
	b.write("project/learn.yml", text)
	out := b.fixpoint("play", "-i", inventory, "project/learn.yml")
	learnt, _ := os.ReadFile(filepath.Join(b.dir, "canaries.json"))
	var values []string
	if err := json.Unmarshal(learnt, &values); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	// A report may quote a value in its own way, so look for what no quoting alters.
	for _, text := range values {
		b.canaries = append(b.canaries, regexp.MustCompile(`[[:alnum:]]{7,}`).FindAllString(text, -1)...)
	}
	b.canaries = slices.DeleteFunc(b.canaries, func(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" })
}

// search looks for canaries in a command's output, which must have the sign that it got far enough, and in files.
func (b *bench) search(what, output, sign string, patterns ...string) {
	b.Helper()
	if !strings.Contains(output, sign) {
		b.Errorf("%s did not print %q:\n%s", what, sign, output[max(0, len(output)-3000):])
	}
	texts := map[string]string{"its output": output}
	for _, pattern := range patterns {
		files, _ := filepath.Glob(filepath.Join(b.dir, pattern))
		if len(files) == 0 {
			b.Errorf("%s wrote no %s", what, pattern)
		}
		for _, file := range files {
			content, _ := os.ReadFile(file)
			texts[filepath.Base(file)] = string(content)
		}
	}
	for where, text := range texts {
		for _, canary := range slices.Compact(slices.Sorted(slices.Values(b.canaries))) {
			if at := strings.Index(text, canary); at >= 0 {
				b.Errorf("%s shows %s in %s: %q", what, canary, where, text[max(0, at-200):min(len(text), at+60)])
				break
			}
		}
	}
}

func TestNoCanaryIsShown(t *testing.T) {
	hosts := lab.Up(t, 1)
	b := &bench{T: t, dir: t.TempDir()}
	b.write("password", vaultPassword)
	for name, text := range projectFiles(t) {
		b.write("project/"+name, text)
	}
	b.learnCanaries(hosts.Inventory)
	run := func(seed uint64, keywords string, args ...string) string {
		b.write("project/site.yml", playbook(seed, keywords))
		return b.fixpoint(append(args, "-i", hosts.Inventory, "project/site.yml")...)
	}
	planReports := []string{"-v", "--diff", "--report", "plan.json", "--report", "plan.html"}
	b.search("plan", run(1, "", append([]string{"plan"}, planReports...)...), "Plan: ", "plan.*")
	b.search("a rehearsal", run(2, "", append([]string{"plan", "--rehearse"}, planReports...)...), "Plan: ", "plan.*")

	verify := []string{"verify", "--rehearse", "-v", "--diff", "--runs", "2", "--no-check-mode"}
	for _, format := range []string{"json", "xml", "sarif", "html"} {
		verify = append(verify, "--report", "verify."+format)
	}
	b.search("verify", run(3, "", verify...), "Not idempotent", "verify.*")

	b.write("project/site.yml", playbook(4, "")+"    - {fail: {msg: \"{{ ["+strings.ReplaceAll(strings.Join(expressions(), ", "), `"`, `\"`)+"] }}\"}, ignore_errors: false}\n")
	b.write("fixpoint.yml", fmt.Sprintf("known_hosts: %s\nretries: {delay: 1ms}\n", hosts.File("known_hosts")))
	b.write("deploy.yml", "apiVersion: manent/v1\nid: shop-1\napplication: shop\nenvironment: prod\n"+
		"artifact: {type: ansible, name: site, version: \"1\", source: project}\n")
	b.write("envconfig/shop/site/prod.yml", fmt.Sprintf(`
targets: [{host: %s, user: deploy}]
secrets: [{name: key, ref: "file:%s"}, {name: vault, ref: "file:%s/password"}]
params: {ssh_key_secret: key, vault_password_secret: vault}
`, hosts.Address(t, 1), hosts.Key(), b.dir))
	b.search("deploy --plan", b.fixpoint("deploy", "deploy.yml", "--plan"), "Plan: ", ".fixpoint/state.db*")
	b.search("deploy", b.fixpoint("deploy", "deploy.yml"), "task \"fail\"", ".fixpoint/state.db*")

	// A play shows what Ansible would: all but what is under no_log. A task's name is not.
	b.write("project/site.yml", strings.ReplaceAll(playbook(5, "  no_log: true\n"), " of {{ secret }}", ""))
	played := b.fixpoint("play", "-v", "--diff", "-i", hosts.Inventory, "project/site.yml")
	played, _, _ = strings.Cut(played, "CUSTOM STATS")
	b.search("play", played, "PLAY RECAP")
	b.write("project/site.yml", "- hosts: all\n  gather_facts: false\n  become: true\n  tasks:"+opening)
	b.search("play", b.fixpoint("play", "-vvv", "-i", hosts.Inventory, "project/site.yml"), "failed=0")
}
