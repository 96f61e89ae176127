# A rescue or an always from which the tags leave no task is not there.
- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {fail: , when: inventory_hostname == 'h1', tags: red}
      rescue:
        - block:
            - debug: msg=rescued
    - block:
        - {fail: , when: inventory_hostname == 'h2', tags: red}
      rescue:
        - {debug: msg=left, tags: never}
        - {debug: msg=rescued, tags: red}
    - {debug: msg=after, tags: red}
