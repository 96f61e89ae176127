- name: Publish the page
  hosts: all
  gather_facts: false
  tasks:
    - name: Make the host's folder
      ansible.builtin.file:
        path: "{{ out }}/{{ inventory_hostname }}"
        state: directory
        mode: "0755"

    - name: Write the page
      ansible.builtin.template:
        src: index.html.j2
        dest: "{{ out }}/{{ inventory_hostname }}/index.html"
        mode: "0644"
