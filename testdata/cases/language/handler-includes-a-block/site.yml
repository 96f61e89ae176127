- hosts: all
  gather_facts: false
  tasks:
    - {name: notify, debug: , changed_when: true, notify: [first, second]}
  handlers:
    - {name: first, include_tasks: part.yml}
    - {name: second, debug: }
