- name: Reach each host by its alias, which keeps addresses out of the output
  hosts: all
  gather_facts: false
  tasks:
    - set_fact: {ansible_ssh_extra_args: "-o HostName={{ ansible_host }}", ansible_host: "{{ inventory_hostname }}"}

# A module's commands get what the wrapper of its Python has set.
- hosts: host1
  gather_facts: false
  vars: {ansible_python_interpreter: auto_silent}
  tasks:
    - raw: >-
        echo first >~/.python-version && python3 -m venv --without-pip ~/version && mkdir ~/shims &&
        printf '#!/bin/sh\nexport CHOICE=$(cat /home/deploy/.python-version) ROOT=/pythons/$GIVEN PATH=/home/deploy/version/bin:$PATH\nexec python3 "$@"\n' >~/shims/python3.13 &&
        chmod +x ~/shims/* && sed -i '1i export PATH=$HOME/shims:$PATH' ~/.bashrc
    - {setup: {gather_subset: "!all"}, become: true}
    - debug: {msg: "{{ ansible_facts.python.executable }} {{ discovered_interpreter_python }} {{ ansible_env.ROOT }}"}
    - {shell: "command -v python3; echo $ROOT $GIVEN", become: true, environment: {GIVEN: "{{ item }}"}, loop: [a, b], register: found}
    - {shell: "echo $ROOT", async: 10, poll: 1, register: job}
    - debug: {msg: "{{ found.results | map(attribute='stdout_lines') }} {{ job.stdout }}"}
    - {shell: "echo $CHOICE; echo other >~/.python-version", loop: [1, 2], register: chosen}
    - {script: tell, register: script}
    - debug: {msg: "{{ chosen.results | map(attribute='stdout') }} {{ script.stdout | trim }}"}
    - {ping: , delegate_to: host2, register: plain}
    - {setup: {gather_subset: "!all"}, delegate_to: "{{ item }}", delegate_facts: true, loop: [host2]}
    - debug: {msg: "{{ plain.ansible_facts is defined }} {{ hostvars.host2.ansible_facts.discovered_interpreter_python }} {{ discovered_interpreter_python }}"}
