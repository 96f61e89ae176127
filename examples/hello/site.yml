# An ordinary Ansible playbook. It writes only under `home`, and needs no root.
- name: Set up a small application
  hosts: localhost
  vars:
    home: "{{ playbook_dir }}/out"
    settings: {workers: 4, log_level: warn}
  tasks:
    - name: Its folder
      ansible.builtin.file: {path: "{{ home }}", state: directory, mode: "0755"}
    - name: Its configuration
      ansible.builtin.template: {src: app.conf.j2, dest: "{{ home }}/app.conf", mode: "0644"}
      notify: Announce
    - name: Its users
      ansible.builtin.lineinfile: {path: "{{ home }}/users", line: "{{ item }}", create: true, mode: "0644"}
      loop: [ana, ben]
  handlers:
    - name: Announce
      ansible.builtin.debug: {msg: The configuration changed.}
