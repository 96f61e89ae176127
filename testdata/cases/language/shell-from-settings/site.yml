- hosts: localhost
  gather_facts: false
  tasks:
    - shell: echo {a,b}
      register: configured
    - shell: echo $0
      args: {executable: /bin/sh}
      register: own
    - shell: echo $0
      vars: {ansible_shell_executable: /bin/sh}
      register: by_variable
    - script: bare {c,d}
      register: script
    - debug: {msg: "{{ [configured, own, by_variable, script] | map(attribute='stdout') | map('trim') }}"}
