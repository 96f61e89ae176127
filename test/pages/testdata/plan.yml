- hosts: all
  gather_facts: false
  vars: {ansible_host: "{{ inventory_hostname }}"}
  tasks:
    - name: Make a tree
      ansible.builtin.file: {path: "{{ playbook_dir }}/new/inner", state: directory}
      when: inventory_hostname is match("web")
    - name: Tidy <img src=x>
      ansible.builtin.file: {path: "{{ playbook_dir }}/old", state: absent}
