- hosts: all
  gather_facts: false
  tasks:
    - vyos.vyos.vyos_hostname: {config: {hostname: r2}}
    - vyos.vyos.vyos_config: {lines: [set service ntp server 192.0.2.2], comment: time}
    - vyos.vyos.vyos_command: {commands: show version}
