//go:build lab

package network_test

import (
	"testing"

	"fixpoint/test/lab"
)

func TestFRRouting(t *testing.T) {
	lab.NeedRoot(t)
	lab.Stock(t, "frr")
	hosts := lab.Up(t, 1)
	hosts.Sh(t, 1, `apt-get update -qq && apt-get install -y -qq frr && sed -i s/ospfd=no/ospfd=yes/ /etc/frr/daemons && systemctl restart frr &&
		ip link add v0 type veth peer name v1 && useradd -m -s /usr/bin/vtysh -G frr,frrvty netops && echo netops:netops | chpasswd`)
	inventory := "r1 ansible_host=" + hosts.Address(t, 1) + " ansible_user=netops ansible_password=netops ansible_connection=network_cli ansible_network_os=frr.frr.frr\n"
	const head = "- hosts: all\n  gather_facts: false\n  tasks:\n"
	play := head + `  - cli_config: {config: "interface v0\n description uplink\n ip address 10.77.0.1/24\n"}
  - cli_config: {config: ip route 10.78.0.0/16 10.77.0.2}
  - cli_config: {config: "router ospf\n ospf router-id 10.77.0.1\n network 10.77.0.0/24 area 0\n"}
  - {cli_command: {command: show running-config}, register: shown, failed_when: "'uplink' not in shown.stdout"}
`
	expect(t, 0, "changed=3")(run(t, inventory, play, "play"))
	expect(t, 0, "inet 10.77.0.1/24", "ip route 10.78.0.0/16 10.77.0.2", "network 10.77.0.0/24 area 0")(hosts.Sh(t, 1, "ip address show v0; vtysh -c 'show running-config'"), 0)
	expect(t, 0, "changed=0")(run(t, inventory, play, "play"))
	facts := tasks("assert: {that: [ansible_net_version is match('8'), ansible_net_hostname == ansible_facts.net_hostname, " +
		"'\"10.77.0.1\" in ansible_net_all_ipv4_addresses', ansible_net_interfaces.v0.description == 'uplink', " +
		"ansible_net_mem_stats.zebra.total_heap_allocated is search('iB')]}")
	expect(t, 0, "ok=2")(run(t, inventory, facts, "play"))
	expect(t, 0, "NOT side_effect")(run(t, inventory, play, "verify", "--yes"))
	expect(t, 3, "no_side_effect, usage", "10.79.0.0/16")(run(t, inventory, head+"  - cli_config: {config: ip route 10.79.0.0 255.255.0.0 10.77.0.2}\n", "verify", "--yes"))
	expect(t, 2, "Unknown command")(run(t, inventory, head+"  - cli_config: {config: ip rooting}\n", "play"))
}
