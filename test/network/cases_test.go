// Package network_test runs playbooks against scripted, stateful and real network devices.
package network_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fixpoint/internal/core/value"
	"fixpoint/internal/network/ios"
	"fixpoint/test/lab"
)

func recorded() string { return filepath.Join(lab.Root(), "testdata", "cases", "network.jsonl") }

func needParamiko(t *testing.T) {
	if exec.Command("/usr/bin/python3", "-c", "import paramiko").Run() != nil {
		lab.Need(t, "Debian's python3-paramiko")
	}
}

// withoutCollections leaves the native modules nothing to give way to.
func withoutCollections(t *testing.T) {
	t.Setenv("FIXPOINT_ANSIBLE", t.TempDir())
	t.Setenv("ANSIBLE_COLLECTIONS_PATH", t.TempDir())
}

// withAreaRanges returns the cases, with the range that cisco.ios loses from before put back.
func withAreaRanges(t *testing.T) string {
	text, err := os.ReadFile(recorded())
	if err != nil {
		t.Fatal(err)
	}
	const area = `{"area_id": "5", "nssa": {"set": true, "no_summary": true}`
	var cases strings.Builder
	for line := range strings.Lines(string(text)) {
		if head, before, found := strings.Cut(line, `"before": `); found {
			line = head + `"before": ` + strings.ReplaceAll(before, area, area+`, "ranges": [{"address": "10.5.0.0", "netmask": "255.255.0.0"}]`)
		}
		cases.WriteString(line)
	}
	return cases.String()
}

func TestRecordedCases(t *testing.T) {
	needParamiko(t)
	withoutCollections(t)
	lab.Tool(t, "network", write(t, "recorded.jsonl", withAreaRanges(t)))
	lab.Tool(t, "network", filepath.Join(filepath.Dir(recorded()), "network-facts.jsonl"))
}

// rightCommands are for the cases that record a mistake of cisco.ios. Any other such case sends nothing.
func rightCommands() map[string]string {
	return map[string]string{
		"interfaces-overridden": `interface GigabitEthernet1/0/1; description hot desk; interface GigabitEthernet1/0/2; no description printer; no speed 100;
			no duplex full; shutdown; interface GigabitEthernet1/0/24; no description access point; shutdown; interface GigabitEthernet1/0/4; shutdown; interface Vlan99; shutdown`,
		"interfaces-deleted": `interface GigabitEthernet0/0; no description Transit, circuit NO-48213; no speed 1000; no duplex full; shutdown;
			interface GigabitEthernet0/1; no description Office LAN; no mtu 1600; shutdown`,
		"l2_interfaces-merged-new-trunk": `interface GigabitEthernet1/0/4; switchport trunk encapsulation dot1q; switchport mode trunk;
			switchport trunk native vlan 99; switchport trunk allowed vlan 10,20,40-45`,
		"l2_interfaces-deleted": `interface GigabitEthernet1/0/1; no switchport access vlan; no switchport voice vlan; no switchport mode;
			interface GigabitEthernet1/0/24; no switchport mode; no switchport trunk encapsulation; no switchport trunk allowed vlan`,
		"l3_interfaces-replaced": `interface TenGigabitEthernet1/0/1; ip address 10.1.22.1 255.255.255.252; no ip address 10.1.21.1 255.255.255.252;
			no ipv6 address fe80::2 link-local; no ipv6 address 2001:db8:21::1/64`,
		"l3_interfaces-overridden": `interface Port-channel5; no ip address 10.1.12.2 255.255.255.254; interface TenGigabitEthernet1/0/1;
			no ip address 10.1.21.1 255.255.255.252; no ipv6 address fe80::2 link-local; no ipv6 address 2001:db8:21::1/64; interface TenGigabitEthernet1/0/2;
			ip address 10.1.23.1 255.255.255.252; interface Tunnel7; no ip address 10.1.70.1 255.255.255.252; interface loopback1; no ipv6 address 2001:db8:254::2/128`,
		"l3_interfaces-deleted-all": "interface HundredGigE1/0/49; no ip address 10.2.0.1 255.255.255.254; interface Vlan110; no ip address 10.110.0.1 255.255.255.0",
		"vlans-overridden":          "no vlan 120; no vlan 900; vlan 110; name WEB; vlan 130; name QUEUES",
		"vlans-deleted":             "vlan 30; no name PRINTERS; no state suspend; vlan 666; no name PARKING; no shutdown",
		"vlans-rendered":            "vlan 5; name IOT; state suspend; vlan 6; name OLD; shutdown",
		"static_routes-replaced": `ip route 10.40.0.0 255.255.0.0 10.20.0.250 name dc; no ip route 10.40.0.0 255.255.0.0 10.20.0.254;
			no ip route 10.40.0.0 255.255.0.0 10.20.0.253 200`,
		"ospfv2-merged-areas": "router ospf 1; area 5 range 10.6.0.0 255.255.0.0; area 7 default-cost 30; area 7 stub no-summary",
		"ospfv2-replaced": `router ospf 10; no auto-cost reference-bandwidth 10000; no default-information originate; router-id 10.255.0.11;
			no area 20 stub; no network 10.20.0.0 0.0.1.255 area 20; no passive-interface GigabitEthernet0/1`,
	}
}

func TestCorrectedCases(t *testing.T) {
	needParamiko(t)
	withoutCollections(t)
	var corrected bytes.Buffer
	for line := range bytes.Lines([]byte(withAreaRanges(t))) {
		var c map[string]any
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if c["differs"] == nil {
			continue
		}
		name, commands := c["name"].(string), []string{}
		if c["parsed"] != nil {
			checkParsed(t, name, c["args"].(map[string]any)["running_config"].(string))
			continue
		}
		for command := range strings.FieldsFuncSeq(rightCommands()[name], func(r rune) bool { return r == ';' }) {
			commands = append(commands, strings.TrimSpace(command))
		}
		delete(c, "differs")
		delete(c, "failed")
		switch name {
		case "vlans-rendered":
			c["rendered"] = commands
		case "config-src-banner-only":
			c["banners"], c["changed"] = map[string]string{"banner login": "Staff only."}, true
		default:
			c["commands"], c["changed"] = commands, len(commands) > 0
		}
		if err := json.NewEncoder(&corrected).Encode(c); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("FIXPOINT_ALLOW_NETWORK_REMOVALS", "true")
	lab.Tool(t, "network", write(t, "corrected.jsonl", corrected.String()))
}

func checkParsed(t *testing.T, name, text string) {
	lost := map[string]string{"vlans-parsed-wrapped-ports": "'name': 'Web Servers', 'vlan_id': 110", "ospfv2-parsed": "'ranges': [{'address': '10.5.0.0', 'netmask': '255.255.0.0'}]"}[name]
	var got string
	for _, r := range ios.Resources() {
		if strings.HasPrefix(name, r.Name+"-") {
			facts, _ := r.Model().Parse(text)
			got = value.Repr(facts)
		}
	}
	if lost == "" || !strings.Contains(got, lost) {
		t.Errorf("%s: %q is not in %s", name, lost, got)
	}
}

func write(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// run returns the output and exit status of a command of fixpoint's on a playbook.
func run(t testing.TB, inventory, playbook string, args ...string) (string, int) {
	command := exec.Command(lab.Binary(t), append(args, "-i", write(t, "hosts", inventory), write(t, "site.yml", playbook))...)
	command.Env = append(os.Environ(), "ANSIBLE_HOST_KEY_CHECKING=false")
	out, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), command.ProcessState.ExitCode()
}

func expect(t *testing.T, status int, phrases ...string) func(string, int) {
	return func(out string, got int) {
		t.Helper()
		for _, phrase := range phrases {
			if unwanted, negated := strings.CutPrefix(phrase, "NOT "); strings.Contains(out, unwanted) == negated || got != status {
				t.Fatalf("want status %d and %q, got %d:\n%s", status, phrase, got, out[max(0, len(out)-4000):])
			}
		}
	}
}
