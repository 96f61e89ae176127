- name: Ten tasks on a router
  hosts: all
  gather_facts: false
  tasks:
    - cisco.ios.ios_command: {commands: [show version]}
    - cisco.ios.ios_hostname: {config: {hostname: Router}}
    - cisco.ios.ios_config: {lines: [ip cef]}
    - cisco.ios.ios_config: {lines: [ntp server 192.0.2.1]}
    - cisco.ios.ios_config: {parents: [interface GigabitEthernet0/1], lines: [description uplink]}
    - cisco.ios.ios_interfaces: {config: [{name: GigabitEthernet0/1, description: uplink}]}
    - cisco.ios.ios_interfaces: {config: [{name: GigabitEthernet0/1, mtu: 1600}]}
    - cisco.ios.ios_l3_interfaces: {config: [{name: GigabitEthernet0/1, ipv4: [{address: 10.0.0.1/24}]}]}
    - cisco.ios.ios_static_routes: {state: gathered}
    - cisco.ios.ios_acls: {state: gathered}
