- hosts: all
  become: true
  gather_facts: false
  module_defaults:
    apt: {name: hello, update_cache: true}
    systemd: {name: systemd-journald}
  tasks:
    - package: {state: present}
    - command: hello
    - service: {state: started}
    - debug:
        msg: "{{ ansible_facts.pkg_mgr | default('no facts are kept') }}"
    - name: A script that is skipped need not exist
      script: {cmd: missing.sh, creates: /usr/bin/hello}
    - script: {cmd: missing.sh, creates: /usr/bin/absent}
      ignore_errors: true
