- hosts: other
  gather_facts: false
  handlers: [{name: own, debug: }]
  tasks:
    - {debug: , changed_when: true, notify: own}
    - set_fact: {done: true}
