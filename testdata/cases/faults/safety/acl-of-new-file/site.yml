# A new file that Ansible would move into place from the home folder does not inherit the default access list.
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
    - lineinfile: {path: /srv/shared/new, line: two, create: true}
    - copy: {dest: /srv/shared/copied, content: "two\n"}
    - command: getfacl -cE own plain new copied
      args: {chdir: /srv/shared}
      register: lists
    - debug: {var: lists.stdout_lines}
