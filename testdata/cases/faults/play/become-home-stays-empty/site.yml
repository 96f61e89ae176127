# A service's home is its data, and a removed account leaves no file behind.
- hosts: all
  gather_facts: false
  become: true
  vars: {ansible_pipelining: true}
  tasks:
    - user: {name: app, home: /srv/app, create_home: false, system: true}
    - file: {path: /srv/app, state: directory, owner: app, group: app, mode: "0775"}
    - {command: ls -A /srv/app, become_user: app, register: plain}
    - {command: ls -A /srv/app, become_user: app, register: with_remote_tmp, vars: {ansible_remote_tmp: ~/.ansible/tmp}}
    - file: {path: /srv/app, recurse: true, owner: app, group: app, mode: "0775"}
    - user: {name: app, uid: 4321}
    - {command: id -u, become_user: app}
    - command: userdel app
    - {command: find /var/tmp /tmp /dev/shm -nouser, register: orphans}
    - debug: {msg: "{{ [plain, with_remote_tmp, orphans] | map(attribute='stdout') }}"}
