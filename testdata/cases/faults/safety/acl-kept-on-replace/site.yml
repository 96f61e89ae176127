# A replaced file keeps its own access list, and a touched file inherits its folder's.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Files from before the folder had a default list
      shell: |
        mkdir /srv/shared && cd /srv/shared
        for name in own plain; do echo one >$name; chmod 640 $name; done
        setfacl -m u:deploy:r own
        setfacl -d -m u:alice:rw .
    - replace: {path: /srv/shared/own, regexp: one, replace: two}
    - lineinfile: {path: /srv/shared/plain, line: two}
    - file: {path: /srv/shared/new, state: touch}
    - command: getfacl -cE own plain new
      args: {chdir: /srv/shared}
      register: lists
    - debug: {var: lists.stdout_lines}
