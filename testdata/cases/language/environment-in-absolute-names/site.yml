- hosts: localhost
  gather_facts: false
  vars:
    team: "{{ playbook_dir }}/$TEAM"
  tasks:
    - include_vars: "{{ team }}/a.yml"
    - copy: {src: "{{ team }}/a.yml", dest: "{{ playbook_dir }}/copied"}
    - debug:
        msg:
          - "{{ a }}"
          - "{{ lookup('file', 'copied') }}"
          - "{{ lookup('file', team ~ '/a.yml') }}"
          - "{{ lookup('template', team ~ '/a.yml') }}"
          - "{{ query('fileglob', team ~ '/*.yml') | map('basename') }}"
          - "{{ lookup('first_found', [team ~ '/a.yml', 'top.txt']) | basename }}"
          - "{{ lookup('password', '${TEAM}/secret') }}"
          - "{{ lookup('file', playbook_dir ~ '/nowhere/../top.txt') }}"
    - name: A name that is searched for is taken as it is
      debug: {msg: "{{ query('file', '$TEAM/a.yml', errors='ignore') }}"}
