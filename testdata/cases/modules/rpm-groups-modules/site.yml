- hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  module_defaults:
    dnf: {use_backend: dnf4, releasever: "9"}
  tasks:
    - script: seed.sh
    - name: latest upgrades the packages of a group, and update_only installs no group
      dnf: {name: "{{ item.name }}", state: "{{ item.state | default('latest') }}", update_only: "{{ item.only | default(false) }}"}
      check_mode: "{{ item.check | default(false) }}"
      loop:
        - {name: saw-1, state: present}
        - {name: "@tools"}
        - {name: "@office", only: true}
        - {name: "@Hand Tools", check: true}
        - {name: "@Hand Tools", only: true}
        - {name: "@tools"}
    - name: A module goes to another stream, and absent concerns only the stream that is named
      dnf: {name: "{{ item[0] }}", state: "{{ item[1] }}"}
      loop: [["@db:1", present], ["@db:2", present], ["@db:2/server", latest], ["@db:1", absent]]
      register: streams
    - shell: rpm -qa | sort; grep stream /etc/dnf/modules.d/db.module
      register: switched
    - name: absent lets go of the stream
      dnf: {name: "@db:2", state: absent}
      loop: [first, again]
    - shell: rpm -qa | sort; grep stream /etc/dnf/modules.d/db.module
      register: removed
    - name: A pattern that matches a name is not held against architectures
      dnf: {name: "*a*", state: absent}
      loop: [first, again]
    - command: rpm -qa
      register: left
    - name: One that matches no name is
      dnf: {name: "drill-1*", state: absent}
      loop: [first, again]
    - debug:
        msg:
          - "{{ streams.results | map(attribute='results') | map('sort') | map('join', '; ') }}"
          - "{{ switched.stdout_lines }}"
          - "{{ removed.stdout_lines }}"
          - "{{ left.stdout_lines }}"
