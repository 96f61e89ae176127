- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: h1 fails, fail: , when: inventory_hostname == 'h1'}
        - {name: fails once for all, fail: , run_once: true}
      rescue:
        - {name: rescue, debug: }
      always:
        - {name: always, debug: }
