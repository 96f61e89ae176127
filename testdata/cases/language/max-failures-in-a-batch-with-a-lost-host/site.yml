- hosts: all
  gather_facts: false
  tasks:
    - {name: h1 fails, fail: , when: inventory_hostname == 'h1'}
- hosts: all
  gather_facts: false
  serial: 2
  max_fail_percentage: 0
  tasks:
    - {name: h2 fails, fail: , when: inventory_hostname == 'h2'}
- hosts: all
  gather_facts: false
  tasks:
    - {name: not reached, debug: }
