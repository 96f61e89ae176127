- hosts: all
  gather_facts: false
  vars: {server: 192.0.2.7}
  tasks:
    - cisco.nxos.nxos_config: {lines: [ntp server 192.0.2.2]}
    - nxos_config: {src: ntp.j2, backup: true, backup_options: {filename: r1.cfg}}
    - debug: {msg: "{{ lookup('file', 'backup/r1.cfg') }}"}
    - cisco.nxos.nxos_hostname: {config: {hostname: r2}}
      check_mode: true
    - cisco.nxos.nxos_command:
        commands: [show version, {command: clear counters, prompt: confirm, answer: y}]
    - ansible.netcommon.cli_command: {command: "{{ item }}"}
      loop: [configure terminal, feature bgp, end]
    - cisco.nxos.nxos_config: {lines: [nonsense]}
      register: refused
      failed_when: "'Invalid input' not in refused.msg"
    - ansible.netcommon.cli_backup: {filename: whole.cfg}
    - cisco.nxos.nxos_hostname: {state: gathered}
      vars: {ansible_network_import_modules: false}
