package network_test

import (
	"fmt"
	"strings"
	"testing"
)

func tasks(lines ...string) string {
	return "- hosts: all\n  tasks:\n  - " + strings.Join(lines, "\n  - ") + "\n"
}

func TestPlanPlayAndVerify(t *testing.T) {
	devices, inventory := switches(t, 1)
	play := tasks("ios_config: {parents: int Gi0/1, lines: [description uplink]}", "ios_vlans: {config: [{vlan_id: 10, name: STAFF}]}",
		"ios_config: {lines: [snmp-server community hunter2 RO]}", "assert: {that: ansible_net_version == '15.9'}")
	fresh := devices[0].config()
	expect(t, 2, "+description uplink", "+name STAFF", "NOT hunter2")(run(t, inventory, play, "plan", "--detailed-exitcode"))
	expect(t, 0, "changed=3", "+ vlan 10", "NOT hunter2")(run(t, inventory, play, "play", "--check", "--diff"))
	if devices[0].config() != fresh {
		t.Fatalf("a dry run left:\n%s", devices[0].config())
	}
	expect(t, 0, "changed=3", "+ description uplink", "compares against: show vlan", `"interface GigabitEthernet0/1"`, "NOT hunter2")(run(t, inventory, play, "play", "--diff", "-vvvv"))
	expect(t, 0, "interface GigabitEthernet0/1\n description uplink\n", "vlan 10\n name STAFF\n")(devices[0].config(), 0)
	expect(t, 0, "changed=0")(run(t, inventory, play, "play"))
	expect(t, 0, "NOT side_effect")(run(t, inventory, play, "verify", "--yes"))
	expect(t, 3, "no_side_effect, usage", "eq www")(run(t, inventory, tasks("ios_config: {parents: ip access-list extended A, lines: [10 permit tcp any any eq 80]}"), "verify", "--yes"))
	expect(t, 3, " side_effect, usage, playbook")(run(t, inventory, tasks("ios_hostname: {config: {hostname: a}}", "ios_config: {lines: [hostname b]}"), "verify", "--yes"))
}

func TestBadInput(t *testing.T) {
	for name, c := range map[string]struct{ task, message, config string }{
		"rejected":       {"ios_config: {lines: [ip cef, nonsense, ip routing]}", "already applied, and not undone", "NOT ip routing"},
		"newline":        {`ios_interfaces: {config: [{name: Gi0/1, description: "a\nshutdown"}]}`, "line break", "NOT description"},
		"newline, lines": {`ios_config: {lines: ["description a\rreload"]}`, "line break", "NOT description"},
		"silence":        {"{ios_command: {commands: show silence}, vars: {ansible_command_timeout: 1}}", "thinking", "vlan 1"},
		"more harm":      {"ios_interfaces: {state: deleted, config: [{name: Gi0/1}]}", "fixpoint_allow_network_removals", "NOT 0/1\n shutdown"},
		"unknown option": {"ios_l2_interfaces: {config: [{name: Gi0/1, mode: access, spanning_tree: {cost: 1}}]}", "spanning_tree", "NOT switchport"},
	} {
		t.Run(name, func(t *testing.T) {
			devices, inventory := switches(t, 1)
			expect(t, 2, c.message)(run(t, inventory, tasks(c.task), "play"))
			expect(t, 0, c.config)(devices[0].config(), 0)
		})
	}
}

func tenTasks() string {
	var lines []string
	for i := range 5 {
		lines = append(lines, fmt.Sprintf("cisco.ios.ios_config: {lines: [ntp server 192.0.2.%d]}", i), "cisco.ios.ios_hostname: {config: {hostname: sw}}")
	}
	return tasks(lines...)
}

func TestManyDevicesWithOneShellEach(t *testing.T) {
	devices, inventory := switches(t, 200)
	expect(t, 0, "NOT failed=1")(run(t, inventory, tenTasks(), "play", "--forks", "200"))
	for i, device := range devices {
		if config := device.config(); strings.Count(config, "ntp server") != 5 || device.logins != 1 {
			t.Fatalf("device %d had %d logins and has:\n%s", i, device.logins, config)
		}
	}
}

func TestBackupAndIntendedConfiguration(t *testing.T) {
	_, inventory := switches(t, 1)
	folder := t.TempDir()
	backup := tasks("ios_config: {backup: true, backup_options: {filename: sw.cfg, dir_path: '" + folder + "'}}")
	expect(t, 0, "changed=1")(run(t, inventory, backup, "play"))
	expect(t, 0, "changed=0")(run(t, inventory, backup, "play"))
	same := tasks(`ios_config: {diff_against: intended, intended_config: "{{ lookup('file', '` + folder + `/sw.cfg') }}"}`)
	expect(t, 0, "changed=0")(run(t, inventory, same, "play", "--diff"))
	expect(t, 0, "changed=1", "+hostname other", "-vlan 1")(run(t, inventory, tasks("ios_config: {diff_against: intended, intended_config: hostname other}"), "play", "--diff"))
}
