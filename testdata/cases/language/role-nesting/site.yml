- hosts: localhost
  gather_facts: false
  roles:
    - {role: outer, given: by the play, vars: {keyed: outer}}
  tasks:
    - include_role: {name: outer, tasks_from: sub/side.yml}
    - include_role: {name: inner, defaults_from: absent}
      when: false
    - {import_role: {name: inner}, when: false}
    - name: Names
      debug: {msg: "{{ [ansible_play_role_names, inner_default | default('-'), inner_var | default('-')] }}"}
    - block:
        - include_role: {name: absent}
      rescue:
        - {name: Rescued, debug: }
    - {name: Goes on, debug: }
- hosts: localhost
  gather_facts: false
  tasks: [{name: Next play, debug: }]
