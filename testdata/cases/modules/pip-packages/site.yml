- name: pip
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  environment: {PIP_NO_INDEX: "1", PIP_FIND_LINKS: /srv/wheels}
  tasks:
    - script: seed.sh
    - pip: "{{ {'virtualenv': '/srv/env', 'virtualenv_command': 'python3 -m venv'} | combine(item.args) }}"
      check_mode: "{{ item.check | default(false) }}"
      ignore_errors: true
      loop:
        - {args: {name: demo-lib}, check: true}
        - {args: {name: demo-lib, version: "1.0", umask: "0027"}}
        - {args: {name: "Demo_Lib>=1,<2"}, check: true}
        - {args: {name: "demo-lib>1"}, check: true}
        - {args: {requirements: requirements.txt, chdir: /srv}}
        - {args: {name: demo-lib, state: latest}}
        - {args: {name: demo-lib, state: absent}}
        - {args: {name: nonesuch}}
    - command: stat -c %a /srv/env
      register: made
    - debug: var=made.stdout
