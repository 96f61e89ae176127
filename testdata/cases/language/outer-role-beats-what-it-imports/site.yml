- hosts: localhost
  gather_facts: false
  tasks:
    - import_role: {name: web}
    - debug: {msg: "{{ listens }} {{ package }} {{ ansible_play_role_names }}"}
- hosts: localhost
  gather_facts: false
  tasks:
    - include_role: {name: web, public: true}
    - debug: {msg: "{{ listens }} {{ package }}"}
- hosts: localhost
  gather_facts: false
  environment: {A: play}
  roles: [needy]
  tasks:
    - import_role: {name: needy}
