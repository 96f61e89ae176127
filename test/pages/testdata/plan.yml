- hosts: db1
  gather_facts: false
  tasks:
    - name: Make a tree
      ansible.builtin.file: {path: "{{ playbook_dir }}/new/inner", state: directory}
    - name: Tidy <img src=x>
      ansible.builtin.file: {path: "{{ playbook_dir }}/old", state: absent}
- hosts: web*
  gather_facts: false
  tasks:
    - ansible.builtin.command: uptime
