# What Python reads as it starts holds for the next module, and a hidden task's variable does not outlive it.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_pipelining: true}
  tasks:
    - command: python3 -m venv --without-pip /opt/v
    - {probe: , vars: {ansible_python_interpreter: /opt/v/bin/python3}, register: alone}
    - lineinfile: {path: /opt/v/pyvenv.cfg, regexp: ^include-system, line: include-system-site-packages = true}
    - {probe: , vars: {ansible_python_interpreter: /opt/v/bin/python3}, register: joined}
    - debug: {msg: "{{ [alone, joined] | map(attribute='sees_system') }}"}

    - copy: {dest: /opt/py, mode: "0755", content: "#!/bin/sh\nexec /usr/bin/python3 \"$@\"\n"}
    - {probe: , vars: {ansible_python_interpreter: /opt/py}, register: before}
    - replace: {path: /opt/py, regexp: /usr/bin, replace: /opt/v/bin}
    - {probe: , vars: {ansible_python_interpreter: /opt/py}, register: after}
    - debug: {msg: "{{ [before, after] | map(attribute='prefix') }}"}

    - probe:
    - shell: echo "import os; os.environ['SITE'] = '1'" >>$(realpath /usr/lib/python3*/sitecustomize.py)
    - {probe: , register: customised}
    - debug: {var: customised.site}

    - {probe: , environment: {HOMEBREW_TOKEN: hunter3, PYTHON_TOKEN: hunter3}, no_log: true}
    - shell: "! grep -ls 'hunte[r]3' /proc/[0-9]*/environ"
      register: holders
      until: holders.stdout == ''
      delay: 1
