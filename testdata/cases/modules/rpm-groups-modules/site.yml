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
    - name: A group that no repository has is an error in every state
      dnf: {name: [glue, "@none"], state: "{{ item }}", update_only: true}
      loop: [absent, latest, present]
      register: unknown
      ignore_errors: true
    - shell: rpm -e saw; rm -rf /var/lib/dnf/*
    - name: update_only does not hold back an environment
      dnf: {name: "@Work Shop", state: latest, update_only: true}
      loop: [first, again]
      register: environment_of_groups
    - shell: rpm -U --oldpackage /srv/rpms/noarch/saw-1-1.noarch.rpm
    - name: update_only installs no file, and a file goes before the repositories for a name beside it
      dnf: {name: "{{ item.name }}", state: "{{ item.state }}", update_only: "{{ item.only }}", disable_gpg_check: true}
      loop:
        - {name: /srv/rpms/noarch/glue-1-1.noarch.rpm, state: present, only: true}
        - {name: /srv/rpms/noarch/saw-2-1.noarch.rpm, state: latest, only: true}
        - {name: [saw, /srv/rpms/noarch/saw-1-1.noarch.rpm], state: present, only: true}
        - {name: [saw, /srv/rpms/noarch/saw-1-1.noarch.rpm], state: latest, only: false}
        - {name: [saw, /srv/rpms/noarch/saw-2-1.noarch.rpm], state: latest, only: true}
        - {name: [saw, /srv/rpms/noarch/saw-2-1.noarch.rpm], state: latest, only: true}
      register: files
    - shell: rpm -e saw; rpm -qa | sort
      register: last
    - dnf: {name: "*a*", state: absent}
      register: only_available
    - debug:
        msg:
          - "{{ unknown.results | map(attribute='msg') }}"
          - "{{ environment_of_groups.results | map(attribute='results') | map('sort') | map('join', '; ') }}"
          - "{{ files.results | map(attribute='results') | map('sort') | map('join', '; ') }}"
          - "{{ last.stdout_lines }}"
          - "{{ only_available.results }}"
    - dnf: {name: saw-2}
    - name: An older version is passed over only if a repository offers it
      dnf: {name: "{{ item.name }}", exclude: "{{ item.exclude | default(omit) }}"}
      loop: [{name: saw-1}, {name: saw-0}, {name: saw-1, exclude: saw}]
      ignore_errors: true
    - command: rpm -q saw
      register: kept
    - debug: {var: kept.stdout}
