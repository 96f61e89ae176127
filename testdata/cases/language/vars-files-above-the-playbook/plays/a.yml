- hosts: localhost
  gather_facts: false
  vars_files: [../secrets.yml]
  tasks:
    - debug: var=found
