- hosts: all
  gather_facts: false
  strategy: "{{ how }}"
  tasks:
    - {name: One, debug: , changed_when: true, notify: told}
    - include_tasks: more.yml
    - block: [{fail: , when: inventory_hostname != 'h3'}]
      rescue: [{fail: , when: inventory_hostname == 'h2'}]
    - meta: noop
  handlers:
    - {name: told, debug: }
