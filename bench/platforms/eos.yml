# Eight tasks that find nothing to change on the scripted device of tools/platforms.
- hosts: all
  gather_facts: false
  tasks:
    - arista.eos.eos_command: {commands: show version}
    - arista.eos.eos_hostname: {config: {hostname: r1}}
    - arista.eos.eos_ntp_global: {config: {servers: [{server: 192.0.2.1}]}}
    - arista.eos.eos_interfaces: {config: [{name: Ethernet1, description: old}]}
    - arista.eos.eos_l3_interfaces: {state: gathered}
    - arista.eos.eos_config: {lines: [ntp server 192.0.2.1]}
    - arista.eos.eos_config: {parents: interface Ethernet1, lines: [mtu 9000]}
    - arista.eos.eos_config: {parents: vlan 10, lines: [name STAFF]}
