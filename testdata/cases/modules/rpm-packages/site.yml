- name: dnf, yum_repository and rpm_key
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - script: seed.sh
    - yum_repository: "{{ {'name': 'local', 'description': 'Local', 'baseurl': 'file:///srv/rpms', 'gpgcheck': false} | combine(item) }}"
      diff: true
      loop:
        - {exclude: [a, b], gpgkey: ["file:///k1", "file:///k2"], priority: 5, module_hotfixes: true}
        - {}
        - {}
        - {name: gone, enabled: false}
        - {name: gone, state: absent}
    - dnf: "{{ {'use_backend': 'dnf4', 'releasever': '9'} | combine(item.args) }}"
      check_mode: "{{ item.check | default(false) }}"
      register: done
      ignore_errors: true
      loop:
        - {args: {name: app-1.0}, check: true}
        - {args: {name: [app-1.0, virtual-tool]}}
        - {args: {name: "app, virtual-tool"}}
        - {args: {name: app, state: latest}, check: true}
        - {args: {name: "*", state: latest}}
        - {args: {name: app-1.0}}
        - {args: {name: app-1.0, allow_downgrade: true}}
        - {args: {name: "app >= 1.2"}}
        - {args: {name: nonesuch}}
        - {args: {name: [app, nonesuch], state: absent, autoremove: true}}
        - {args: {name: /srv/rpms/noarch/lib-1.0-1.noarch.rpm}}
        - {args: {name: /srv/rpms/noarch/lib-1.0-1.noarch.rpm, disable_gpg_check: true}}
        - {args: {list: tool}}
    - debug:
        msg:
          - "{{ done.results[:-1] | reject('failed') | map(attribute='results') | map('sort') | map('join', '; ') }}"
          - "{{ [done.results[8].failures, done.results[-1].results | map(attribute='envra')] }}"
    - package_facts: manager=rpm
    - debug: var=ansible_facts.packages
    - rpm_key: "{{ {'key': '/etc/apt/trusted.gpg.d/debian-archive-bullseye-stable.asc'} | combine(item) }}"
      ignore_errors: true
      loop:
        - {fingerprint: "0000000000000000000000000000000000000000"}
        - {fingerprint: A428 5295 FC7B 1A81 6000  62A9 605C 66F0 0D6C 9793}
        - {}
        - {key: 0D6C9793, state: absent}
        - {state: absent}
