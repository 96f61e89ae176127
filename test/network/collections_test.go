//go:build lab

package network_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/test/lab"
)

func needCollections(t *testing.T) {
	needParamiko(t)
	lab.Need(t, "ansible-playbook")
}

func TestPlatformsBesideAnsible(t *testing.T) {
	needCollections(t)
	playbooks, _ := filepath.Glob(filepath.Join(lab.Root(), "testdata", "cases", "platforms", "*.yml"))
	if len(playbooks) == 0 {
		t.Fatal("no playbooks")
	}
	for _, playbook := range playbooks {
		t.Run(filepath.Base(playbook), func(t *testing.T) {
			t.Parallel()
			lab.Tool(t, "platforms/drive", "compare", playbook)
		})
	}
}

func TestResourcesBesideCiscoIOS(t *testing.T) {
	needCollections(t)
	lab.Tool(t, "ios/versus", "1", "200")
}

func TestNativeModulesAndACollectionShareOneLogin(t *testing.T) {
	needCollections(t)
	const native, other = "ios_config: {lines: [ntp server 192.0.2.1]}", "ios_user: {name: ann, nopassword: true}"
	for _, order := range [][]string{{native, other, "ios_hostname: {config: {hostname: sw}}", other}, {other, native, other}} {
		devices, inventory := switches(t, 1)
		expect(t, 0, "failed=0")(run(t, inventory, withoutFacts(order...), "play"))
		expect(t, 0, "ntp server 192.0.2.1", "username ann nopassword")(devices[0].config(), 0)
		if devices[0].logins != 1 {
			t.Errorf("%d logins", devices[0].logins)
		}
	}
}

func TestAJobOnADeviceIsLeftForAsyncStatus(t *testing.T) {
	needCollections(t)
	devices, inventory := switches(t, 1)
	inventory += "ansible_async_dir=" + t.TempDir() + "\n"
	play := withoutFacts("{ios_user: {name: ann, nopassword: true}, async: 60, poll: 0, register: job}",
		"{async_status: {jid: '{{ job.ansible_job_id }}'}, register: ended, failed_when: job.finished or not ended.finished}",
		"debug: {var: ended.commands}")
	expect(t, 0, "username ann nopassword", "failed=0")(run(t, inventory, play, "play"))
	expect(t, 0, "username ann nopassword")(devices[0].config(), 0)
}

func TestPlanAndVerifyOfACollectionsModule(t *testing.T) {
	needCollections(t)
	devices, inventory := switches(t, 1)
	play := withoutFacts("ios_user: {name: ann, configured_password: hunter2, update_password: on_create}")
	expect(t, 2, "+username ann secret", "NOT hunter2")(run(t, inventory, play, "plan", "--detailed-exitcode"))
	expect(t, 0, "NOT username")(devices[0].config(), 0)
	expect(t, 0, "NOT side_effect", "NOT not watched", "NOT hunter2")(run(t, inventory, play, "verify", "--yes"))
	always := withoutFacts("ios_user: {name: ann, configured_password: hunter2}")
	expect(t, 3, "no_side_effect", "NOT hunter2")(run(t, inventory, always, "verify", "--yes"))
	flips := withoutFacts("ios_user: {name: bob, nopassword: true}", "ios_config: {lines: [no username bob nopassword]}")
	expect(t, 3, " side_effect")(run(t, inventory, flips, "verify", "--yes"))
}

func TestACollectionsTimeoutEndsInANewLogin(t *testing.T) {
	needCollections(t)
	devices, inventory := switches(t, 1)
	inventory += "ansible_command_timeout=1\n"
	play := withoutFacts("{ansible.utils.cli_parse: {command: show silence, parser: {name: ansible.utils.json}}, ignore_errors: true}",
		"ios_user: {name: ann, nopassword: true}")
	expect(t, 0, "timeout", "changed=1", "ignored=1")(run(t, inventory, play, "play"))
	if devices[0].logins != 2 {
		t.Errorf("%d logins", devices[0].logins)
	}
}

func TestFilesTravelToADevice(t *testing.T) {
	needCollections(t)
	hosts := lab.Up(t, 1, "--light")
	for _, protocol := range []string{"scp", "sftp"} {
		source, copied := write(t, "image.bin", "firmware for "+protocol), filepath.Join(t.TempDir(), "back.bin")
		options := "protocol: " + protocol
		play := write(t, "site.yml", withoutFacts("net_put: {src: "+source+", dest: /tmp/"+protocol+", "+options+"}",
			"net_get: {src: /tmp/"+protocol+", dest: "+copied+", "+options+"}"))
		for _, changed := range []string{"changed=2", "changed=0"} {
			out, _ := exec.Command(lab.Binary(t), "play", "-i", hosts.Inventory, play,
				"-e", "ansible_connection=network_cli ansible_network_os=cisco.ios.ios").CombinedOutput()
			expect(t, 0, changed, "failed=0")(string(out), 0)
		}
		back, _ := os.ReadFile(copied)
		expect(t, 0, "firmware for "+protocol+"firmware for "+protocol)(string(back)+hosts.Sh(t, 1, "cat /tmp/"+protocol), 0)
	}
}

func withoutFacts(lines ...string) string {
	return strings.Replace(tasks(lines...), "  tasks:", "  gather_facts: false\n  tasks:", 1)
}

func TestANativeModuleStartsNoPythonForEnable(t *testing.T) {
	needCollections(t)
	t.Setenv("PYTHONHOME", t.TempDir()) // with which it cannot start
	devices, inventory := switches(t, 1)
	expect(t, 0, "changed=1")(run(t, inventory+"ansible_become=true\nansible_become_method=enable\n", withoutFacts("ios_config: {lines: [ip cef]}"), "play"))
	expect(t, 0, "ip cef")(devices[0].config(), 0)
}
