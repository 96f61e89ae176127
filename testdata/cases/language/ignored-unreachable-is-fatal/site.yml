- name: "play3"
  hosts: "all"
  gather_facts: false
  tasks:
    - block:
        - name: "t30"
          any_errors_fatal: true
          raw: "true"
          vars:
            ansible_connection: "ssh"
            ansible_host: "127.0.0.1"
            ansible_port: 1
          ignore_unreachable: true
