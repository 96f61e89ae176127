- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: part.yml
    - {name: notify, debug: , changed_when: true, notify: [first, second]}
    - meta: flush_handlers
    - meta: clear_host_errors
    - {name: after, debug: }
  handlers:
    - {name: first, raw: "true", vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}, when: inventory_hostname == 'h2'}
    - {name: second, debug: }
