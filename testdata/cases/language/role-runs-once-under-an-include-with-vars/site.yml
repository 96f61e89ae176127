- name: "play2"
  hosts: "all"
  gather_facts: false
  tasks:
    - import_role:
        name: "role4"
    - include_tasks:
        file: "part7.yml"
      vars:
        va: "include10"
