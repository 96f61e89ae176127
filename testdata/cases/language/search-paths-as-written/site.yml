- hosts: localhost
  gather_facts: false
  roles: [web]
  tasks:
    - debug: {msg: "{{ lookup('file', lookup('first_found', ['app.conf'])) }} {{ query('first_found', ['only.conf'], skip=true) }}"}
    - debug: {msg: "{{ lookup('first_found', ['only.conf'], paths=['./files']) | replace(playbook_dir, '') }}"}
    - debug: {msg: "{{ found | replace(playbook_dir, '') }}"}
      with_first_found: [app.conf]
      loop_control: {loop_var: found, label: one}
