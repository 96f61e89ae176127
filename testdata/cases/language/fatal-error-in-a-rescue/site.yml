- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: h1 fails, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: first of the rescue, debug: }
        - {name: fatal for those that are past the body, fail: , any_errors_fatal: true, when: inventory_hostname == 'h1'}
      always:
        - {name: always, debug: }
    - {name: after, debug: }
