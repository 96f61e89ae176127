- hosts: localhost
  gather_facts: false
  tasks:
    - include_role: {name: app}
    - include_tasks: tasks/a.yml
