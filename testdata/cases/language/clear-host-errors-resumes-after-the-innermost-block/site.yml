- hosts: all
  gather_facts: false
  tasks:
    - block:
        - block:
            - {name: h1 fails two blocks deep, fail: , when: inventory_hostname == 'h1'}
            - {name: rest of the inner block, debug: }
        - {name: rest of the outer block, debug: }
        - {name: h2 fails one block deep, fail: , when: inventory_hostname == 'h2'}
    - meta: clear_host_errors
    - {name: after, debug: }
- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: h1 fails before an always, fail: , when: inventory_hostname == 'h1'}
      always:
        - {name: always, debug: }
    - {name: between, debug: }
    - meta: clear_host_errors
    - {name: after, debug: }
- hosts: all
  gather_facts: false
  force_handlers: true
  tasks:
    - {name: h1 fails where handlers are forced, fail: , when: inventory_hostname == 'h1'}
    - {name: same run of tasks, debug: }
    - block:
        - {name: next block, debug: }
    - meta: clear_host_errors
  post_tasks:
    - {name: after, debug: }
- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: top}
    - meta: clear_host_errors
    - {name: after, debug: }
