# Modules say in the host's journal that they were invoked, without passwords, and not under no_log or no_target_syslog.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - ansible.builtin.file: {path: /srv/audit-one, state: directory}
    - lineinfile: {path: /srv/audit-two, line: "https://ann:hunter2@db/", create: true}
      vars: {ansible_syslog_facility: LOG_LOCAL3}
    - command: echo audit-three
    - user: {name: audit-four, password: $6$salt$hunter2}
    - file: {path: /srv/audit-hidden, state: directory}
      no_log: true
    - file: {path: /srv/audit-silent, state: directory}
      vars: {ansible_no_target_syslog: true}
    - raw: journalctl --sync; journalctl -q -o json | grep 'SYSLOG_IDENTIFIER.:.ansible-[a-z]'
      register: journal
    - debug:
        msg: >-
          {{ item.SYSLOG_IDENTIFIER }} {{ item.SYSLOG_FACILITY }} {{ item.PRIORITY }}
          {{ item.MESSAGE | regex_findall('\w+=(?:\S*|echo )audit-\w+| line=\S+|password=NOT\S+|hunter2') | sort }}
      loop: "{{ journal.stdout_lines | map('from_json') }}"
      loop_control: {label: line}
