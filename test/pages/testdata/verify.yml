- hosts: all
  gather_facts: false
  tasks:
    - name: Touch
      ansible.builtin.file: {path: "{{ playbook_dir }}/mark", state: touch}
    - name: Stamp
      ansible.builtin.copy: {content: "{{ now() }}", dest: "{{ playbook_dir }}/stamp"}
