# A callback may ask for the meta tasks that Ansible adds, and sees a result's deprecations. The second pass prints what it wrote.
- hosts: a,b
  gather_facts: false
  tags: work
  roles: [app, base]
  tasks:
    - {name: Change, debug: {msg: x}, changed_when: inventory_hostname == 'b', notify: Finish}
    - {include_role: {name: base}, when: inventory_hostname == 'a'}
    - {old: , run_once: true}
    - {old: , run_once: true, loop: [1, 2], register: looped}
    - {debug: {msg: "{{ looped.warnings }} {{ looped.deprecations | length }} {{ 'warnings' in looped.results[0] }}"}, run_once: true}
  handlers:
    - {name: Finish, debug: {msg: done}}
- hosts: a
  gather_facts: false
  force_handlers: true
  tags: work
  tasks:
    - debug: {msg: x}
- hosts: a
  gather_facts: false
  tags: read
  tasks:
    - debug: {msg: "{{ lookup('file', playbook_dir ~ '/ledger.txt').splitlines() }}"}
