# Where no folder allows programs, the modules that carry files work too.
- hosts: all
  gather_facts: false
  tasks:
    - name: Harden the mounts
      become: true
      raw: >-
        for d in /home /tmp /var/tmp /dev/shm; do mount --bind $d $d && mount -o remount,bind,noexec $d || exit 1; done
    - template: {src: answer.j2, dest: ~/answer}
    - copy: {src: tree, dest: ~/, mode: "0640"}
    - assemble: {src: parts, dest: /home/deploy/joined, remote_src: false}
    - shell: mkdir out && tar cf tree.tar tree
      args: {creates: tree.tar}
    - fetch: {src: ~/tree.tar, dest: fetched/, flat: true}
      changed_when: false
    - unarchive: {src: fetched/tree.tar, dest: /home/deploy/out, creates: /home/deploy/out/tree}
    - script: {cmd: say.sh word, executable: sh}
      register: said
    - debug: {var: said.stdout_lines}
    - service: {name: ssh, state: started}
      become: true
      become_user: alice
