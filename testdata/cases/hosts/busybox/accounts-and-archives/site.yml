- hosts: all
  become: true
  tasks:
    - group: {name: crew, gid: 2000}
    - group: {name: daemons, system: true}
    - user: {name: bob, groups: [crew, adm], comment: Bob, password: "{{ 'sesame' | password_hash('sha512', 'fixedsalt', rounds=5000) }}"}
    - user: {name: svc, system: true, create_home: false}
    - user: {name: alice, uid: 1100, shell: /bin/ash, home: /srv/alice, move_home: true, password_lock: true, expires: 2160000000}
    - authorized_key: {user: bob, key: "{{ lookup('file', key ~ '.pub') }}"}
    - file: {path: "/srv/{{ item }}", state: directory}
      loop: [tar, zip]
    - unarchive: {src: tree.tgz, dest: /srv/tar, owner: bob, extra_opts: [--strip-components=1], exclude: [tree/junk]}
    - unarchive: {src: tree.zip, dest: /srv/zip, list_files: true}
      register: unzipped
      failed_when: "'tree/bin/run' not in unzipped.files"
