- hosts: all
  gather_facts: false
  tasks:
    - script: ask.sh
      register: r
    - debug: &shown {msg: "{{ [r.stdout, r.rc] }}"}
    - script: ask.sh
      become: true
      environment: {TERM: own}
      register: r
    - debug: *shown
    - script: ask.sh
      vars: {ansible_ssh_use_tty: false}
      register: r
    - debug: {msg: "{{ [r.stdout_lines[:3], r.stderr] }}"}
    - raw: test -t 1 || echo none
      vars: {ansible_ssh_use_tty: false}
      register: r
    - debug: *shown
    - script: leave.sh
      become: true
      ignore_errors: true
      register: r
    - debug: *shown
    - command: pgrep -c -f '^sleep 7[78]$'
      register: r
    - debug: *shown
