# Eight tasks that find nothing to change on the scripted device of tools/platforms.
- hosts: all
  gather_facts: false
  tasks:
    - cisco.nxos.nxos_command: {commands: show version}
    - cisco.nxos.nxos_hostname: {config: {hostname: r1}}
    - cisco.nxos.nxos_ntp_global: {config: {servers: [{server: 192.0.2.1}]}}
    - cisco.nxos.nxos_interfaces: {config: [{name: Ethernet1/1, description: old}]}
    - cisco.nxos.nxos_l3_interfaces: {state: gathered}
    - cisco.nxos.nxos_config: {lines: [ntp server 192.0.2.1]}
    - cisco.nxos.nxos_config: {parents: interface Ethernet1/1, lines: [mtu 9216]}
    - cisco.nxos.nxos_config: {parents: vlan 10, lines: [name STAFF]}
