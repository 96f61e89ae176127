- name: file, copy and edits in their corners
  hosts: host1
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - name: Seed
      shell: |
        mkdir -p /srv/corners/shared /srv/corners/doomed/sub /srv/corners/origin && cd /srv/corners
        chgrp users shared; chmod 2775 shared; echo x >doomed/sub/x; echo o >origin/o
        for f in one two three target; do echo $f >$f; done
        ln -s target link; ln -s shared folder-link; ln -s nowhere broken; chmod 600 three
      args:
        creates: /srv/corners
      check_mode: false
    - file: {path: /srv/corners/new/deep/, state: directory, mode: "0750", owner: alice}
    - file: {path: /srv/corners/doomed, state: absent}
    - file: {path: /srv/corners/folder-link, state: directory, mode: g+s}
    - file: {path: /srv/corners/touched, state: touch, mode: "0600", access_time: preserve, modification_time: preserve}
    - file: {path: /srv/corners/one, modification_time: "2020-01-02", modification_time_format: "%Y-%m-%d"}
      diff: false
    - file: {path: /srv/corners/broken, owner: alice}
    - file: {path: /srv/corners/fresh-link, src: /srv/corners/two, state: link, mode: "0640"}
    - file: {path: /srv/corners/shared, src: /srv/corners/one, state: hard}
    - copy: {dest: /srv/corners/shared/inherits, content: 7}
    - copy: {dest: /srv/corners/target, content: "target\n", mode: "0640"}
    - copy: {dest: /srv/corners/link, content: "target\n"}
    - copy: {dest: /srv/corners/three, content: "3\n", mode: g+r}
    - copy: {dest: /srv/corners/folder-link, src: single/s}
      diff: false
    - copy: {dest: /srv/corners/single, src: single/}
      register: single
    - copy: {dest: /srv/corners/followed, src: tree/}
      diff: false
    - copy: {dest: /srv/corners/unfollowed, src: tree, local_follow: false}
      diff: false
    - copy: {dest: /srv/corners/remote/made/, src: /srv/corners/origin/o, remote_src: true}
    - copy: {dest: /srv/corners/mirror, src: /srv/corners/origin/, remote_src: true, mode: "0700"}
    - lineinfile: {path: /srv/corners/lines, line: a, create: true, mode: "0600"}
      register: created
    - lineinfile: {path: /srv/corners/two, line: two, owner: alice}
      register: owned
    - lineinfile: {path: /srv/corners/two, line: "x\ny", regexp: ^nothing}
    - lineinfile: {path: /srv/corners/two, line: first, insertafter: BOF, state: present}
    - blockinfile: {path: /srv/corners/none, state: absent}
    - blockinfile: {path: /srv/corners/block, block: b, create: true, mode: "0640"}
      register: block
    - stat: {path: /srv/corners/folder-link, follow: true}
      register: followed
    - debug:
        msg:
          - "{{ single.dest | default('') }}"
          - "{{ [created.msg, owned.msg, block.msg] }}"
          - "{{ [followed.stat.path, followed.stat.isdir, followed.stat.mode, followed.stat.isgid] }}"
