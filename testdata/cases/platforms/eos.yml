- hosts: all
  module_defaults: {arista.eos.eos_facts: {gather_subset: min}}
  gather_subset: min
  tasks:
    - arista.eos.eos_interfaces: {config: [{name: Ethernet1, description: new}]}
    - arista.eos.eos_vlans: {state: overridden, config: [{vlan_id: 20, name: VOICE}]}
    - arista.eos.eos_config: {lines: [ntp server 192.0.2.2]}
      diff: true
    - ansible.netcommon.cli_config: {config: ntp server 192.0.2.3}
    - ansible.utils.cli_parse: {command: show version | json, parser: {name: ansible.utils.json}, set_fact: version}
    - debug: {msg: "{{ version.modelName }} {{ ansible_net_version }}"}
    - meta: reset_connection
    - arista.eos.eos_command: {commands: show version}
      vars: {ansible_become: false}
