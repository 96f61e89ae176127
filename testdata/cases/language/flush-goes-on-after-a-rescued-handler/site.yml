- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: notify, debug: , changed_when: true, notify: [second, third]}
        - meta: flush_handlers
      rescue:
        - {name: notify again, debug: , changed_when: true, notify: first}
    - meta: flush_handlers
    - {name: between, debug: }
  handlers:
    - {name: first, debug: }
    - {name: second, fail: , when: inventory_hostname == 'h1'}
    - {name: third, debug: }
