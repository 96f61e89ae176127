# An unreachable host takes its batch along, but later batches and plays run on the other hosts.
- hosts: "{{ first }}"
  gather_facts: false
  any_errors_fatal: true
  serial: "{{ size | default(0) }}"
  tasks:
    - {raw: "true", when: inventory_hostname == 'h1'}
    - debug: msg=first
- hosts: h2,h4
  gather_facts: false
  tasks:
    - debug: msg=second
