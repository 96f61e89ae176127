- name: Corners of unarchive, git, synchronize and waiting for a host
  hosts: host1
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  environment: {GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: protocol.file.allow, GIT_CONFIG_VALUE_0: always}
  tasks:
    - name: Seed
      shell: |
        set -e
        apt-get install -y -qq --no-install-recommends rsync git unzip >/dev/null 2>&1
        mkdir -p /srv/t/src/app/bin /srv/t/out/dot /srv/t/out/picked /srv/t/out/flat /srv/t/out/kept && cd /srv/t/src
        echo run >app/bin/run; echo conf >app/conf; ln app/conf app/same; chmod 750 .
        touch -d @1600000000 app/conf; echo mine >../out/kept/conf
        tar --sort=name -czf ../dot.tgz .; tar --sort=name -czf ../app.tgz app; python3 -m zipfile -c ../app.zip app
        git config --global user.name Dev; git config --global user.email dev@example.org
        git init -q -b main ../lib; git -C ../lib commit -q --allow-empty -m lib
        git init -q -b main; git add .; git submodule -q add /srv/t/lib; git commit -qm one; git tag v1
        git commit -q --allow-empty -m two
    - unarchive: "{{ {'remote_src': true, 'src': '/srv/t/app.tgz', 'list_files': true} | combine(item) }}"
      register: unpacked
      loop:
        - {src: /srv/t/dot.tgz, dest: /srv/t/out/dot, group: users, mode: g+w}
        - {dest: /srv/t/out/picked, extra_opts: [--strip-components=2, --wildcards, "*/bin/run"], owner: alice}
        - {dest: /srv/t/out/kept, extra_opts: [--transform, "s,^app/,,"], keep_newer: true, include: [app/conf]}
        - {src: /srv/t/app.zip, dest: /srv/t/out/flat, exclude: [app/same], mode: "0750"}
    - debug:
        msg: "{{ [item.handler, item.files | sort] }}"
      loop: "{{ unpacked.results }}"
      loop_control: {label: "{{ item.dest }}"}
    - git: "{{ {'repo': '/srv/t/src', 'dest': '/srv/t/clone'} | combine(item) }}"
      loop:
        - {depth: 1, version: v1, umask: "0027"}
        - {depth: 1, version: v1}
        - {depth: 1, version: main}
        - {archive: /srv/t/made.tar, archive_prefix: a/}
        - {archive: /srv/t/made.tar, archive_prefix: a/}
        - {dest: /srv/t/bare, bare: true}
        - {dest: /srv/t/bare, bare: true}
        - {dest: /srv/t/apart, separate_git_dir: /srv/t/apart.git, recursive: false, single_branch: true, version: main}
        - {dest: /srv/t/never, clone: false, update: false}
    - shell: cd /srv/t; stat -c %a clone; git -C clone status -sb; ls -A clone/lib apart/lib; ls -d *.git
      register: seen
    - debug: var=seen.stdout_lines
    - ansible.posix.synchronize: {src: tree/, dest: /srv/t/out/synced, delete: true, owner: false, group: false, rsync_opts: ["--chmod=D755,F644"]}
      loop: [first, again]
    - ansible.posix.synchronize: {src: /srv/t/out/synced/sub, dest: /srv/t/out/near}
      delegate_to: "{{ inventory_hostname }}"
    - ansible.posix.synchronize: {mode: pull, src: /srv/t/out/synced/top, dest: "{{ playbook_dir }}/pulled"}
    - debug:
        msg: "{{ lookup('file', 'pulled') }}"
    - name: The host's shell
      shell: echo ${BASH_VERSION:+bash}
      vars: {ansible_shell_executable: /bin/bash}
      register: shell
    - name: A reboot that only moves the mark of the boot
      reboot: {reboot_command: "sh -c 'echo 2 >/run/boot'", boot_time_command: "cat /run/boot 2>/dev/null || echo 1", reboot_timeout: 20}
      register: rebooted
    - wait_for_connection: {timeout: 20}
    - debug:
        msg: "{{ [shell.stdout, rebooted.rebooted] }}"
