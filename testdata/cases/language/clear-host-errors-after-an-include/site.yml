- name: "play3"
  hosts: "all"
  gather_facts: false
  tasks:
    - include_tasks:
        file: "part8.yml"
    - meta: "clear_host_errors"
