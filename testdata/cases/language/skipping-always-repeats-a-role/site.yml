- name: "play2"
  hosts: "web"
  gather_facts: false
  roles:
    - role: "role4"
    - "role5"
