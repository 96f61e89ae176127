- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Finding - add an address
      ansible.builtin.shell: ip address add 192.0.2.$(ip -o address | wc -l)/32 dev lo
      changed_when: false
    - name: Finding - set an attribute
      ansible.builtin.command: python3 -c "import os; os.setxattr('/etc/crontab', 'user.mark', os.urandom(8))"
      changed_when: false
    - name: Finding - reload
      ansible.builtin.command: systemctl reload store
      changed_when: false
    - name: Unproved - tell the store
      ansible.builtin.command: python3 -c "import socket; socket.socket(socket.AF_UNIX).connect('/run/store')"
      changed_when: false
    - name: Unproved - tell a port
      ansible.builtin.command: python3 -c "import socket; socket.create_connection(('127.0.0.1', 22))"
      changed_when: false
    - name: Clean - name programs without running them
      ansible.builtin.shell: echo curl psql docker; systemctl is-active store
      changed_when: false
