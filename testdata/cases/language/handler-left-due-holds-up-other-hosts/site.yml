- hosts: all
  gather_facts: false
  tasks:
    - {name: notify, debug: , changed_when: inventory_hostname != 'h3', notify: [first, second]}
  post_tasks:
    - {name: h3 comes to this after h2, debug: }
  handlers:
    - {name: first, fail: , when: inventory_hostname == 'h1'}
    - {name: second, debug: }
