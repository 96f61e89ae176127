package network_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"fixpoint/internal/network/conftree"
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

func TestApplyHoldsADeviceToThePlanWhileItRuns(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	devices, inventory := switches(t, 1)
	// The name is another once the first task has really run, which no plan sees.
	mark := t.TempDir() + "/mark"
	play := tasks("{command: touch "+mark+", delegate_to: localhost}", "ios_vlans: {config: [{vlan_id: 10, name: STAFF}]}",
		"ios_config: {lines: [ip cef]}", `ios_config: {lines: ["hostname {{ 'late' if '`+mark+`' is exists else 'early' }}"]}`)
	expect(t, 2, "other commands to the device than the plan has")(run(t, inventory, play, "apply", "--yes"))
	expect(t, 0, "name STAFF", "ip cef", "NOT hostname late")(devices[0].config(), 0)
}

func TestBadInput(t *testing.T) {
	withoutCollections(t)
	for name, c := range map[string]struct{ task, message, config string }{
		"rejected":       {"ios_config: {lines: [ip cef, nonsense, ip routing]}", "already applied, and not undone", "NOT ip routing"},
		"newline":        {`ios_interfaces: {config: [{name: Gi0/1, description: "a\nshutdown"}]}`, "line break", "NOT description"},
		"newline, lines": {`ios_config: {lines: ["description a\rreload"]}`, "line break", "NOT description"},
		"silence":        {"{ios_command: {commands: show silence}, vars: {ansible_command_timeout: 1}}", "thinking", "vlan 1"},
		"more harm":      {"ios_interfaces: {state: deleted, config: [{name: Gi0/1}]}", "fixpoint_allow_network_removals", "NOT 0/1\n shutdown"},
		"unknown option": {"ios_l2_interfaces: {config: [{name: Gi0/1, mode: access, spanning_tree: {cost: 1}}]}", "galaxy collection install cisco.ios", "NOT switchport"},
		"all resources":  {"ios_facts: {gather_network_resources: all}", "galaxy collection install cisco.ios", "vlan 1"},
		"empty config":   {"ios_interfaces: {state: overridden, config: []}", "must not be empty", "NOT 0/1\n shutdown"},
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

func TestLinesThatAreNotUnderstood(t *testing.T) {
	withoutCollections(t)
	for _, c := range []struct{ header, line, task string }{
		{"interface GigabitEthernet0/1", "spanning-tree guard root", "ios_l2_interfaces: {state: replaced, config: [{name: GigabitEthernet0/1, mode: access}]}"},
		{"interface GigabitEthernet0/1", "ip unnumbered Loopback0", "ios_l3_interfaces: {state: deleted}"},
		{"router ospf 1", "distance ospf external 5", "ios_ospfv2: {state: gathered}"},
		{"ip access-list extended A", "deny object-group OLD any any", "ios_facts: {gather_network_resources: acls}"},
		{"", "ip route 10.0.0.0 255.0.0.0 192.0.2.1 weight 3", "ios_static_routes: {state: deleted}"},
	} {
		devices, inventory := switches(t, 1)
		devices[0].blocks[c.header] = []string{c.line}
		before := devices[0].config()
		expect(t, 2, c.line)(run(t, inventory, tasks(c.task), "play"))
		if after := devices[0].config(); after != before {
			t.Errorf("%s left:\n%s", c.task, after)
		}
	}
	devices, inventory := switches(t, 1)
	devices[0].blocks["interface GigabitEthernet0/2"] = []string{"spanning-tree cost 4"}
	elsewhere := tasks("ios_l2_interfaces: {state: replaced, config: [{name: GigabitEthernet0/1, mode: access}]}")
	expect(t, 0, "changed=1", `leave out the line "spanning-tree cost 4"`)(run(t, inventory, elsewhere, "play"))
}

func TestARemovalIsSentUnlessCertainlyAbsent(t *testing.T) {
	const running = "ip access-list standard 10\n permit any\naccess-list 20 permit any\nlogging 192.0.2.5\nntp server 192.0.2.1\n" +
		"snmp-server community 7 0A1B RO\ninterface GigabitEthernet0/1\n ip access-group 10 in\ninterface GigabitEthernet0/2\n" +
		"vrf BLUE\n ip route 10.9.0.0/16 192.0.2.1\n"
	for lines, sent := range map[string]bool{
		"no access-list 10": true, "no ip access-list standard 20": true, "no logging host 192.0.2.5": true,
		"no ntp server time.example": true, "no snmp-server community public": true, "no ip route vrf BLUE 10.9.0.0/16 192.0.2.1": true,
		"interface Gi0/1\nno ip access-group 10 in": true, "interface Gi0/2\n no ntp server 192.0.2.1": true,
		"no access-list 30": false, "no ntp server 192.0.2.2": false, "no username ann": false,
		"interface Gi0/2\n no ip access-group 10 in": false, "interface Gi0/2\n no shutdown": false,
	} {
		comparison := conftree.Comparison{Match: "line", Replace: "line", Complete: true}
		if commands := comparison.Commands(conftree.Parse(lines), conftree.Parse(running)); (len(commands) > 0) != sent {
			t.Errorf("%q sends %q", lines, commands)
		}
	}
}

func TestADeviceThatOnlyTheSystemsSSHCanReach(t *testing.T) {
	devices, inventory := switches(t, 1)
	inventory += "ansible_ssh_common_args=-o RekeyLimit=1G\n"
	expect(t, 0, "changed=1")(run(t, inventory, tasks("ios_config: {lines: [ip cef]}"), "play"))
	expect(t, 0, "ip cef")(devices[0].config(), 0)
}

func TestWaitForConnectionLogsIn(t *testing.T) {
	devices, inventory := switches(t, 1)
	expect(t, 0, "ok=2")(run(t, inventory, tasks("wait_for_connection: {}"), "play"))
	if devices[0].logins != 2 {
		t.Errorf("%d logins", devices[0].logins)
	}
	gone := "- hosts: all\n  gather_facts: false\n  vars: {ansible_port: 1}\n  tasks: [wait_for_connection: {timeout: 1}]\n"
	expect(t, 2, "timed out")(run(t, inventory, gone, "play"))
}

func TestAPlanOfLinesThatNoResourceKnows(t *testing.T) {
	_, inventory := switches(t, 1)
	config := func(name, line string) string {
		return fmt.Sprintf("{name: %s, ios_config: {lines: [%s]}}", name, line)
	}
	play := tasks(config("add", "logging trap errors"), config("again", "logging trap errors"), config("other", "logging trap alerts"),
		config("back", "logging trap errors"), config("server", "ntp server 192.0.2.1"), config("drop", "no ntp server 192.0.2.1"))
	out, _ := run(t, inventory, play, "plan", "-v")
	var got []string
	for _, found := range regexp.MustCompile(`(?m)^(\w+): \[sw0\]`).FindAllStringSubmatch(out, -1) {
		got = append(got, found[1])
	}
	if want := "ok changed ok changed unknown changed changed"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
