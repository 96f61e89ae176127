- hosts: localhost
  gather_facts: false
  tasks:
    - file: {src: nowhere, dest: "{{ playbook_dir }}/conf/.#a.yml", state: link, force: true, follow: false}
    - include_vars: {dir: "{{ playbook_dir }}/conf/", depth: 1, name: one}
    - include_vars: {dir: "{{ playbook_dir }}/./conf//", depth: 2, name: two}
    - include_vars: {dir: conf/, name: whole}
    - debug: {msg: "{{ [one, two, whole] }}"}
