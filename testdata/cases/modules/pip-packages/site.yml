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

- name: pip and setup use the Python that discovery finds
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_python_interpreter: auto_silent
    ansible_interpreter_python_fallback: [/srv/none/python, /srv/env/bin/python]
  environment: {PIP_NO_INDEX: "1", PIP_FIND_LINKS: /srv/wheels}
  tasks:
    - name: Ansible's pip module imports packaging
      shell: cp -r /usr/lib/python3/dist-packages/packaging /srv/env/lib/python3*/site-packages/; chmod -R a+rX /srv/env
      vars: {ansible_python_interpreter: /usr/bin/python3}
    - pip: {name: demo-lib}
    - command: /srv/env/bin/pip show demo-lib
    - setup: {gather_subset: ["!all", "!min", python]}
    - debug: var=ansible_facts.python.executable
