- hosts: all
  gather_facts: false
  tasks:
    - block:
        - block:
            - {name: h1 fails, fail: , when: inventory_hostname == 'h1'}
          always:
            - {meta: end_host, when: inventory_hostname == 'h1'}
        - {name: h2 fails, fail: , when: inventory_hostname == 'h2'}
      always:
        - {meta: end_host, when: inventory_hostname == 'h2'}
- hosts: all
  gather_facts: false
  tasks:
    - {name: next play, debug: }
