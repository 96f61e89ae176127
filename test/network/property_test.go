package network_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// expand picks one side of each <a|b>, innermost first.
func expand(random *rand.Rand, text string) string {
	for end := strings.IndexByte(text, '>'); end >= 0; end = strings.IndexByte(text, '>') {
		start := strings.LastIndexByte(text[:end], '<')
		choices := strings.Split(text[start+1:end], "|")
		text = text[:start] + choices[random.IntN(len(choices))] + text[end+1:]
	}
	return text
}

// configs gives each resource's config, for expand.
func configs() map[string]string {
	const port = "name: <Gi0/1|GigabitEthernet0/1|gi0/2>"
	return map[string]string{
		"hostname":      "{hostname: <a|b|c>}",
		"interfaces":    "[{" + port + "<|, description: <one|two words>><|, mtu: <1600|9000>><|, speed: <100|1000>><|, enabled: <true|false>>}<|, {name: Lo5, description: x}>]",
		"l2_interfaces": "[{" + port + "<|, mode: <access|trunk>><|, access: {vlan: <10|20>}><|, trunk: {native_vlan: <5|7><|, allowed_vlans: [<10|20|30>, <40|50>]>}>}]",
		"l3_interfaces": "[{" + port + "<|, ipv4: [{address: 10.0.<1|2>.1/24}<|, {address: 10.9.0.1/30, secondary: true}>]><|, ipv6: [{address: '2001:db8:<a|B>::1/64'}]>}]",
		"vlans":         "[{vlan_id: <10|20><|, name: <A|B>><|, state: <active|suspend>><|, shutdown: <enabled|disabled>>}<|, {vlan_id: 30, name: C}>]",
		"static_routes": "[{address_families: [{afi: ipv4, routes: [{dest: 10.<1|2>.0.0/16, next_hops: [{forward_router_address: 192.0.2.<1|2><|, distance_metric: <5|9>><|, name: <a|b>>}<|, {interface: Gi0/1}>]}]}]}]",
		"ospfv2":        "{processes: [{process_id: <1|2><|, router_id: 10.0.0.<1|2>><|, maximum_paths: <2|4>><|, network: [{address: 10.<1|2>.0.0, wildcard_bits: 0.0.0.255, area: '<0|1>'}]><|, areas: [{area_id: '1', <default_cost: <5|6>|stub: {set: true<|, no_summary: true>}>}]>}]}",
		"acls":          "[{afi: ipv4, acls: [{name: <A|B>, acl_type: extended, aces: [<{sequence: 10, grant: permit, protocol: tcp, source: {any: true}, destination: {host: 10.0.0.1, port_protocol: {eq: <www|80>}}}|{sequence: 20, grant: deny, protocol: ip, source: {any: true}, destination: {any: true}}><|, {sequence: 30, grant: permit, protocol: icmp, source: {host: 10.0.0.9}, destination: {any: true}}>]}]}]",
	}
}

func TestASecondRunSendsNothing(t *testing.T) {
	for module, config := range configs() {
		t.Run(module, func(t *testing.T) {
			random := rand.New(rand.NewPCG(7, uint64(len(config))))
			play := "- hosts: all\n  gather_facts: false\n  vars: {fixpoint_allow_network_removals: true}\n  tasks:\n"
			for range 60 {
				task := expand(random, "cisco.ios.ios_"+module+": {state: <merged|merged|replaced|overridden|deleted>, config: "+config+"}")
				play += fmt.Sprintf("  - {name: %q, %s}\n  - {%[2]s, register: again, failed_when: again is failed or again is changed}\n", task, task)
			}
			_, inventory := switches(t, 1)
			expect(t, 0, "ok=120", "changed: [sw0]")(run(t, inventory, play, "play"))
		})
	}
}

func TestAPlanCarriesEarlierCommandsForward(t *testing.T) {
	for module, config := range configs() {
		t.Run(module, func(t *testing.T) {
			random := rand.New(rand.NewPCG(11, uint64(len(config))))
			play := "- hosts: all\n  gather_facts: false\n  vars: {fixpoint_allow_network_removals: true}\n  tasks:\n"
			for range 40 {
				task := expand(random, "cisco.ios.ios_"+module+": {state: <merged|merged|replaced|overridden|deleted>, config: "+config+"}")
				play += fmt.Sprintf("  - {%s, register: sent}\n  - {debug: {msg: 'SENT {{ sent.commands | sort }}'}}\n", task)
			}
			_, inventory := switches(t, 1)
			planned, _ := run(t, inventory, play, "plan", "-v")
			played, _ := run(t, inventory, play, "play")
			outcomes := regexp.MustCompile(`"msg": "\(?(unknown|SENT .*)`)
			foreseen, seen := outcomes.FindAllStringSubmatch(planned, -1), outcomes.FindAllStringSubmatch(played, -1)
			if len(foreseen) != 40 || len(seen) != 40 {
				t.Fatalf("the plan has %d tasks and the run %d:\n%.1000s", len(foreseen), len(seen), planned)
			}
			for i := range seen {
				if foreseen[i][1] != seen[i][1] {
					t.Fatalf("task %d: planned %s, and then %s", i+1, foreseen[i][1], seen[i][1])
				}
			}
		})
	}
}
