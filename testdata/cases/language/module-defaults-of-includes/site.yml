- hosts: localhost
  gather_facts: false
  module_defaults:
    ansible.builtin.include_role: {tasks_from: other}
    ansible.builtin.import_role: {tasks_from: other}
  tasks:
    - include_role: {name: part}
    - include_role: {name: part, tasks_from: main}
    - import_role: {name: part}
