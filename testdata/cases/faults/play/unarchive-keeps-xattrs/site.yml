# extra_opts may ask tar for extended attributes and access lists.
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - shell: |
        mkdir -p /srv/in/app /srv/out && cd /srv/in && echo one >app/one && setfacl -m u:alice:r app/one
        python3 -c 'import os; os.setxattr("app/one", "user.note", b"kept")'
        tar --xattrs --acls -czf ../app.tgz app
    - unarchive: {src: /srv/app.tgz, dest: /srv/out, remote_src: true, group: adm, extra_opts: [--xattrs, --acls]}
      loop: [first, again]
    - shell: getfacl -c /srv/out/app/one 2>/dev/null; python3 -c 'import os; print(os.getxattr("/srv/out/app/one", "user.note"))'
      register: found
    - debug: {var: found.stdout_lines}
