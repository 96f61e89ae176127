- hosts: all
  gather_facts: false
  tasks:
    - arista.eos.eos_command: {commands: show version}
    - arista.eos.eos_config: {lines: [ntp server 192.0.2.2]}
    - ansible.utils.update_fact: {updates: [{path: data.a, value: 2}]}
      vars: {data: {a: 1}}
