- hosts: all
  gather_facts: false
  tasks:
    - fail:
      when: inventory_hostname == 'b'
    - meta: end_host
      when: inventory_hostname == 'c'
    - block: [fail: ]
      rescue: [{meta: noop}]
      when: inventory_hostname == 'd'
    - debug: &lists {msg: "{{ ansible_current_hosts }} {{ ansible_failed_hosts }}"}
- hosts: all
  gather_facts: false
  serial: 3
  tasks:
    - debug: *lists
