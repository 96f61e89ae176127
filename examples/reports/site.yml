# Check mode cannot get through this playbook on a new host, and its last task hides a fault.
# `fixpoint plan` and `fixpoint verify --rehearse` leave the host as it is.
- name: Set up a reporting job
  hosts: all
  become: true
  tasks:
    - name: Its account
      ansible.builtin.user: {name: reports, system: true, create_home: false}
    - name: Its settings
      ansible.builtin.copy: {dest: /etc/reports.conf, content: "days=7\n", force: false, owner: reports, mode: "0644"}
    - name: Keep reports for longer
      ansible.builtin.lineinfile: {path: /etc/reports.conf, regexp: ^days=, line: days=30}
    - name: Register the mirror
      ansible.builtin.shell: echo mirror=eu >>/etc/reports.conf
      changed_when: false
