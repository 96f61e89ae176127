# Python is discovered in the login user's PATH, whoever the task becomes.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_python_interpreter: auto_silent}
  tasks:
    - raw: mkdir -p /opt/login /opt/profile; ln -s /usr/bin/python3 /opt/login/python3.12; ln -s /usr/bin/python3 /opt/profile/python3.13; ln -s /usr/bin/python3 /usr/local/sbin/python3.14
    - raw: sed -i '1i export PATH=/opt/login:/usr/bin:/bin' ~/.bashrc; echo 'export PATH=/opt/profile:$PATH' >>~/.profile
      become: false
    - {setup: {gather_subset: "!all"}, delegate_to: "{{ inventory_hostname }}", register: delegated}
    - debug: {var: delegated.ansible_facts.ansible_python.executable}
    - meta: clear_facts
    - setup: {gather_subset: "!all"}
    - debug: {msg: "{{ ansible_facts.python.executable }} {{ ansible_facts.discovered_interpreter_python }}"}
    - meta: clear_facts
    - {getent: {database: passwd, key: root}, become_user: nobody}
    - debug: {var: ansible_facts.discovered_interpreter_python}
    - meta: clear_facts
    - {ping: , become_flags: -i}
    - debug: {var: ansible_facts.discovered_interpreter_python}
    - meta: clear_facts
    - {ping: , vars: {ansible_shell_executable: /bin/bash -l}}
    - debug: {var: ansible_facts.discovered_interpreter_python}
    - script: bare {c,d}
      vars: {ansible_shell_executable: "{{ item }}"}
      loop: [/usr/bin/env bash, /usr/bin/env -u NAME bash -l, /bin/bash -o pipefail, /usr/bin/env sh]
      register: scripts
    - debug: {msg: "{{ scripts.results | map(attribute='stdout') | map('trim') }}"}
    - vars: {ansible_shell_executable: /usr/bin/env bash}
      block:
        - {raw: "echo {e,f}", register: raw}
        - {shell: "echo {g,h}", register: shell, failed_when: false}
        - {command: "echo {i,j}", register: command}
        - debug: {msg: "{{ raw.stdout | trim }} {{ shell.rc }} {{ command.stdout }}"}
