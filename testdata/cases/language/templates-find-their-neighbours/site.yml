- hosts: localhost
  gather_facts: false
  tasks:
    - include_role: {name: web}
